#include "core/snapshot_requests.h"

#include <stdio.h>

#include "core/errands.h"
#include "core/process_copy.h"
#include "core/session.h"
#include "core/snapshot_policy.h"
#include "core/stop_signals.h"
#include "os/thread.h"
#include "recording/stopping.h"

enum {
    PAUSE_MS = 5,
};

static const char *volatile refusal;

/* The session's thread owns it, but for the length of the errand. */
static struct {
    hf_snapshot_outcome *outcome; /* one for each request, since a copy may outlast its own */
    bool is_posted;
    bool holds_file;
} current;

static hf_job_state fail(hf_control_job *job, const char *cause)
{
    snprintf(job->cause, sizeof job->cause, "%s", cause);
    return HF_JOB_FAILED;
}

/* The file stays until the snapshot is whole, so that the client finds it there or in the part before. */
static void take(const hf_errand *errand)
{
    const hf_control_request *request = &errand->job->request;
    if (request->is_for_exit) {
        hf_policy_take_in_reserve(errand->context, current.outcome);
        return;
    }
    hf_platform_lock();
    current.holds_file = hf_session_hold_file();
    hf_platform_unlock();
    hf_policy_take_requested(request->name, request->keeps_contents, errand->context, current.outcome);
}

static hf_job_state await_copy(hf_control_job *job)
{
    hf_snapshot_outcome *outcome = current.outcome;
    bool has_copies = hf_process_copy_wait(HF_MAX_PROCESS_COPIES) > 0;
    intptr_t stage = hf_shared_load(&outcome->stage);
    job->time = outcome->time;
    if (stage == HF_SNAPSHOT_IS_OVER)
        return outcome->failure[0] ? fail(job, outcome->failure) : HF_JOB_DONE;
    if (stage == HF_SNAPSHOT_HAS_BEGUN && job->request.is_for_exit)
        return HF_JOB_DONE;
    return has_copies ? HF_JOB_WORKING : fail(job, "the process that was writing the snapshot was killed");
}

/* The wait for room among the copies is ours, not the program's. */
static hf_job_state step(hf_control_job *job)
{
    if (!current.is_posted && hf_process_copy_wait(HF_MAX_PROCESS_COPIES) == HF_MAX_PROCESS_COPIES)
        return job->gives_up ? fail(job, "it is still writing earlier snapshots") : HF_JOB_WAITING;
    job->is_new = !current.is_posted;
    current.is_posted = true;
    hf_job_state state = hf_errand_advance(job, take);
    return state == HF_JOB_DONE ? await_copy(job) : state;
}

static void forget_request(void)
{
    hf_platform_free_shared_memory(current.outcome, sizeof *current.outcome);
    current.outcome = NULL;
    current.is_posted = false;
    current.holds_file = false;
}

static hf_job_state advance(hf_control_job *job)
{
    const hf_control_request *request = &job->request;
    if (job->is_new) {
        if (refusal)
            return fail(job, refusal);
        if (request->is_for_exit && (!hf_policy_wants_any() || hf_stop_signal_is_caught(request->name)))
            return HF_JOB_DONE;
        current.outcome = hf_platform_shared_memory(sizeof *current.outcome);
        if (!current.outcome)
            return fail(job, "it is out of memory");
    }
    hf_job_state state = step(job);
    if (state == HF_JOB_WORKING || (state == HF_JOB_WAITING && !job->gives_up))
        return state;
    hf_platform_lock();
    if (current.holds_file)
        hf_session_release_file();
    forget_request();
    hf_platform_unlock();
    return state;
}

/* The session's end lets the signal through. */
static void stop_by_signal(const hf_errand *errand)
{
    hf_policy_at_signal(errand->context);
    hf_policy_complete_recording();
    hf_session_stop();
}

static hf_shared_word is_console_waiting;

static void take_for_console(const hf_errand *errand)
{
    hf_policy_take_in_reserve(errand->context, NULL);
    hf_shared_store(&is_console_waiting, false);
}

/* Whether the program will end is known only after this has returned. */
static void before_console_stop(void)
{
    uint64_t deadline = hf_monotonic_ns() + (uint64_t)HF_STOP_DELAY_MS * HF_NS_PER_MS;
    if (hf_shared_replace(&is_console_waiting, false, true))
        hf_errand_post_for_signal(take_for_console);
    while (hf_shared_load(&is_console_waiting) && hf_monotonic_ns() < deadline) {
        hf_sleep_ms(PAUSE_MS);
        hf_errand_pursue_for_signal();
    }
}

void hf_snapshot_requests_start(const char *obstacle)
{
    refusal = obstacle;
    hf_platform_on_fork(forget_request);
    hf_control_on(HF_CONTROL_SNAPSHOT, advance);

    /* An idle program whose runtime cannot be borrowed would wait for nothing. */
    const char *scratch = hf_recorder_variable(HF_VARIABLE_SCRATCH);
    if (!scratch || !hf_errands_can_borrow() || obstacle || !hf_policy_wants_any())
        return;
    hf_stop_signals_catch(scratch, stop_by_signal);
    hf_platform_on_console_stop(before_console_stop);
}
