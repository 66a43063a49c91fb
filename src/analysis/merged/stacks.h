/* The sum of the weighted stacks of many files. Frames are matched by their names and positions, so memory grows with
 * the distinct stacks, and not with the files. A zeroed sum is empty. */
#ifndef HF_ANALYSIS_MERGED_STACKS_H
#define HF_ANALYSIS_MERGED_STACKS_H

#include "analysis/merged/scale.h"

typedef struct {
    hf_code code;
    hf_merged_scale scale;
    hf_stack_counter counter;
} hf_merged_stacks;

void hf_merged_stacks_deinit(hf_merged_stacks *merged);

/* Copies what it needs, so the file can then be closed. */
hf_error *hf_merged_stacks_add(hf_merged_stacks *merged, const hf_weighted_stacks *weighted) HF_MUST_USE;

/* Empties the sum into a zeroed `weighted`, which borrows its code. `frames`, which may be NULL, only hides frames,
 * and must not have served another code. */
hf_error *hf_merged_stacks_finish(hf_merged_stacks *merged, hf_frame_filter *frames,
                                  hf_weighted_stacks *weighted) HF_MUST_USE;

#endif
