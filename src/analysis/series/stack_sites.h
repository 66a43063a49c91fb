/* The row of a flat table that each stack counts under. */
#ifndef HF_ANALYSIS_SERIES_STACK_SITES_H
#define HF_ANALYSIS_SERIES_STACK_SITES_H

#include "analysis/stacks/labels.h"
#include "analysis/stacks/store.h"

typedef struct {
    hf_labels labels;
    hf_label *by_stack;
} hf_stack_sites;

/* `frames` may be NULL. */
hf_error *hf_stack_sites_compute(const hf_store *store, hf_frame_filter *frames, hf_grouping grouping,
                                 hf_stack_sites *sites) HF_MUST_USE;
void hf_stack_sites_deinit(hf_stack_sites *sites);

static inline hf_label hf_block_site(const hf_stack_sites *sites, const hf_store *store, size_t block)
{
    return sites->by_stack[store->stack[block]];
}

#endif
