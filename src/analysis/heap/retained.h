/* Each node's immediate dominator, and what would be freed with the node. */
#ifndef HF_ANALYSIS_HEAP_RETAINED_H
#define HF_ANALYSIS_HEAP_RETAINED_H

#include "analysis/heap/spanning_tree.h"

typedef struct {
    hf_node_id *dominators;
    uint64_t *weights;
} hf_retained;

hf_error *hf_retained_compute(const hf_heap_graph *graph, const hf_spanning_tree *dominators,
                              hf_retained *retained) HF_MUST_USE;
void hf_retained_deinit(hf_retained *retained);

/* A block, a root, or the program if several roots reach the node. */
static inline hf_node_id hf_dominator_of(const hf_retained *retained, hf_node_id node)
{
    return retained->dominators[node];
}

/* Of the node and all that it dominates, inside and outside the heap. */
static inline uint64_t hf_retained_bytes(const hf_retained *retained, hf_node_id node)
{
    return retained->weights[node];
}

#endif
