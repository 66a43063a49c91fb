/* Fills a stack table from one reading of a source. */
#ifndef HF_ANALYSIS_STACKS_WEIGH_H
#define HF_ANALYSIS_STACKS_WEIGH_H

#include "analysis/select/filter.h"
#include "analysis/stacks/stack_table.h"

typedef enum {
    HF_WHOLE_STACKS,
    HF_SITES_ONLY, /* stacks may be cut down to their sites (sites.h) */
    HF_TOTAL_ONLY, /* or to nothing */
} hf_stack_detail;

/* Sums into each column of an empty table the samples within that column's bounds, and seals it. The bounds' filters
 * must differ only in their moments, and the table's `frames` is that of one of them. */
hf_error *hf_source_weigh(hf_source *source, const hf_bounds *bounds, hf_stack_detail detail,
                          hf_stack_table *table) HF_MUST_USE;

#endif
