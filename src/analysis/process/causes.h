/* The parts that made a process large and that are not live data. */
#ifndef HF_ANALYSIS_PROCESS_CAUSES_H
#define HF_ANALYSIS_PROCESS_CAUSES_H

#include "analysis/process/c_sites.h"
#include "analysis/process/peak.h"

enum {
    HF_MOST_CAUSES = 2
};

typedef struct {
    const hf_process_history *history;
    hf_resident_peak size; /* the peak, or with only its `parts` the moment that was asked for */

    /* Largest first. HF_PART_GARBAGE stands for the garbage and the free heap together. */
    hf_process_part list[HF_MOST_CAUSES];
    size_t count;
    uint64_t spare_heap;        /* those two; without a snapshot of the moment, less the most that was seen live */
    hf_snapshot_sizes snapshot; /* without a time unless there is one of the same process */
    bool dwarfs_snapshot;       /* beside the first, the snapshot's owners have next to nothing */
    hf_c_sites c_sites;         /* if C is one of them */
} hf_process_causes;

/* For one whose `history` and `size` are set. `snapshot` is the one that is shown with them, or NULL. */
hf_error *hf_process_causes_find(hf_process_causes *causes, const hf_snapshot_sizes *snapshot) HF_MUST_USE;

/* What a snapshot has found to be stacks, and counts as C's at other moments. */
static inline uint64_t hf_fiber_stack_bytes(const hf_snapshot_sizes *snapshot)
{
    return snapshot->outside[HF_OUTSIDE_FIBER_STACK].bytes + snapshot->outside[HF_OUTSIDE_DROPPED_STACK].bytes;
}

/* Its total, without the C blocks that no value points at. */
static inline hf_amount hf_owned_amount(const hf_snapshot_sizes *snapshot)
{
    hf_amount owned = snapshot->total;
    owned.outside_bytes -= HF_MIN(owned.outside_bytes, snapshot->outside[HF_OUTSIDE_UNTIED_C].bytes);
    return owned;
}

static inline bool hf_process_causes_have(const hf_process_causes *causes, hf_process_part part)
{
    for (size_t index = 0; index < causes->count; index++) {
        if (causes->list[index] == part)
            return true;
    }
    return false;
}

#endif
