/* The values in a heap graph's blocks: its pointers always, and the rest if it was recorded with contents. */
#ifndef HF_MODEL_VALUES_H
#define HF_MODEL_VALUES_H

#include "model/heap_graph.h"

typedef enum {
    HF_VALUE_UNKNOWN,   /* no block of the heap, and nothing more was kept */
    HF_VALUE_IMMEDIATE, /* an integer, a character or a constant constructor; for GHC, a word that is no pointer */
    HF_VALUE_NODE,
    HF_VALUE_STATIC, /* a constant of the executable, such as a string literal, which has no node */
} hf_value_kind;

typedef struct {
    hf_value_kind kind;
    int64_t number; /* the immediate, the node, or the constant's number in the graph */
} hf_value;

/* What is known of a node or a constant, besides its fields. */
typedef struct {
    uint32_t tag;
    uint64_t words; /* without the header */

    /* For a string, a float, an array of floats or a boxed integer, if its contents were kept. */
    bool has_data;
    uint64_t data_length; /* in bytes, of the whole */
    hf_slice data;        /* its start; numbers are little-endian */
    hf_string_id custom;  /* the type of a custom block, such as "int64"; a constant of GHC's constructor; or 0 */
} hf_preview;

static inline hf_value hf_value_of_node(hf_node_id node)
{
    return (hf_value){node != 0 ? HF_VALUE_NODE : HF_VALUE_UNKNOWN, node};
}

/* The block in one of a node's fields, or 0, as for node 0. A node's edges are in the order of their fields. */
static inline hf_node_id hf_node_field(const hf_heap_graph *graph, hf_node_id node, uint64_t field)
{
    uint32_t low = graph->first_edge[node];
    uint32_t end = node != 0 ? graph->first_edge[node + 1] : low;
    for (uint32_t high = end; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (graph->edge_field[middle] < field)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && graph->edge_field[low] == field ? graph->edges[low] : 0;
}

/* `block` is a node or a constant. The graph must have its fields. */
hf_preview hf_value_preview(const hf_heap_graph *graph, hf_value block);

/* Unknown if `block` is neither, or has no such field. */
hf_value hf_value_field(const hf_heap_graph *graph, hf_value block, uint64_t field);

#endif
