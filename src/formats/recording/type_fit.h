/* Whether a block, and what it leads to, can have a type.
 *
 * A snapshot has no integers and no static data, so a field without a pointer says nothing. A type is therefore only
 * ever ruled out, and the evidence for it is how many different kinds of block failed to do so. */
#ifndef HF_FORMATS_RECORDING_TYPE_FIT_H
#define HF_FORMATS_RECORDING_TYPE_FIT_H

#include "model/heap_graph.h"
#include "model/names_table.h"

/* A snapshot, and the types that its blocks have so far. */
typedef struct {
    const hf_names_table *table;
    hf_code *code;
    hf_heap_graph *graph; /* with its fields */
} hf_typing;

static inline hf_type_number hf_type_of_node(const hf_typing *typing, hf_node_id node)
{
    return hf_node_shape(typing->graph, node)->declared;
}

/* 0 unless the root holds exactly one block. */
hf_node_id hf_block_of_root(const hf_heap_graph *graph, size_t root);

/* What the node's first field points to, or 0. */
hf_node_id hf_first_field(const hf_heap_graph *graph, hf_node_id node);

/* The case that has the block's tag and size, or NULL. Leaves in `*type` the type that the case belongs to, which is 0
 * if that is unknown. */
const hf_type_case *hf_type_case_of(const hf_typing *typing, hf_node_id node, hf_type_number *type);

/* The type of the field that holds one of the node's edges, or 0. */
hf_type_number hf_type_of_edge(const hf_typing *typing, const hf_type_case *found, uint32_t edge);

/* False if the block's tag or size rules the type out. */
bool hf_type_admits(const hf_typing *typing, hf_node_id node, hf_type_number type);

typedef enum {
    HF_FIT_NONE,
    HF_FIT_WEAK, /* a value of an unknown type might well look the same */
    HF_FIT_STRONG,
} hf_fit;

enum {
    HF_FIT_USUAL_BLOCKS = 128,
    HF_FIT_MAX_BLOCKS = 2048,
};

/* Looks at the nearest `block_limit` blocks. Where `*type` is one of several, leaves there the one that alone fits, or
 * else the type that serves for them all, which may be 0. */
hf_fit hf_type_fit(const hf_typing *typing, hf_node_id node, hf_type_number *type, size_t block_limit);

#endif
