#include "core/snapshot_job.h"

#include "core/confinement.h"
#include "core/process_copy.h"
#include "core/session.h"

enum {
    SPARE_MEMORY_BYTES = 4 << 20,
    BYTES_TO_A_BYTE_OF_PAGE_TABLES = 256,
};

static const char too_little_memory[] = "too little memory is left under this process's limit";

typedef struct {
    hf_snapshot_job *job;
    hf_heap_walk *walk;
} writing;

/* A copy may call no function that takes a lock. */
static void copy_failure(char failure[HF_SNAPSHOT_FAILURE_BYTES], const char *cause)
{
    memcpy(failure, cause, HF_MIN(strlen(cause) + 1, (size_t)HF_SNAPSHOT_FAILURE_BYTES - 1));
}

static const char *cause_of(const hf_error *error)
{
    return !error ? "" : error == &hf_out_of_memory ? too_little_memory : error->message;
}

void hf_snapshot_conclude(hf_snapshot_outcome *outcome, const char *failure)
{
    if (!outcome)
        return;
    copy_failure(outcome->failure, failure);
    hf_shared_store(&outcome->stage, HF_SNAPSHOT_IS_OVER);
}

/* One who waits for the snapshot is told instead of the program's user. */
static void note_failure(const hf_snapshot_job *job, const char *cause)
{
    hf_snapshot_conclude(job->outcome, cause);
    if (job->report && !job->outcome)
        copy_failure(job->report->failure, cause);
}

/* A try in passing catches the program in mid-call, where stacks share what a global holds. So a moment that the
 * program chose wins a near tie. */
static hf_error *write_snapshot(const writing *work)
{
    const hf_snapshot_job *job = work->job;
    uint64_t live_bytes = 0;
    if (job->outcome)
        hf_shared_store(&job->outcome->stage, HF_SNAPSHOT_HAS_BEGUN);
    hf_error *error = work->walk(job, &live_bytes);
    uint64_t merit = job->is_peak_try ? live_bytes + (job->is_chosen_moment ? live_bytes / 50 : 0) : 0;
    if (job->own_file)
        hf_peak_file_end_try(job->own_file, !error, merit);
    if (job->is_peak_try && job->report) {
        job->report->live_bytes = live_bytes;
        job->report->cpu_ns = job->is_in_copy ? hf_process_cpu_ns() : 0;
    }
    return error;
}

static void write_in_copy(void *context)
{
    const writing *work = context;
    work->job->is_in_copy = true;
    hf_error *error = write_snapshot(work);
    if (error)
        note_failure(work->job, cause_of(error));
    else
        hf_snapshot_conclude(work->job->outcome, "");
    hf_error_destroy(error);
}

static hf_error *write_in_place(const writing *work)
{
    hf_error *error = write_snapshot(work);
    hf_platform_lock();
    hf_surveys_disown_peak();
    hf_platform_unlock();
    hf_snapshot_conclude(work->job->outcome, cause_of(error));
    return error;
}

static uint64_t less(uint64_t bytes, uint64_t taken)
{
    return bytes - HF_MIN(bytes, taken);
}

/* Where the program could not also change all its memory meanwhile, it waits for the copy. */
static hf_error *write_within_headroom(writing *work)
{
    hf_snapshot_job *job = work->job;
    uint64_t own_bytes = less(job->memory.resident, job->memory.mapped_files);
    uint64_t headroom = hf_memory_headroom();
    bool is_tight = headroom / (HF_MAX_PROCESS_COPIES + 1) < own_bytes + SPARE_MEMORY_BYTES;
    if (is_tight) {
        hf_process_copy_wait(0);
        headroom = hf_memory_headroom();
    }
    uint64_t allowance = less(headroom, SPARE_MEMORY_BYTES + own_bytes / BYTES_TO_A_BYTE_OF_PAGE_TABLES);
    bool must_wait = headroom / 2 < own_bytes + SPARE_MEMORY_BYTES;
    hf_copy_task task = {write_in_copy, work, (int)job->file.number, less(allowance, must_wait ? 0 : own_bytes)};
    if (allowance > 0 && hf_process_copy_start(task)) {
        hf_process_copy_wait(must_wait ? 0 : HF_MAX_PROCESS_COPIES);
        return NULL;
    }
    if (!must_wait)
        return write_in_place(work);
    note_failure(job, too_little_memory);
    return NULL;
}

hf_error *hf_snapshot_job_run(hf_snapshot_job *job, hf_heap_walk *walk)
{
    hf_platform_lock();
    hf_event_writer *writer = hf_session_writer();
    hf_system_memory system = hf_session_survey(HF_SURVEY_NOW);
    job->description.time = writer ? hf_event_writer_boundary(writer, hf_monotonic_ns()) : hf_monotonic_ns();
    if (job->outcome)
        job->outcome->time = job->description.time;
    job->memory.resident = system.resident;
    job->memory.mapped_files = system.mapped_files;
    job->memory.recorder = (writer ? hf_session_memory() : 0) + job->policy_bytes;
    hf_platform_unlock();
    return write_within_headroom(&(writing){job, walk});
}
