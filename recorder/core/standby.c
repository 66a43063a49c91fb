#include "core/standby.h"

#include <stdio.h>

#include "core/session.h"

/* What the samplers in libraries of their own export. */
static const char *const switch_names[] = {"holdfast_cpu_switch", "holdfast_native_switch"};
static hf_function switches[HF_COUNT(switch_names)];

static hf_errand_work *start_errand;

static hf_job_state conclude(hf_control_job *job, bool is_recording)
{
    if (!is_recording)
        snprintf(job->cause, sizeof job->cause, "its recording has ended");
    return is_recording ? HF_JOB_DONE : HF_JOB_FAILED;
}

static hf_job_state switch_sampling(hf_control_job *job)
{
    bool samples = job->request.verb == HF_CONTROL_START;
    for (size_t index = 0; index < HF_COUNT(switches); index++) {
        if (switches[index])
            ((void (*)(bool))switches[index])(samples);
    }
    hf_platform_lock();
    job->time = hf_monotonic_ns();
    hf_session_set_sampling(samples);
    bool is_recording = hf_session_writer() != NULL;
    hf_platform_unlock();
    return conclude(job, is_recording);
}

static hf_job_state start(hf_control_job *job)
{
    bool needs_runtime = start_errand && !(job->is_new && hf_session_is_sampling());
    hf_job_state state = needs_runtime ? hf_errand_advance(job, start_errand) : HF_JOB_DONE;
    return state == HF_JOB_DONE ? switch_sampling(job) : state;
}

/* No garbage is collected, which a program in a system call could not bear. */
static hf_job_state mark(hf_control_job *job)
{
    hf_platform_lock();
    job->time = hf_monotonic_ns();
    hf_event_writer *writer = hf_session_writer();
    if (writer)
        hf_event_writer_mark(writer, job->time, job->request.name);
    hf_platform_unlock();
    return conclude(job, writer != NULL);
}

void hf_standby_serve(hf_errand_work *start_in_runtime)
{
    start_errand = start_in_runtime;
    for (size_t index = 0; index < HF_COUNT(switches); index++)
        switches[index] = hf_platform_find_function(switch_names[index]);
    hf_control_on(HF_CONTROL_START, start);
    hf_control_on(HF_CONTROL_STOP, switch_sampling);
    hf_control_on(HF_CONTROL_MARK, mark);
}
