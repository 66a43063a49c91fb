/* Writing one snapshot that the policy has decided on: in a copy of the process if memory allows, or else in place. */
#ifndef HF_RECORDER_CORE_SNAPSHOT_JOB_H
#define HF_RECORDER_CORE_SNAPSHOT_JOB_H

#include "base/shared_word.h"
#include "os/os.h"
#include "recording/event_writer.h"
#include "recording/peak_file.h"
#include "recording/snapshot_writer.h"

enum {
    HF_SNAPSHOT_HAS_BEGUN = 1,
    HF_SNAPSHOT_IS_OVER,

    HF_SNAPSHOT_FAILURE_BYTES = 200,
};

/* For one who waits for a snapshot. It starts zeroed, in memory that copies of the process share. */
typedef struct {
    hf_shared_word stage;
    uint64_t time;
    char failure[HF_SNAPSHOT_FAILURE_BYTES]; /* empty if it is whole */
} hf_snapshot_outcome;

/* What copies tell their parent. */
typedef struct {
    uint64_t live_bytes; /* this and the next are of the latest try at the peak */
    uint64_t cpu_ns;
    char failure[HF_SNAPSHOT_FAILURE_BYTES];
} hf_copy_report;

typedef struct {
    const void *context; /* as it was given to the function of the policy that wants the snapshot */
    hf_snapshot_description description;
    hf_chunk_output output;
    hf_memory_sizes memory;
    bool is_in_copy;
    bool is_at_end; /* of the recording */

    /* The policy's own. */
    hf_handle file;
    hf_peak_file *own_file;       /* NULL if it goes to the recording */
    hf_snapshot_outcome *outcome; /* or NULL */
    hf_copy_report *report;       /* or NULL */
    uint64_t policy_bytes;
    bool asks_for_contents;
    bool is_peak_try;
    bool is_chosen_moment;
} hf_snapshot_job;

/* Writes the snapshot, or the reason why there is none. In a copy of the process it must take no lock and not call
 * malloc. The live bytes include those of buffers outside the heap. */
typedef hf_error *hf_heap_walk(const hf_snapshot_job *job, uint64_t *live_bytes_out);

/* Notes the moment, and walks in a copy of the process; or else in place, from where alone an error comes. */
hf_error *hf_snapshot_job_run(hf_snapshot_job *job, hf_heap_walk *walk) HF_MUST_USE;

/* Tells one who waits that the snapshot is over. `outcome` may be NULL, and `failure` is empty if it is whole. */
void hf_snapshot_conclude(hf_snapshot_outcome *outcome, const char *failure);

#endif
