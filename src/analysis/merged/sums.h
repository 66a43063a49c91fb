/* The stack sums of many files, added up as merged/stacks.h adds weighted stacks. A zeroed value is empty. */
#ifndef HF_ANALYSIS_MERGED_SUMS_H
#define HF_ANALYSIS_MERGED_SUMS_H

#include "analysis/merged/scale.h"
#include "analysis/stacks/stack_sums.h"

/* It must not be moved, as `sums` points to `source`. */
typedef struct {
    hf_stack_sums sums; /* without tracks; it covers the time from the earliest file's start to the latest one's end */
    hf_source source;   /* a name and a profile with the code, and nothing to read */
    hf_merged_scale scale;
} hf_merged_sums;

void hf_merged_sums_deinit(hf_merged_sums *merged);

/* Copies what it needs, so the file can then be closed. */
hf_error *hf_merged_sums_add(hf_merged_sums *merged, const hf_stack_sums *added) HF_MUST_USE;

hf_error *hf_mixed_census_error(const hf_source *source) HF_MUST_USE;

#endif
