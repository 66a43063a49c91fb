#include "core/snapshot_policy.h"

#include <errno.h>

#include "core/peak_trigger.h"
#include "core/process_copy.h"
#include "core/session.h"
#include "model/events.h"
#include "recording/peak_file.h"

enum {
    /* In `unusual_blocks`, below the number of samples. */
    COUNTED_FROM_BIRTH = 1,
};

/* Guarded by the platform's lock, but for `peak_file`, which belongs to the thread that set `is_trying_peak`. */
static struct {
    hf_snapshot_schedule schedule;
    double rate;
    void (*take)(hf_snapshot_job *job);
    uint64_t next_periodic_time;
    hf_peak_trigger trigger;
    hf_map unusual_blocks; /* by id; any other block has one sample and was born young */
    hf_peak_file peak_file;
    bool is_trying_peak;
} policy;

typedef enum {
    IN_PASSING,
    AT_A_MARK,
    AT_THE_END,
} occasion;

static void in_forked_child(void)
{
    policy.is_trying_peak = false;
}

void hf_policy_start(const hf_snapshot_schedule *schedule, double sample_rate, void (*take)(hf_snapshot_job *job))
{
    hf_platform_on_fork(in_forked_child);
    hf_platform_lock();
    policy.schedule = *schedule;
    policy.rate = sample_rate;
    policy.take = take;
    policy.next_periodic_time = schedule->interval_ns ? hf_monotonic_ns() + schedule->interval_ns : UINT64_MAX;
    policy.trigger = (hf_peak_trigger){0};
    hf_map_deinit(&policy.unusual_blocks);
    hf_platform_unlock();
}

bool hf_policy_is_periodic_due(uint64_t time)
{
    return time >= policy.next_periodic_time;
}

static double bytes_of(uint64_t samples)
{
    return (double)samples * (sizeof(void *) / policy.rate);
}

bool hf_policy_on_allocation(uint64_t id, const hf_sampled_block *block, uint64_t time)
{
    if (!policy.schedule.at_peak)
        return hf_policy_is_periodic_due(time);

    bool is_long_lived = block->heap != HF_HEAP_MINOR;
    if (is_long_lived || block->samples > 1)
        hf_error_destroy(hf_map_put(&policy.unusual_blocks, id, block->samples << 1 | is_long_lived));
    if (is_long_lived)
        hf_peak_trigger_add(&policy.trigger, bytes_of(block->samples));
    if (block->heap == HF_HEAP_EXTERNAL)
        policy.trigger.added_outside += bytes_of(block->samples);
    return hf_policy_is_periodic_due(time) || hf_peak_trigger_check(&policy.trigger) != HF_PEAK_NOT_DUE;
}

void hf_policy_on_promotion(uint64_t id)
{
    if (!policy.schedule.at_peak)
        return;
    const uint64_t *unusual = hf_map_find(&policy.unusual_blocks, id);
    if (!unusual || !(*unusual & COUNTED_FROM_BIRTH))
        hf_peak_trigger_add(&policy.trigger, bytes_of(unusual ? *unusual >> 1 : 1));
}

void hf_policy_on_collection(uint64_t id, bool from_major_heap)
{
    if (!policy.schedule.at_peak)
        return;
    uint64_t unusual = 1 << 1;
    hf_map_remove(&policy.unusual_blocks, id, &unusual);
    if (from_major_heap)
        hf_peak_trigger_remove(&policy.trigger, bytes_of(unusual >> 1));
    else if (unusual & COUNTED_FROM_BIRTH)
        policy.trigger.size -= bytes_of(unusual >> 1);
}

void hf_policy_on_live_bytes(uint64_t bytes)
{
    policy.trigger.size = (double)bytes;
    policy.trigger.is_measured = true;
}

static bool append_chunk(void *file, const uint8_t *chunk, uint32_t length)
{
    return !hf_handle_append(file, chunk, length);
}

typedef struct {
    hf_snapshot_job *job;
    hf_heap_walk *walk;
} writing;

/* A try in passing catches the program in mid-call, where stacks share what a global holds. So a moment that the
 * program chose wins a near tie. */
static hf_error *write_snapshot(const writing *work)
{
    uint64_t live_bytes = 0;
    hf_error *error = work->walk(work->job, &live_bytes);
    if (work->job->is_peak_try)
        hf_peak_file_end_try(&policy.peak_file, !error,
                             live_bytes + (work->job->is_chosen_moment ? live_bytes / 50 : 0));
    return error;
}

static void write_in_copy(void *context)
{
    const writing *work = context;
    work->job->is_in_copy = true;
    hf_error_destroy(write_snapshot(work));
}

hf_error *hf_snapshot_job_run(hf_snapshot_job *job, hf_heap_walk *walk)
{
    hf_platform_lock();
    hf_event_writer *writer = hf_session_writer();
    job->description.time = writer ? hf_event_writer_boundary(writer, hf_monotonic_ns()) : hf_monotonic_ns();
    job->memory.resident = hf_platform_resident_bytes();
    job->memory.mapped_files = hf_platform_mapped_file_bytes();
    job->memory.recorder = (writer ? hf_session_memory() : 0) + policy.unusual_blocks.capacity * sizeof(hf_map_entry);
    hf_platform_unlock();

    writing work = {job, walk};
    return hf_process_copy_start(write_in_copy, &work, (int)job->file.number) ? NULL : write_snapshot(&work);
}

/* A try at the peak goes to a file of its own, unless the recording is a pipe. False if no try can ever be kept. */
static bool take_peak_try(hf_snapshot_job *job)
{
    const hf_output *recording = hf_session_output();
    hf_process_copy_wait(0);
    job->is_peak_try = hf_output_state_of(hf_output_path(recording)) != HF_OUTPUT_NOT_A_FILE;
    if (job->is_peak_try && !hf_peak_file_begin_try(&policy.peak_file, recording, job->output.process, &job->file))
        return false;
    policy.take(job);
    if (job->is_peak_try)
        hf_handle_close(&job->file);
    return true;
}

/* The wait for room among the copies comes before the world is stopped. */
static bool take_into_recording(hf_snapshot_job *job)
{
    hf_process_copy_wait(HF_MAX_PROCESS_COPIES - 1);
    policy.take(job);
    return true;
}

/* False if there is no recording to write to, or `take` says so. */
static bool with_session(hf_snapshot_job *job, hf_slice name, bool (*take)(hf_snapshot_job *job))
{
    hf_platform_lock();
    bool is_recording = hf_session_hold_file();
    job->description = (hf_snapshot_description){.name = name, .sample_rate = policy.rate};
    job->file = hf_session_output()->file;
    job->output = (hf_chunk_output){append_chunk, &job->file, hf_session_process()};
    hf_platform_unlock();
    if (!is_recording)
        return false;

    int program_errno = errno;
    bool can_go_on = take(job);
    errno = program_errno;
    hf_platform_lock();
    hf_session_release_file();
    hf_platform_unlock();
    return can_go_on;
}

void hf_policy_take_named(hf_slice name, const void *context)
{
    with_session(&(hf_snapshot_job){.context = context}, name, take_into_recording);
}

static bool is_peak_try_due(occasion now, bool is_writing)
{
    if (now == IN_PASSING)
        return hf_peak_trigger_check(&policy.trigger) >= (is_writing ? HF_PEAK_DUE : HF_PEAK_DUE_IF_IDLE);
    if (hf_peak_trigger_check_closely(&policy.trigger))
        return true;

    /* An estimate may have missed growth. But a fork whose heap never grew would only repeat its parent's try. */
    bool has_own_try = policy.peak_file.process == hf_session_process();
    return !policy.trigger.is_measured && (policy.rate == 0 || (now == AT_THE_END && has_own_try));
}

static bool claim_peak_try(occasion now)
{
    bool is_writing = now == IN_PASSING && hf_process_copy_wait(HF_MAX_PROCESS_COPIES) > 0;
    hf_platform_lock();
    bool is_due = policy.schedule.at_peak && !policy.is_trying_peak && is_peak_try_due(now, is_writing);
    if (is_due) {
        policy.is_trying_peak = true;
        policy.trigger.after_collection |= now != IN_PASSING;
        hf_peak_trigger_tried(&policy.trigger);
    }
    hf_platform_unlock();
    return is_due;
}

static void try_peak(occasion now, const void *context)
{
    if (!claim_peak_try(now))
        return;
    hf_snapshot_job job = {.context = context, .is_chosen_moment = now != IN_PASSING};
    bool can_go_on = with_session(&job, hf_slice_of("peak"), take_peak_try);
    hf_platform_lock();
    policy.is_trying_peak = false;
    policy.schedule.at_peak &= can_go_on;
    hf_platform_unlock();
}

static bool claim_periodic(void)
{
    hf_platform_lock();
    bool is_due = hf_policy_is_periodic_due(hf_monotonic_ns());
    if (is_due)
        policy.next_periodic_time = UINT64_MAX;
    hf_platform_unlock();
    return is_due;
}

void hf_policy_at_safe_point(const void *context)
{
    try_peak(IN_PASSING, context);
    if (!claim_periodic())
        return;

    /* The interval counts from the end of the pause, so that the program advances however short it is. */
    hf_policy_take_named(hf_slice_of("every"), context);
    hf_platform_lock();
    policy.next_periodic_time = hf_monotonic_ns() + policy.schedule.interval_ns;
    hf_platform_unlock();
}

void hf_policy_at_mark(const void *context)
{
    try_peak(AT_A_MARK, context);
}

void hf_policy_at_end(const void *context)
{
    hf_platform_lock();
    policy.next_periodic_time = UINT64_MAX;
    hf_platform_unlock();
    try_peak(AT_THE_END, context);
    if (policy.schedule.at_exit)
        hf_policy_take_named(hf_slice_of("exit"), context);
}

void hf_policy_complete_recording(void)
{
    hf_process_copy_wait(0);
    hf_platform_lock();
    if (!policy.is_trying_peak)
        hf_peak_file_finish(&policy.peak_file, hf_session_output(), hf_session_process());
    hf_platform_unlock();
}
