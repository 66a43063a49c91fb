/* One scale for counts from files that were sampled at different rates: the finest, with the error of the coarsest. */
#ifndef HF_ANALYSIS_MERGED_SCALE_H
#define HF_ANALYSIS_MERGED_SCALE_H

#include "analysis/stacks/weighted_stacks.h"

/* A zeroed one has had no file. */
typedef struct {
    hf_scale scale;
    size_t file_count;
    bool is_mixed;
} hf_merged_scale;

/* Multiplies counts. The fraction that one leaves goes to the next, so their sum stays right. */
typedef struct {
    double factor;
    double owed;
} hf_rescaling;

/* Adds a file. Gives the rescaling of the counts so far, and that of the file's own. */
void hf_merged_scale_add(hf_merged_scale *merged, hf_scale added, hf_rescaling *earlier_out, hf_rescaling *added_out);

uint64_t hf_rescale(hf_rescaling *rescaling, uint64_t count);

#endif
