/* A heap's nodes counted by shape, and by holder or owner: enough for a table, and far smaller than the graph. */
#ifndef HF_ANALYSIS_HEAP_CENSUS_H
#define HF_ANALYSIS_HEAP_CENSUS_H

#include "analysis/heap/amount.h"

/* Nodes with one shape and one key. */
typedef struct {
    hf_node_id first;
    uint32_t count;
} hf_like_nodes;

/* In the order of their first nodes. */
typedef hf_vector(hf_like_nodes) hf_node_census;

/* `key_of_node` may be NULL, which gives all nodes one key. */
hf_error *hf_node_census_take(const hf_heap_graph *graph, const uint32_t *key_of_node,
                              hf_node_census *census) HF_MUST_USE;

static inline hf_amount hf_like_nodes_amount(const hf_heap_graph *graph, hf_like_nodes nodes)
{
    return hf_amount_times(hf_node_amount(graph, nodes.first), nodes.count);
}

#endif
