/* What grew between two sets of samples. Rows are matched by name, so by function, module or file they survive a
 * rebuild. Amounts are bytes or nanoseconds, as the sides may have different rates; or samples, where a side does not
 * say what one stands for. */
#ifndef HF_ANALYSIS_STACKS_SAMPLED_DIFF_H
#define HF_ANALYSIS_STACKS_SAMPLED_DIFF_H

#include "analysis/stacks/samples.h"

typedef struct {
    hf_samples *samples; /* if both sides have the same, their filters must differ only in their moments */
    hf_filter *filter;
} hf_diff_side;

typedef struct {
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
    const hf_flat_row *row; /* name, place and callers, from the side that has more */
    bool is_from_old;
    hf_growth growth;
} hf_sampled_diff_row;

typedef struct {
    hf_grouping by;
    hf_bounds old_bounds; /* these borrow the sides' filters */
    hf_bounds new_bounds;
    hf_scale old_scale;
    hf_scale new_scale;
    hf_growth total;
    hf_vector(hf_sampled_diff_row) rows; /* the largest changes either way, from most grown to most shrunk */
    size_t rest_rows;
    hf_growth rest;
    hf_flat_table old_table;
    hf_flat_table new_table;
} hf_sampled_diff;

/* Uses the query's `by` and `limit`. Fills in a zeroed diff, which the caller frees also after a failure. */
hf_error *hf_sampled_diff_compute(hf_diff_side old_side, hf_diff_side new_side, const hf_flat_query *query,
                                  hf_sampled_diff *diff) HF_MUST_USE;
void hf_sampled_diff_deinit(hf_sampled_diff *diff);

#endif
