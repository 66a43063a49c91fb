/* The sum of the GC figures of many files. Domains are matched by number and phases by name. Pauses are counted by
 * their three leading digits, so that memory does not grow with the files. A zeroed sum is empty. */
#ifndef HF_ANALYSIS_MERGED_GC_H
#define HF_ANALYSIS_MERGED_GC_H

#include "analysis/timeline/gc.h"

typedef struct {
    hf_profile profile; /* has only the phases' names */
    hf_gc_stats stats;
    hf_map lane_by_number;
    hf_map pauses_by_length;
} hf_merged_gc;

void hf_merged_gc_deinit(hf_merged_gc *merged);
hf_error *hf_merged_gc_add(hf_merged_gc *merged, const hf_code *code, const hf_gc_stats *added) HF_MUST_USE;

/* Completes `stats`. Nothing can be added afterwards. */
hf_error *hf_merged_gc_finish(hf_merged_gc *merged) HF_MUST_USE;

#endif
