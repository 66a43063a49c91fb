/* How the parts of a process differ between two moments. */
#ifndef HF_ANALYSIS_PROCESS_CHANGE_H
#define HF_ANALYSIS_PROCESS_CHANGE_H

#include "analysis/process/c_sites.h"
#include "analysis/stacks/sampled_diff.h"

/* Zeroed, it is unknown. */
typedef struct {
    bool is_known; /* both sides were surveyed */
    hf_process_parts sides[HF_MAX_SIDES];
    uint64_t duration; /* 0 unless they are of one process, and the new one is later */
    bool has_native;   /* both sides have samples of C's allocations */
    hf_c_sites c_sites;
} hf_process_change;

hf_error *hf_process_change_between_snapshots(const hf_process_history *const histories[HF_MAX_SIDES],
                                              const hf_snapshot_sizes snapshots[HF_MAX_SIDES],
                                              hf_process_change *change) HF_MUST_USE;

/* At the latest surveys before the selections' moments. Unknown unless each has one process with surveys. */
hf_error *hf_process_change_between_moments(const hf_process_history *const histories[HF_MAX_SIDES],
                                            const hf_selection selections[HF_MAX_SIDES],
                                            hf_process_change *change) HF_MUST_USE;

static inline double hf_bytes_a_second(double growth, uint64_t duration)
{
    return growth * 1e9 / (double)duration;
}

#endif
