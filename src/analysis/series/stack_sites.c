#include "analysis/series/stack_sites.h"

hf_error *hf_stack_sites_compute(const hf_store *store, hf_frame_filter *frames, hf_grouping grouping,
                                 hf_stack_sites *sites)
{
    HF_TRY(hf_labels_compute(&store->profile->code, frames, grouping, &sites->labels));
    sites->by_stack = hf_array_new(hf_label, store->stacks.count);
    if (!sites->by_stack)
        return &hf_out_of_memory;

    for (hf_stack_id id = 1; id < store->stacks.count; id++) {
        const hf_stack_node *stack = &store->stacks.nodes[id];
        hf_label label = hf_labels_innermost(&sites->labels, stack->location);
        sites->by_stack[id] = label ? label : sites->by_stack[stack->parent];
    }
    return NULL;
}

void hf_stack_sites_deinit(hf_stack_sites *sites)
{
    hf_labels_deinit(&sites->labels);
    hf_free(sites->by_stack);
}
