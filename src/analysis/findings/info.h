/* What files hold. Of several, a peak is the sum of each file's own, and a duration is the longest. */
#ifndef HF_ANALYSIS_FINDINGS_INFO_H
#define HF_ANALYSIS_FINDINGS_INFO_H

#include "analysis/stacks/scale.h"
#include "analysis/stacks/totals.h"

/* A zeroed one is empty. */
typedef struct {
    size_t file_count;
    const char *format; /* "mixed" if they differ */
    unsigned contents;  /* the hf_contents bits that any has */
    bool lacks_blocks;  /* in any */
    uint64_t process_count;
    uint64_t mark_count;
    uint64_t snapshot_count;
    hf_scale allocation_scale;
    hf_scale native_scale;
    hf_scale cpu_scale;
    hf_totals totals;
    hf_allocation_totals census; /* whose samples are bytes */

    /* What cannot be added up, and so is shown only if `source` is set. The other two are of the last file. */
    const hf_source *source;
    hf_process_set processes;
    hf_named_moments moments;
} hf_info;

/* `totals` are those of the info's `processes`. */
hf_error *hf_info_add(hf_info *info, const hf_profile *profile, const hf_totals *totals) HF_MUST_USE;
void hf_info_deinit(hf_info *info);

#endif
