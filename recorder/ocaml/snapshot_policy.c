#include "ocaml/snapshot_policy.h"

#include "core/peak_trigger.h"
#include "core/session.h"
#include "model/events.h"
#include "ocaml/host.h"
#include "ocaml/line_triggers.h"
#include "ocaml/sampler.h"
#include "ocaml/snapshot.h"
#include "recording/notice.h"
#include "recording/peak_file.h"

enum {
    /* In `unusual_blocks`, below the number of samples. */
    COUNTED_FROM_BIRTH = 1,
};

/* Guarded by the platform's lock, but for `peak_file`, which belongs to the thread that set `is_trying_peak`. */
static struct {
    hf_snapshot_schedule schedule;
    double rate;
    double bytes_per_sample;
    uint64_t next_periodic_time;
    hf_peak_trigger trigger;
    hf_map unusual_blocks; /* by id; any other block has one sample and was born young */
    hf_peak_file peak_file;
    bool is_trying_peak;
    bool has_explained;
} policy;

typedef enum {
    IN_A_CALLBACK,
    AT_A_MARK,
    AT_THE_END,
} occasion;

typedef struct {
    hf_snapshot_request request;
    occasion occasion;
    hf_handle file;
} snapshot_job;

static void explain_once(const hf_error *obstacle)
{
    if (!policy.has_explained)
        hf_notice("%s. Allocations are still recorded", obstacle->message);
    policy.has_explained = true;
}

static void in_forked_child(void)
{
    policy.is_trying_peak = false;
}

void hf_policy_start(const hf_recorder_options *options)
{
    hf_snapshot_schedule schedule = options->snapshots;
    if (hf_host.snapshot_obstacle) {
        if (schedule.chosen && (schedule.at_peak || schedule.at_exit || schedule.interval_ns || schedule.line_count))
            explain_once(hf_host.snapshot_obstacle);
        schedule = (hf_snapshot_schedule){0};
    }
    hf_platform_on_fork(in_forked_child);
    hf_line_triggers_arm(&schedule, hf_policy_take_named);

    hf_platform_lock();
    policy.schedule = schedule;
    policy.rate = options->rate;
    policy.bytes_per_sample = options->rate > 0 ? sizeof(hf_value) / options->rate : 0;
    policy.next_periodic_time = schedule.interval_ns ? hf_monotonic_ns() + schedule.interval_ns : UINT64_MAX;
    policy.trigger = (hf_peak_trigger){0};
    hf_map_deinit(&policy.unusual_blocks);
    hf_platform_unlock();
}

static double bytes_of(uint64_t samples)
{
    return (double)samples * policy.bytes_per_sample;
}

bool hf_policy_on_allocation(uint64_t id, const hf_sampled_block *block, uint64_t time)
{
    bool is_periodic_due = time >= policy.next_periodic_time;
    if (!policy.schedule.at_peak)
        return is_periodic_due;

    bool is_long_lived = block->heap != HF_HEAP_MINOR;
    if (is_long_lived || block->samples > 1)
        hf_error_destroy(hf_map_put(&policy.unusual_blocks, id, block->samples << 1 | is_long_lived));
    if (is_long_lived)
        hf_peak_trigger_add(&policy.trigger, bytes_of(block->samples));
    if (block->heap == HF_HEAP_EXTERNAL)
        policy.trigger.added_outside += bytes_of(block->samples);
    return is_periodic_due || hf_peak_trigger_check(&policy.trigger) != HF_PEAK_NOT_DUE;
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

static bool append_chunk(void *context, const uint8_t *chunk, uint32_t length)
{
    return !hf_handle_append(&((const snapshot_job *)context)->file, chunk, length);
}

static void describe_moment(void *context, hf_snapshot_moment *moment)
{
    (void)context;
    hf_platform_lock();
    hf_event_writer *writer = hf_session_writer();
    uint64_t now = hf_monotonic_ns();
    moment->time = writer ? hf_event_writer_boundary(writer, now) : now;
    moment->next_id = policy.rate > 0 ? hf_sampler_next_id() : 0;
    moment->resident = hf_platform_resident_bytes();
    moment->mapped_files = hf_platform_mapped_file_bytes();
    moment->recorder = (writer ? hf_session_memory() : 0) + policy.unusual_blocks.capacity * sizeof(hf_map_entry);
    hf_platform_unlock();
}

/* Prepares a snapshot that goes straight into the recording. False if there is none to write to; otherwise
 * the caller releases the session's file. */
static bool prepare(snapshot_job *job, hf_slice name, uint64_t pending_id, uint64_t pending_words)
{
    hf_platform_lock();
    bool is_recording = hf_session_hold_file();
    job->file = hf_session_output()->file;
    job->request = (hf_snapshot_request){
        .name = name,
        .sample_rate = policy.rate,
        .output = {append_chunk, job, hf_session_process()},
        .stopped = describe_moment,
        .pending_id = pending_id,
        .pending_words = pending_words,
    };
    hf_platform_unlock();
    return is_recording;
}

static void take(snapshot_job *job)
{
    job->request.output_descriptor = (int)job->file.number;
    hf_error *error = hf_ocaml_snapshot_take(&job->request);
    if (error)
        explain_once(error);
    hf_error_destroy(error);
}

static void take_into_recording(hf_slice name, uint64_t pending_id, uint64_t pending_words)
{
    snapshot_job job;
    if (!prepare(&job, name, pending_id, pending_words))
        return;
    take(&job);
    hf_platform_lock();
    hf_session_release_file();
    hf_platform_unlock();
}

/* A try in a callback catches the program in mid-call, where stacks share what a global holds. So a moment that the
 * program chose wins a near tie. */
static void end_peak_try(void *context, bool whole, uint64_t live_bytes)
{
    const snapshot_job *job = context;
    hf_peak_file_end_try(&policy.peak_file, whole, live_bytes + (job->occasion == IN_A_CALLBACK ? 0 : live_bytes / 50));
}

/* False if no try can ever be kept. */
static bool write_peak_try(snapshot_job *job)
{
    const hf_output *recording = hf_session_output();
    hf_ocaml_snapshot_wait();
    if (hf_output_state_of(hf_output_path(recording)) == HF_OUTPUT_NOT_A_FILE) {
        take(job);
        return true;
    }
    if (!hf_peak_file_begin_try(&policy.peak_file, recording, job->request.output.process, &job->file))
        return false;
    job->request.written = end_peak_try;
    job->request.context = job;
    take(job);
    hf_handle_close(&job->file);
    return true;
}

static bool is_peak_try_due(occasion now, bool is_writing)
{
    if (now == IN_A_CALLBACK)
        return hf_peak_trigger_check(&policy.trigger) >= (is_writing ? HF_PEAK_DUE : HF_PEAK_DUE_IF_IDLE);
    /* A fork whose heap never grew would only repeat its parent's. */
    bool has_own_try = policy.peak_file.process == hf_session_process();
    return policy.rate == 0 || (now == AT_THE_END && has_own_try) || hf_peak_trigger_check_closely(&policy.trigger);
}

static bool claim_peak_try(occasion now)
{
    bool is_writing = now == IN_A_CALLBACK && hf_ocaml_snapshot_is_writing();
    hf_platform_lock();
    bool is_due = policy.schedule.at_peak && !policy.is_trying_peak && is_peak_try_due(now, is_writing);
    if (is_due) {
        policy.is_trying_peak = true;
        policy.trigger.after_collection |= now != IN_A_CALLBACK;
        hf_peak_trigger_tried(&policy.trigger);
    }
    hf_platform_unlock();
    return is_due;
}

static void try_peak(occasion now, uint64_t pending_id, uint64_t pending_words)
{
    if (!claim_peak_try(now))
        return;
    snapshot_job job = {.occasion = now};
    bool is_recording = prepare(&job, hf_slice_of("peak"), pending_id, pending_words);
    bool can_go_on = is_recording && write_peak_try(&job);
    hf_platform_lock();
    if (is_recording)
        hf_session_release_file();
    policy.is_trying_peak = false;
    policy.schedule.at_peak &= can_go_on;
    hf_platform_unlock();
}

static bool claim_periodic(void)
{
    hf_platform_lock();
    uint64_t now = hf_monotonic_ns();
    bool is_due = now >= policy.next_periodic_time;
    if (is_due)
        policy.next_periodic_time = UINT64_MAX;
    hf_platform_unlock();
    return is_due;
}

void hf_policy_at_safe_point(uint64_t id, uint64_t words)
{
    try_peak(IN_A_CALLBACK, id, words);
    if (!claim_periodic())
        return;

    /* The interval counts from the end of the pause, so that the program advances however short it is. */
    take_into_recording(hf_slice_of("every"), id, words);
    hf_platform_lock();
    policy.next_periodic_time = hf_monotonic_ns() + policy.schedule.interval_ns;
    hf_platform_unlock();
}

void hf_policy_at_mark(void)
{
    try_peak(AT_A_MARK, 0, 0);
}

void hf_policy_at_end(void)
{
    hf_platform_lock();
    policy.next_periodic_time = UINT64_MAX;
    hf_platform_unlock();
    try_peak(AT_THE_END, 0, 0);
    if (policy.schedule.at_exit)
        take_into_recording(hf_slice_of("exit"), 0, 0);
}

void hf_policy_take_named(hf_slice name)
{
    if (hf_host.snapshot_obstacle)
        explain_once(hf_host.snapshot_obstacle);
    else
        take_into_recording(name, 0, 0);
}

void hf_policy_complete_recording(void)
{
    hf_ocaml_snapshot_wait();
    hf_platform_lock();
    if (!policy.is_trying_peak)
        hf_peak_file_finish(&policy.peak_file, hf_session_output(), hf_session_process());
    hf_platform_unlock();
}
