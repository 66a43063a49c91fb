/* The sum of the totals of many files. A peak is the sum of each file's own, and a duration is the longest. A zeroed
 * sum is empty. */
#ifndef HF_ANALYSIS_MERGED_TOTALS_H
#define HF_ANALYSIS_MERGED_TOTALS_H

#include "analysis/merged/scale.h"
#include "analysis/series/totals.h"

typedef struct {
    size_t file_count;
    const char *format; /* "mixed" if they differ */
    uint64_t processes;
    uint64_t marks;
    uint64_t snapshots;
    hf_merged_scale allocation_scale;
    hf_merged_scale cpu_scale;
    size_t census_files;
    size_t timeline_files;
    hf_totals totals;
    hf_allocation_totals census; /* whose samples are bytes */
} hf_merged_totals;

/* `totals` are those of `processes`, which may be NULL. */
void hf_merged_totals_add(hf_merged_totals *merged, const hf_profile *profile, const hf_process_set *processes,
                          const hf_totals *totals);

#endif
