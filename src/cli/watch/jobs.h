/* What `watch` leaves to other threads, as it may take long. A job shares nothing with its caller. */
#ifndef HF_CLI_WATCH_JOBS_H
#define HF_CLI_WATCH_JOBS_H

#include "base/shared_word.h"
#include "os/os.h"
#include "render/live/owners.h"

typedef struct {
    char *path;   /* of the recording */
    uint64_t key; /* of a process, or 0 for any */
    uint64_t pid;
    hf_names_asker *ask_names;

    /* The results, to be read once it is done. */
    hf_error *error;
    hf_warnings warnings;
    hf_watched_owners owners;
    bool is_of_running; /* so that its names could be asked for */

    uint64_t started_at;
    hf_side_job side;
    hf_shared_word is_done;
} hf_watch_job;

/* Has the process `pid` take a snapshot. */
hf_error *hf_watch_job_snapshot(const char *path, uint64_t pid, hf_watch_job **job_out) HF_MUST_USE;

/* Finds the owners of the latest snapshot, which may lie in the part before, as may the one it is compared with. */
hf_error *hf_watch_job_owners(const char *path, uint64_t key, hf_names_asker *ask_names,
                              hf_watch_job **job_out) HF_MUST_USE;

static inline bool hf_watch_job_is_done(hf_watch_job *job)
{
    return job && hf_shared_load(&job->is_done);
}

/* One that is not done is left to end with the command. */
void hf_watch_job_destroy(hf_watch_job *job);

/* The index of the latest snapshot of the process with that key, or of any, before a time; or SIZE_MAX. */
size_t hf_latest_snapshot(const hf_profile *profile, uint64_t key, uint64_t before);

#endif
