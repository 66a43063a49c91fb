#include "core/snapshot_policy.h"

#include <errno.h>
#include <stdio.h>

#include "base/shared_word.h"
#include "core/confinement.h"
#include "core/errands.h"
#include "core/peak_trigger.h"
#include "core/process_copy.h"
#include "core/session.h"
#include "model/events.h"
#include "recording/notice.h"
#include "recording/stopping.h"

enum {
    /* In `unusual_blocks`, below the number of samples. */
    COUNTED_FROM_BIRTH = 1,

    MESSAGE_BYTES = 400,
    ALWAYS_TOLERATED_CHANGE_BYTES = 16 << 20,
};

/* After a copy, the program faults once more on each page that it writes to. */
static const double seconds_a_copied_byte = 3e-10;

/* Guarded by the platform's lock, but for `peak_file`, which belongs to the thread that set `is_trying_peak`, and
 * `reserve_file`, which belongs likewise to `is_taking_reserve`. */
static struct {
    hf_snapshot_schedule schedule;
    double rate;
    void (*take)(hf_snapshot_job *job);
    uint64_t start_time;
    uint64_t start_cpu_ns;
    uint64_t next_periodic_time;
    hf_peak_trigger trigger;
    hf_shared_word is_near_peak;
    hf_map unusual_blocks; /* by id; any other block has one sample and was born young */
    hf_peak_file peak_file;
    hf_peak_file reserve_file;
    double own_cost; /* of the latest try, without its copy's */
    hf_copy_report *report;
    bool wants_any;
    bool is_trying_peak;
    bool is_taking_reserve;
    hf_shared_word has_samples;
    bool has_seen_end;
    bool has_exit_snapshot;
    bool has_reported_loss;
} policy;

typedef enum {
    IN_PASSING,
    AT_A_MARK,
    AT_THE_END,
} occasion;

static double seconds_of(uint64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static void begin_process(void)
{
    policy.start_time = hf_monotonic_ns();
    policy.start_cpu_ns = hf_process_cpu_ns();
    policy.is_trying_peak = false;
    policy.is_taking_reserve = false;
    hf_shared_store(&policy.has_samples, false);
    policy.has_seen_end = false;
    policy.has_exit_snapshot = false;
    policy.has_reported_loss = false;
    hf_platform_free_shared_memory(policy.report, sizeof *policy.report);
    policy.report = NULL;
}

static void in_forked_child(void)
{
    begin_process();
    hf_peak_trigger_fork(&policy.trigger);
    hf_process_copy_fatal_signal();
}

void hf_policy_start(const hf_snapshot_schedule *schedule, double sample_rate, void (*take)(hf_snapshot_job *job))
{
    hf_platform_on_fork(in_forked_child);
    hf_platform_lock();
    begin_process();
    policy.schedule = *schedule;
    policy.wants_any = schedule->at_peak || schedule->at_exit || schedule->interval_ns || schedule->place_count;
    policy.rate = sample_rate;
    policy.take = take;
    policy.next_periodic_time = schedule->interval_ns ? policy.start_time + schedule->interval_ns : UINT64_MAX;
    policy.trigger = (hf_peak_trigger){0};
    hf_map_deinit(&policy.unusual_blocks);
    hf_platform_unlock();
}

/* ---- Following the heap ---- */

static bool is_peak_due_in_passing(uint64_t time)
{
    double now = seconds_of(time - HF_MIN(time, policy.start_time));
    bool is_wanted = policy.schedule.at_peak && !policy.has_seen_end;
    hf_shared_store(&policy.is_near_peak, is_wanted && hf_peak_trigger_is_near(&policy.trigger));
    return is_wanted && hf_peak_trigger_is_due(&policy.trigger, now) && !policy.is_trying_peak;
}

bool hf_policy_is_due(uint64_t time)
{
    return is_peak_due_in_passing(time) || time >= policy.next_periodic_time;
}

bool hf_policy_is_near_peak(void)
{
    return hf_shared_load(&policy.is_near_peak);
}

static double bytes_of(uint64_t samples)
{
    return (double)samples * (sizeof(void *) / policy.rate);
}

bool hf_policy_on_allocation(uint64_t id, const hf_sampled_block *block, uint64_t time)
{
    hf_shared_store(&policy.has_samples, true);
    if (!policy.schedule.at_peak)
        return hf_policy_is_due(time);

    bool is_long_lived = block->heap != HF_HEAP_MINOR;
    if (is_long_lived || block->samples > 1)
        hf_error_destroy(hf_map_put(&policy.unusual_blocks, id, block->samples << 1 | is_long_lived));
    if (is_long_lived)
        hf_peak_trigger_add(&policy.trigger, bytes_of(block->samples));
    if (block->heap == HF_HEAP_EXTERNAL)
        policy.trigger.latest.added_outside_since += bytes_of(block->samples);
    return hf_policy_is_due(time);
}

void hf_policy_on_promotion(uint64_t id)
{
    if (!policy.schedule.at_peak)
        return;
    const uint64_t *unusual = hf_map_find(&policy.unusual_blocks, id);
    if (!unusual || !(*unusual & COUNTED_FROM_BIRTH))
        hf_peak_trigger_add(&policy.trigger, bytes_of(unusual ? *unusual >> 1 : 1));
    hf_shared_store(&policy.is_near_peak, hf_peak_trigger_is_near(&policy.trigger));
}

void hf_policy_on_collection(uint64_t id, bool from_major_heap)
{
    if (!policy.schedule.at_peak)
        return;
    uint64_t unusual = 1 << 1;
    hf_map_remove(&policy.unusual_blocks, id, &unusual);
    if (from_major_heap || (unusual & COUNTED_FROM_BIRTH))
        hf_peak_trigger_remove(&policy.trigger, bytes_of(unusual >> 1));
}

void hf_policy_on_major_cycles(uint64_t count)
{
    hf_peak_trigger_count_cycles(&policy.trigger, count);
}

void hf_policy_on_heap_bytes(uint64_t bytes, bool is_all_live)
{
    hf_peak_trigger_measure(&policy.trigger, (double)bytes, is_all_live);
}

/* ---- One snapshot ---- */

/* Once, to the user and to whoever reads the recording. It needs the lock. */
static void report_loss(const char *what, const char *cause)
{
    hf_event_writer *writer = hf_session_writer();
    if (policy.has_reported_loss || !writer)
        return;
    policy.has_reported_loss = true;
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s: %s", what, cause);
    hf_notice("%s", message);
    hf_event_writer_note(writer, hf_monotonic_ns(), message);
}

static void report_failed_copies(void)
{
    const char *what = "a snapshot was skipped, so the peak or the end may be missing";
    int signal = hf_process_copy_fatal_signal();
    if (policy.report && policy.report->failure[0]) {
        report_loss(what, policy.report->failure);
    } else if (signal) {
        char cause[MESSAGE_BYTES / 2];
        snprintf(cause, sizeof cause, "the process that was writing it was ended by signal %d", signal);
        report_loss(what, cause);
    }
}

static bool append_chunk(void *file, const uint8_t *chunk, uint32_t length)
{
    return !hf_handle_append(file, chunk, length);
}

/* To a file of its own, unless the recording is a pipe. False if no such file can be kept. */
static bool take_beside(hf_snapshot_job *job, hf_peak_file *file, uint64_t tag)
{
    const hf_output *recording = hf_session_output();
    job->own_file = hf_output_state_of(hf_output_path(recording)) != HF_OUTPUT_NOT_A_FILE ? file : NULL;
    if (job->own_file && !hf_peak_file_begin_try(file, recording, tag, &job->file))
        return false;
    policy.take(job);
    if (job->own_file)
        hf_handle_close(&job->file);
    return true;
}

static bool take_peak_try(hf_snapshot_job *job)
{
    return take_beside(job, &policy.peak_file, job->output.process);
}

static uint64_t reserve_tag(uint64_t process)
{
    return ~process;
}

/* A later one replaces it, but not while it is being written. */
static bool take_reserve(hf_snapshot_job *job)
{
    if (policy.reserve_file.process)
        hf_process_copy_wait(0);
    return take_beside(job, &policy.reserve_file, reserve_tag(job->output.process));
}

/* The wait for room among the copies comes before the world is stopped. */
static bool take_into_recording(hf_snapshot_job *job)
{
    hf_process_copy_wait(HF_MAX_PROCESS_COPIES - 1);
    policy.take(job);
    hf_platform_lock();
    policy.has_exit_snapshot |= hf_slice_equals(job->description.name, "exit");
    hf_platform_unlock();
    return true;
}

/* False if there is no recording to write to, or `take` says so. */
static bool with_session(hf_snapshot_job *job, hf_slice name, bool (*take)(hf_snapshot_job *job))
{
    hf_platform_lock();
    bool is_recording = hf_session_hold_file();
    bool is_refused = false;
    if (!policy.report)
        policy.report = hf_platform_shared_memory(sizeof *policy.report);
    job->report = policy.report;
    job->policy_bytes = policy.unusual_blocks.capacity * sizeof(hf_map_entry);
    job->description = (hf_snapshot_description){.name = name, .sample_rate = policy.rate};
    job->description.has_contents = is_recording && hf_session_admit_contents();
    if (is_recording && job->asks_for_contents && !job->description.has_contents) {
        job->description.has_contents = hf_output_make_private(hf_session_output());
        is_refused = !job->description.has_contents;
    }
    job->file = hf_session_output()->file;
    job->output = (hf_chunk_output){append_chunk, &job->file, hf_session_process()};
    hf_platform_unlock();
    if (!is_recording)
        return false;

    int program_errno = errno;
    bool can_go_on = !is_refused && take(job);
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

void hf_policy_take_requested(hf_slice name, bool keeps_contents, const void *context, hf_snapshot_outcome *outcome)
{
    hf_snapshot_job job = {.context = context, .outcome = outcome, .asks_for_contents = keeps_contents};
    if (!with_session(&job, name, take_into_recording))
        hf_snapshot_conclude(outcome, keeps_contents ? "its recording has ended, or cannot be made private for contents"
                                                     : "its recording has ended");
}

void hf_policy_take_in_reserve(const void *context, hf_snapshot_outcome *outcome)
{
    hf_platform_lock();
    bool is_wanted = !policy.has_seen_end && !policy.is_taking_reserve;
    policy.is_taking_reserve |= is_wanted;
    hf_platform_unlock();
    if (!is_wanted) {
        hf_snapshot_conclude(outcome, "it is ending");
        return;
    }
    if (!with_session(&(hf_snapshot_job){.context = context, .outcome = outcome}, hf_slice_of("exit"), take_reserve))
        hf_snapshot_conclude(outcome, "its recording has ended");
    hf_platform_lock();
    policy.is_taking_reserve = false;
    hf_platform_unlock();
}

/* ---- Tries at the peak ---- */

/* With the lock held. */
static void settle_if_copies_have_ended(void)
{
    if (policy.is_trying_peak || hf_process_copy_wait(HF_MAX_PROCESS_COPIES) > 0)
        return;
    report_failed_copies();
    if (!policy.trigger.latest.is_pending)
        return;
    hf_copy_report report = policy.report ? *policy.report : (hf_copy_report){0};
    hf_peak_trigger_end_try(&policy.trigger, (double)report.live_bytes, policy.own_cost + seconds_of(report.cpu_ns));
    if (policy.report)
        policy.report->live_bytes = 0;
}

void hf_policy_tend(void)
{
    hf_platform_lock();
    policy.trigger.cpu_time = seconds_of(hf_process_cpu_ns() - policy.start_cpu_ns);
    settle_if_copies_have_ended();
    bool has_changed_much = policy.trigger.latest.is_pending &&
                            hf_process_copy_changed_bytes() >
                                HF_MAX(hf_platform_system_memory().resident / 8, ALWAYS_TOLERATED_CHANGE_BYTES);
    hf_platform_unlock();
    if (has_changed_much)
        hf_process_copy_wait(0);
}

static bool is_peak_try_due(occasion now)
{
    if (now == IN_PASSING)
        return is_peak_due_in_passing(hf_monotonic_ns());
    if (!policy.schedule.at_peak || policy.is_trying_peak)
        return false;

    /* A fork that has added nothing would only repeat its parent's try. */
    bool is_idle_fork = policy.rate > 0 && !hf_shared_load(&policy.has_samples) && hf_session_is_fork();
    if (hf_peak_trigger_is_due_closely(&policy.trigger))
        return !is_idle_fork;

    /* An estimate may have missed growth. */
    bool has_own_try = policy.peak_file.process == hf_session_process();
    return !policy.trigger.is_measured && (policy.rate == 0 || (now == AT_THE_END && has_own_try));
}

/* What an earlier try finds may make this one needless. */
static bool claim_peak_try(occasion now)
{
    hf_platform_lock();
    bool is_due = is_peak_try_due(now);
    hf_platform_unlock();
    if (!is_due)
        return false;

    hf_process_copy_wait(0);
    hf_platform_lock();
    settle_if_copies_have_ended();
    is_due = !policy.trigger.latest.is_pending && is_peak_try_due(now);
    if (is_due) {
        policy.is_trying_peak = true;
        hf_peak_trigger_begin_try(&policy.trigger, now != IN_PASSING);
    }
    hf_platform_unlock();
    return is_due;
}

static void try_peak(occasion now, const void *context)
{
    if (!claim_peak_try(now))
        return;
    hf_snapshot_job job = {
        .context = context, .is_at_end = now == AT_THE_END, .is_peak_try = true, .is_chosen_moment = now != IN_PASSING};
    uint64_t start = hf_process_cpu_ns();
    bool can_go_on = with_session(&job, hf_slice_of("peak"), take_peak_try);
    hf_platform_lock();
    policy.own_cost = seconds_of(hf_process_cpu_ns() - start) + (double)job.memory.resident * seconds_a_copied_byte;
    policy.is_trying_peak = false;
    policy.schedule.at_peak &= can_go_on;
    hf_platform_unlock();
}

/* ---- Occasions ---- */

static bool claim_periodic(void)
{
    hf_platform_lock();
    bool is_due = hf_monotonic_ns() >= policy.next_periodic_time;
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

/* A fork that only prepares to call exec must leave no trace. */
void hf_policy_after_waiting(const void *context)
{
    if (hf_shared_load(&policy.has_samples))
        try_peak(IN_PASSING, context);
}

void hf_policy_at_mark(const void *context)
{
    try_peak(AT_A_MARK, context);
}

/* It is not the end if exec fails. */
void hf_policy_before_exec(const void *context)
{
    try_peak(AT_A_MARK, context);
    if (policy.schedule.at_exit)
        hf_policy_take_named(hf_slice_of("exit"), context);
}

/* True for the first caller. */
static bool claim_end(void)
{
    hf_platform_lock();
    bool is_first = !policy.has_seen_end;
    policy.has_seen_end = true;
    policy.next_periodic_time = UINT64_MAX;
    hf_platform_unlock();
    return is_first;
}

static void take_exit(const void *context)
{
    with_session(&(hf_snapshot_job){.context = context, .is_at_end = true}, hf_slice_of("exit"), take_into_recording);
}

bool hf_policy_wants_any(void)
{
    return policy.wants_any;
}

static bool was_told_to_stop(void)
{
    const char *scratch = hf_recorder_variable(HF_VARIABLE_SCRATCH);
    if (!scratch || !policy.wants_any)
        return false;
    hf_buffer path = {0};
    hf_buffer_printf(&path, "%s/" HF_STOPPING_FILE, scratch);
    bool was_told = hf_path_kind_of(hf_buffer_text(&path)) == HF_PATH_FILE;
    hf_buffer_deinit(&path);
    return was_told;
}

void hf_policy_at_end(const void *context)
{
    hf_errands_run(context, false);
    if (!claim_end())
        return;
    try_peak(AT_THE_END, context);
    if (policy.schedule.at_exit || was_told_to_stop())
        take_exit(context);
}

void hf_policy_at_signal(const void *context)
{
    if (claim_end())
        take_exit(context);
}

void hf_policy_miss_end(const char *cause)
{
    if (!claim_end() || !cause)
        return;
    hf_platform_lock();
    bool lacks_peak = policy.schedule.at_peak && !policy.trigger.has_tried && !hf_session_is_fork();
    if (hf_session_process() && (policy.schedule.at_exit || lacks_peak))
        report_loss("there is no snapshot of the end", cause);
    hf_platform_unlock();
}

void hf_policy_complete_recording(void)
{
    hf_process_copy_wait(0);
    hf_platform_lock();
    settle_if_copies_have_ended();
    if (!policy.is_trying_peak)
        hf_peak_file_finish(&policy.peak_file, hf_session_output(), hf_session_process());
    if (!policy.is_taking_reserve)
        hf_peak_file_finish(&policy.reserve_file, policy.has_exit_snapshot ? NULL : hf_session_output(),
                            reserve_tag(hf_session_process()));
    hf_platform_unlock();
}
