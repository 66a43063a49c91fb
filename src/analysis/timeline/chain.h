/* The chain of waits that determined when a task ended.
 *
 * It goes back in time: from a task to whatever last resolved or woke it, and from one that nothing woke to its
 * creator. The steps follow each other without gaps, so their lengths add up. */
#ifndef HF_ANALYSIS_TIMELINE_CHAIN_H
#define HF_ANALYSIS_TIMELINE_CHAIN_H

#include "analysis/timeline/store.h"

typedef struct {
    hf_task_index task;
    uint64_t from;
    uint64_t to;

    /* What the next step's task did to this one at `from`: READ means that this one took its result. OTHER for the
     * last step. */
    hf_timeline_kind cause;
} hf_chain_step;

typedef struct {
    const hf_timeline *timeline;
    hf_task_index task;
    hf_vector(hf_chain_step) steps; /* the latest first */
    bool is_cut;

    /* For a task that never ended: what it became or still waits for, then what that waits for, and so on. In a
     * deadlock, the last is one that has come before. */
    hf_u32_vector stuck_on;
} hf_chain;

/* The chain of a merged task starts from what it became. */
hf_error *hf_chain_compute(const hf_timeline *timeline, hf_task_index task, size_t limit, hf_chain *chain) HF_MUST_USE;
void hf_chain_deinit(hf_chain *chain);

#endif
