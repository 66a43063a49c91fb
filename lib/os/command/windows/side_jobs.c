#include "os/windows/win32.h"

static DWORD WINAPI run_job(void *context)
{
    const hf_side_job *job = context;
    job->run(job->context);
    return 0;
}

void hf_side_job_start(hf_side_job *job)
{
    job->thread = CreateThread(NULL, 0, run_job, job, 0, NULL);
}

void hf_side_job_finish(hf_side_job *job)
{
    if (!job->thread) {
        job->run(job->context);
        return;
    }
    WaitForSingleObject(job->thread, INFINITE);
    CloseHandle(job->thread);
    job->thread = NULL;
}

void hf_preparation_start(hf_preparation *preparation, void *memory, size_t length)
{
    *preparation = (hf_preparation){memory, length};
}

void hf_preparation_finish(hf_preparation *preparation)
{
    (void)preparation;
}
