/* What grew between two sets of samples. Rows are matched by name, so by function, module or file they survive a
 * rebuild. Amounts are bytes or nanoseconds, as the sides may have different rates; or samples, where a side does not
 * say what one stands for. */
#ifndef HF_ANALYSIS_STACKS_SAMPLED_DIFF_H
#define HF_ANALYSIS_STACKS_SAMPLED_DIFF_H

#include "analysis/stacks/selection.h"

typedef struct {
    const hf_flat_row *row; /* name, place and callers, from the side that has more; NULL in a sum */
    bool is_from_old;
    uint64_t old_samples;
    uint64_t new_samples;
    uint64_t common_samples; /* of blocks that are on both sides, which add nothing to the error */
    double old_amount;
    double new_amount;
    double error; /* of the growth, at 95% confidence */
    bool within_error;
} hf_growth;

static inline double hf_growth_amount(const hf_growth *growth)
{
    return growth->new_amount - growth->old_amount;
}

typedef struct {
    hf_selection sides[HF_MAX_SIDES];
    hf_grouping by;
    hf_ranking(hf_growth); /* the largest changes either way, from most grown to most shrunk */
    hf_flat_table tables[HF_COMMON + 1];
} hf_sampled_diff;

/* For a diff that is zeroed but for its sides, which are open. Freeing it closes them. */
hf_error *hf_sampled_diff_compute(hf_sampled_diff *diff, hf_grouping by, size_t limit) HF_MUST_USE;
void hf_sampled_diff_deinit(hf_sampled_diff *diff);

#endif
