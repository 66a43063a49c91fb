/* What a set of nodes retains, and whether another reaches it. */
#ifndef HF_ANALYSIS_HEAP_REACH_H
#define HF_ANALYSIS_HEAP_REACH_H

#include "analysis/heap/node_set.h"

/* What would be freed if all of the set went away. */
hf_error *hf_node_set_retained(const hf_heap *heap, const hf_node_set *set, hf_amount *amount_out) HF_MUST_USE;

/* Blocks of one type that follow each other on a path. */
typedef struct {
    hf_node_id node; /* the last of them */
    uint32_t count;
    hf_string_id label; /* of the field that holds the first, or 0 */
} hf_reach_step;

typedef struct {
    hf_amount amount;               /* of the blocks that are reached */
    size_t count;                   /* of those, with buffers outside the heap */
    hf_holder_id holder;            /* the root of the path */
    hf_vector(hf_reach_step) steps; /* to the nearest of them, through the node that reaches it; empty if none is */
} hf_reach;

/* The blocks of `to` that pointers lead to from `from`, or from any root if that is NULL. The caller frees the steps of
 * the zeroed `reach` also after a failure. */
hf_error *hf_reach_compute(const hf_heap *heap, const hf_node_set *from, const hf_node_set *to,
                           hf_reach *reach) HF_MUST_USE;

#endif
