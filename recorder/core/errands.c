#include "core/errands.h"

#include <errno.h>
#include <stdio.h>

#include "base/shared_word.h"
#include "os/os.h"
#include "os/thread.h"

enum {
    NONE,
    WAITING,
    WORKING,
    DONE,
};

/* The rest is written before `state` becomes WAITING, and read by whoever makes it WORKING. */
typedef struct {
    hf_shared_word state;
    hf_errand_work *work;
    const hf_control_job *job;
} posting;

static const hf_runtime_access *volatile runtime;
static posting of_client;
static posting of_signal;
static hf_shared_word has_borrower;

static void in_forked_child(void)
{
    hf_shared_store(&of_client.state, NONE);
    hf_shared_store(&of_signal.state, NONE);
    hf_shared_store(&has_borrower, false);
}

void hf_errands_start(const hf_runtime_access *access)
{
    hf_platform_on_fork(in_forked_child);
    runtime = access;
}

bool hf_errands_can_borrow(void)
{
    return runtime && runtime->borrow;
}

bool hf_errands_are_waiting(void)
{
    return hf_shared_load(&of_client.state) == WAITING || hf_shared_load(&of_signal.state) == WAITING;
}

bool hf_errands_have_borrower(void)
{
    return hf_shared_load(&has_borrower);
}

static void run(posting *posted, const void *context, bool is_in_call)
{
    if (!hf_shared_replace(&posted->state, WAITING, WORKING))
        return;
    int program_errno = errno;
    posted->work(&(hf_errand){posted->job, context, is_in_call});
    errno = program_errno;
    hf_shared_replace(&posted->state, WORKING, DONE);
}

void hf_errands_run(const void *context, bool is_in_call)
{
    run(&of_signal, context, is_in_call);
    run(&of_client, context, is_in_call);
}

static void post(posting *posted, hf_errand_work *work, const hf_control_job *job)
{
    posted->work = work;
    posted->job = job;
    hf_shared_store(&posted->state, WAITING);
    runtime->nudge();
}

static void holdfast_borrower(void)
{
    runtime->borrow();
    hf_shared_store(&has_borrower, false);
}

static void pursue(posting *posted)
{
    if (hf_shared_load(&posted->state) != WAITING)
        return;
    runtime->nudge();
    if (runtime->borrow && hf_shared_replace(&has_borrower, false, true) &&
        !hf_platform_start_thread(holdfast_borrower))
        hf_shared_store(&has_borrower, false);
}

hf_job_state hf_errand_advance(hf_control_job *job, hf_errand_work *work)
{
    if (!runtime) {
        snprintf(job->cause, sizeof job->cause, "its runtime cannot be stopped from outside");
        return HF_JOB_FAILED;
    }
    if (job->is_new)
        post(&of_client, work, job);
    else if (!job->gives_up)
        pursue(&of_client);
    if (job->gives_up && hf_shared_replace(&of_client.state, WAITING, NONE))
        return HF_JOB_WAITING;

    intptr_t state = hf_shared_load(&of_client.state);
    return state == DONE ? HF_JOB_DONE : state == WORKING ? HF_JOB_WORKING : HF_JOB_WAITING;
}

void hf_errand_post_for_signal(hf_errand_work *work)
{
    post(&of_signal, work, NULL);
}

void hf_errand_pursue_for_signal(void)
{
    pursue(&of_signal);
}
