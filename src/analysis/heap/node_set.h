/* A set of a heap's nodes, as a selector gives it, and what the set retains and reaches. */
#ifndef HF_ANALYSIS_HEAP_NODE_SET_H
#define HF_ANALYSIS_HEAP_NODE_SET_H

#include "analysis/heap/heap.h"

typedef enum {
    HF_LEFT_OUT,
    HF_HELD, /* not a member, but in the row of a root that is; only in a set that names no block */
    HF_NAMED,
    HF_NAMED_BY_SAMPLE, /* so it also stands for like blocks that were not sampled */
} hf_membership;

typedef enum {
    HF_MATCHED_NOTHING,
    HF_MATCHED_BLOCKS,
    HF_MATCHED_ROOTS,
    HF_MATCHED_CALLERS,
    HF_MATCHED_ROW,
} hf_match_kind;

/* By hf_match_kind. */
extern const char *const hf_match_kind_names[];

typedef struct {
    const char *selector; /* borrowed */
    hf_match_kind matched;
    uint8_t *nodes;        /* an hf_membership each */
    size_t count;          /* of members */
    hf_sample_sum by_site; /* of the members that are named by a sample */
    hf_amount estimate;    /* what those stand for in the whole heap */
    bool is_of_owners;     /* its members are all the nodes of some owners */
    hf_owner_id owner;     /* if it is of just one, with its parts or members */
    bool keeps_estimate;   /* it has been shown as a figure, so parts of the set must add up to it */
} hf_node_set;

void hf_node_set_deinit(hf_node_set *set);

static inline bool hf_node_set_has(const hf_node_set *set, hf_node_id node)
{
    return set->nodes[node] >= HF_NAMED;
}

static inline void hf_node_set_add(hf_node_set *set, hf_node_id node)
{
    set->count += !hf_node_set_has(set, node);
    set->nodes[node] = HF_NAMED;
}

/* Does nothing if the sample's node is a member already. */
void hf_node_set_add_sample(hf_node_set *set, const hf_heap_graph *graph, const hf_node_sample *sample);

/* Makes an empty set that of the nodes of some owners. See hf_owners_find. */
void hf_node_set_add_owned(hf_node_set *set, const hf_heap *heap, const bool *owners);

/* Adds what the set's roots point to. */
void hf_node_set_add_values(hf_node_set *set, const hf_heap_graph *graph);

/* The members and all that they lead to. */
hf_error *hf_node_set_reached(const hf_node_set *set, const hf_heap *heap, hf_amount *amount_out) HF_MUST_USE;

/* Turns the set into what would be freed if all its members went away. What a site's unsampled blocks retain is
 * unknown, but their own size can be estimated: if that is more, the set becomes those blocks instead. */
hf_error *hf_node_set_become_retained(hf_node_set *set, const hf_heap *heap, hf_amount *amount_out) HF_MUST_USE;

typedef struct {
    hf_amount amount;
    size_t count;       /* of blocks, with buffers outside the heap */
    hf_u32_vector path; /* from the nearest of them, through the node that reaches it, back to a root */
} hf_reach;

/* The members of `to` that pointers lead to from `from`, or from any root if that is NULL. */
hf_error *hf_reach_compute(const hf_heap *heap, const hf_node_set *from, const hf_node_set *to,
                           hf_reach *reach) HF_MUST_USE;

#endif
