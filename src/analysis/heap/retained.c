#include "analysis/heap/retained.h"

#include "analysis/heap/amount.h"

hf_error *hf_retained_compute(const hf_heap_graph *graph, const hf_spanning_tree *dominators, hf_retained *retained)
{
    retained->dominators = hf_array_new(hf_node_id, graph->node_count);
    retained->weights = hf_array_new(uint64_t, graph->node_count);
    if (!retained->dominators || !retained->weights)
        return &hf_out_of_memory;

    for (uint32_t place = graph->node_count - 1; place > 0; place--) {
        hf_node_id node = dominators->node[place];
        hf_node_id dominator = dominators->node[dominators->parent[place]];
        retained->dominators[node] = dominator;
        retained->weights[node] += hf_amount_weight(hf_node_amount(graph, node));
        retained->weights[dominator] += retained->weights[node];
    }
    return NULL;
}

void hf_retained_deinit(hf_retained *retained)
{
    hf_free(retained->dominators);
    hf_free(retained->weights);
    *retained = (hf_retained){0};
}
