/* A source's samples, and what has been worked out from them.
 *
 * By default each question streams the source, in memory bounded by the live blocks and the answer. With `in_memory`,
 * the first question loads a store and later ones read nothing. The answers are the same.
 *
 *     hf_samples samples = {.source = source, .in_memory = true}; */
#ifndef HF_ANALYSIS_STACKS_SAMPLES_H
#define HF_ANALYSIS_STACKS_SAMPLES_H

#include "analysis/stacks/store.h"
#include "base/buffer.h"

typedef struct {
    hf_source *source;
    bool in_memory;

    uint64_t revision; /* the source's, at the last refresh */
    hf_store stores[HF_MEASURE_COUNT];
    bool has_totals; /* of all processes, from a streamed reading */
    hf_totals totals;

    /* One change in the viewer asks several questions about the same selection, and a zoom asks again. So what the
     * last selection found in a store is kept (selection.h). */
    hf_buffer selected_key; /* empty if there is none */
    hf_u32_vector selected;
    hf_stack_table selected_table;
} hf_samples;

/* Leaves the source open. */
void hf_samples_deinit(hf_samples *samples);

/* For after each refresh of the source, also one that found nothing new: what was held back may have settled. It adds
 * to the stores that are loaded. No selection may be open. */
hf_error *hf_samples_refresh(hf_samples *samples) HF_MUST_USE;

/* Loads the store if this is its first use. It lasts as long as `samples`. */
hf_error *hf_samples_store(hf_samples *samples, hf_measure measure, const hf_store **store_out) HF_MUST_USE;

/* The totals of every kind of data, from the stores where they have the answer. `processes` may be NULL. */
hf_error *hf_samples_totals(hf_samples *samples, const hf_process_set *processes, hf_totals *totals_out) HF_MUST_USE;

/* The same without the timeline's. */
hf_error *hf_samples_sampled_totals(hf_samples *samples, const hf_process_set *processes,
                                    hf_totals *totals_out) HF_MUST_USE;

/* Finds the peak of the filter's processes if it is needed, and binds the filter. */
hf_error *hf_samples_bind(hf_samples *samples, const hf_filter *filter, hf_bounds *bounds_out) HF_MUST_USE;

#endif
