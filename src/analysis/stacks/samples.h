/* A source's samples, as reports ask for them: a filter goes in, and weighted stacks come out.
 *
 * By default each question streams the source, in memory bounded by the live blocks and the answer. With `in_memory`,
 * the first question loads a store and later ones read nothing. The answers are the same.
 *
 *     hf_samples samples = {.source = source, .in_memory = true}; */
#ifndef HF_ANALYSIS_STACKS_SAMPLES_H
#define HF_ANALYSIS_STACKS_SAMPLES_H

#include "analysis/series/store.h"
#include "analysis/stacks/call_tree.h"
#include "analysis/stacks/flat_table.h"
#include "analysis/stacks/stream.h"

typedef struct {
    hf_source *source;
    bool in_memory;

    hf_store stores[2]; /* allocations, CPU samples */
    bool has_totals;    /* of all processes, from a streamed reading */
    hf_totals totals;
} hf_samples;

/* Leaves the source open. */
void hf_samples_deinit(hf_samples *samples);

/* Loads the store if this is its first use. It lasts as long as `samples`. */
hf_error *hf_samples_store(hf_samples *samples, bool cpu, const hf_store **store_out) HF_MUST_USE;

/* The totals of every kind of data, from the stores where they have the answer. `processes` may be NULL. */
hf_error *hf_samples_totals(hf_samples *samples, const hf_process_set *processes, hf_totals *totals_out) HF_MUST_USE;

/* The same without the timeline's. */
hf_error *hf_samples_sampled_totals(hf_samples *samples, const hf_process_set *processes,
                                    hf_totals *totals_out) HF_MUST_USE;

/* Finds the peak of the filter's processes if it is needed, and binds the filter. */
hf_error *hf_samples_bind(hf_samples *samples, const hf_filter *filter, hf_bounds *bounds_out) HF_MUST_USE;

/* Fills in a zeroed `weighted`, which the caller frees also after a failure. It borrows `samples` and `filter`. */
hf_error *hf_samples_weigh(hf_samples *samples, hf_filter *filter, hf_stack_detail detail,
                           hf_weighted_stacks *weighted) HF_MUST_USE;

/* The same within bounds that the caller already has. */
hf_error *hf_samples_weigh_within(hf_samples *samples, hf_filter *filter, const hf_bounds *bounds,
                                  hf_stack_detail detail, hf_weighted_stacks *weighted) HF_MUST_USE;

static inline hf_stack_detail hf_flat_query_detail(const hf_flat_query *query)
{
    return query->inclusive || query->sort_by_inclusive ? HF_WHOLE_STACKS : HF_SITES_ONLY;
}

/* Weighing followed by hf_flat_table_compute or hf_call_tree_compute. */
hf_error *hf_samples_table(hf_samples *samples, hf_filter *filter, const hf_flat_query *query,
                           hf_flat_table *table) HF_MUST_USE;
hf_error *hf_samples_tree(hf_samples *samples, hf_filter *filter, const hf_tree_query *query,
                          hf_call_tree *tree) HF_MUST_USE;

/* A table of the samples within bounds that the caller already has. */
hf_error *hf_samples_table_within(hf_samples *samples, hf_filter *filter, const hf_bounds *bounds,
                                  const hf_flat_query *query, hf_flat_table *table) HF_MUST_USE;

#endif
