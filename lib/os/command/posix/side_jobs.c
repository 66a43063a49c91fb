#include "os/os.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"

/* Linux has it from 5.14, and older headers lack it. */
#if defined(__linux__) && !defined(MADV_POPULATE_WRITE)
#define MADV_POPULATE_WRITE 23
#endif

static void *run_job(void *context)
{
    const hf_side_job *job = context;
    job->run(job->context);
    return NULL;
}

/* Signals stay with the threads that expect them. */
void hf_side_job_start(hf_side_job *job)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    job->thread = hf_new(pthread_t);
    if (job->thread && pthread_create(job->thread, NULL, run_job, job) != 0) {
        hf_free(job->thread);
        job->thread = NULL;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

void hf_side_job_finish(hf_side_job *job)
{
    if (job->thread)
        pthread_join(*(pthread_t *)job->thread, NULL);
    else
        job->run(job->context);
    hf_free(job->thread);
    job->thread = NULL;
}

void hf_memory_prepare(void *memory, size_t length)
{
#ifdef MADV_POPULATE_WRITE
    /* Each step holds up other threads' changes to the address space. */
    const size_t step = 2 << 20;
    size_t before = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    for (size_t done = 0; done < before + length; done += step) {
        if (madvise((char *)memory - before + done, HF_MIN(step, before + length - done), MADV_POPULATE_WRITE) != 0)
            return;
    }
#else
    (void)memory;
    (void)length;
#endif
}
