/* A summary of an OCaml heap, in which the blocks that are reached in the same way are one context.
 *
 * A way is a block's root and the last few hops to it, along the path by which the walk found it. Such blocks almost
 * always have one type, so what is known of some can be said of all. A spine, such as a list's, takes no hop: its
 * first block is among the context's heads, and the rest are its tails. */
#ifndef HF_ANALYSIS_HEAP_CONTEXTS_H
#define HF_ANALYSIS_HEAP_CONTEXTS_H

#include "model/heap_graph.h"

enum {
    HF_CONTEXT_HOPS = 3,
    HF_WIDEST_RECORD = 64, /* the walker calls a wider block of tag 0 an array */
};

/* A kind is the first shape with its type and form, so that arrays and strings of all sizes are one. */
typedef struct {
    uint32_t kind;
    uint32_t field; /* of the block before; 0 in an array */
} hf_hop;

typedef struct {
    hf_hop hops[HF_CONTEXT_HOPS]; /* the last first */
    hf_node_id root;
    hf_form form; /* its own, or what it is to the container that holds it */
} hf_way;

typedef struct {
    hf_way way;
    uint32_t heads;
    uint32_t tails;
    uint64_t array_fields;  /* the sum of its arrays' lengths */
    uint32_t static_fields; /* of any of its blocks; all of them in an array */
} hf_context;

/* The heads or the tails of a context. */
typedef uint32_t hf_context_part;

static inline uint32_t hf_part_context(hf_context_part part)
{
    return part >> 1;
}

static inline bool hf_part_is_tails(hf_context_part part)
{
    return part & 1;
}

/* The pointers from one field of a part to one kind of block. */
typedef struct {
    hf_context_part from;
    hf_hop hop;
    uint32_t count;
    hf_context_part to; /* 0 unless the walk found a block by one of them */
} hf_context_link;

typedef struct {
    hf_vector(hf_context) list; /* context 0 has the strings and other blocks that hold no values */
    hf_vector(hf_context_link) links;
    hf_context_part *of_node;
} hf_contexts;

/* The graph must have its fields. */
hf_error *hf_contexts_compute(const hf_heap_graph *graph, hf_contexts *contexts) HF_MUST_USE;
void hf_contexts_deinit(hf_contexts *contexts);

/* Whether a block with this shape is a record, tuple or constructor with these figures. */
static inline bool hf_shape_is(const hf_heap_graph *graph, const hf_shape *shape, uint32_t tag, uint64_t words)
{
    return shape->form != HF_FORM_NONE && shape->tag == tag && hf_shape_words(graph, shape) == words;
}

#endif
