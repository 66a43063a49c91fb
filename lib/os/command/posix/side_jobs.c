#include "os/os.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"

enum {
#ifdef __linux__
    POPULATE_FOR_WRITING = 23, /* MADV_POPULATE_WRITE, which the headers from before Linux 5.14 lack */
#else
    POPULATE_FOR_WRITING = 0,
#endif
    LEAST_PREPARED_BYTES = 8 << 20,
    STEP_BYTES = 2 << 20, /* each step holds up other threads' changes to the address space */
};

static void *run_job(void *context)
{
    const hf_side_job *job = context;
    job->run(job->context);
    return NULL;
}

/* Signals stay with the threads that expect them. A fault that is blocked would pass its handler by. */
void hf_side_job_start(hf_side_job *job)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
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

static void prepare(void *context)
{
    const hf_preparation *preparation = context;
    size_t before = (uintptr_t)preparation->memory % (size_t)sysconf(_SC_PAGESIZE);
    size_t length = before + preparation->length;
    for (size_t done = 0; done < length; done += STEP_BYTES) {
        char *start = (char *)preparation->memory - before + done;
        if (madvise(start, HF_MIN((size_t)STEP_BYTES, length - done), POPULATE_FOR_WRITING) != 0)
            return;
    }
}

void hf_preparation_start(hf_preparation *preparation, void *memory, size_t length)
{
    *preparation = (hf_preparation){memory, length, {prepare, preparation}};
    if (POPULATE_FOR_WRITING != 0 && memory && length >= LEAST_PREPARED_BYTES)
        hf_side_job_start(&preparation->job);
}

void hf_preparation_finish(hf_preparation *preparation)
{
    if (preparation->job.thread)
        hf_side_job_finish(&preparation->job);
}
