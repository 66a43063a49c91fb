/* Each node's immediate dominator, and what would be freed with the node. */
#ifndef HF_ANALYSIS_HEAP_RETAINED_H
#define HF_ANALYSIS_HEAP_RETAINED_H

#include "analysis/heap/spanning_tree.h"
#include "model/shelf.h"

#define HF_LEAST_GREAT_WEIGHT (UINT32_C(1) << 31)

typedef struct {
    hf_node_id *dominators;
    uint32_t *weights; /* by node: one that is not great, or else HF_LEAST_GREAT_WEIGHT plus an index below */
    hf_u64_vector great_weights;
} hf_retained;

/* `shelf` may be NULL. */
hf_error *hf_retained_compute(const hf_heap_graph *graph, hf_shelf *shelf, hf_retained *retained) HF_MUST_USE;
void hf_retained_deinit(hf_retained *retained);

/* A block, a root, or the program if several roots reach the node. */
static inline hf_node_id hf_dominator_of(const hf_retained *retained, hf_node_id node)
{
    return retained->dominators[node];
}

/* Of the node and all that it dominates, inside and outside the heap. */
static inline uint64_t hf_retained_bytes(const hf_retained *retained, hf_node_id node)
{
    uint32_t weight = retained->weights[node];
    return weight < HF_LEAST_GREAT_WEIGHT ? weight : retained->great_weights.items[weight - HF_LEAST_GREAT_WEIGHT];
}

#endif
