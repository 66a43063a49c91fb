/* Asks a recorded process for a snapshot, which it adds to its own recording. It prints nothing, and any thread may use
 * it. A reader with hf_ask_names gives that snapshot its names while the process runs. */
#ifndef HF_CAPTURE_LIVE_SNAPSHOT_H
#define HF_CAPTURE_LIVE_SNAPSHOT_H

#include "base/warnings.h"
#include "model/source.h"

/* It needs a pid or a recording. With both, the process must be writing to that file. */
typedef struct {
    uint64_t pid; /* of a program, or of its `run` */
    const char *recording;
    const char *name;     /* of the snapshot; NULL for "request" */
    uint64_t patience_ns; /* for the program to come to a safe point; 0 for the usual */
    bool keeps_contents;
} hf_live_request;

typedef struct {
    hf_buffer recording; /* the process's; with a cap, the snapshot may be in the part before */
    uint64_t pid;
    uint64_t process; /* the key of its hf_process */
    uint64_t time;    /* by the monotonic clock */
    bool has_sites;
} hf_live_snapshot;

/* Returns when the snapshot is whole. HF_ERROR_ABSENT means that no such process listens, and HF_ERROR_USAGE that
 * several do. A snapshot without sites gives a warning. */
hf_error *hf_live_snapshot_take(const hf_live_request *request, hf_warnings *warnings,
                                hf_live_snapshot *snapshot_out) HF_MUST_USE;
void hf_live_snapshot_deinit(hf_live_snapshot *snapshot);

/* Opens the part of the recording that has it, and gives its index there. `warnings` must outlive the source. */
hf_error *hf_live_snapshot_open(const hf_live_snapshot *snapshot, hf_warnings *warnings, hf_source **source_out,
                                size_t *index_out) HF_MUST_USE;

#endif
