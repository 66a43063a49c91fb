#include "model/values.h"

hf_preview hf_value_preview(const hf_heap_graph *graph, hf_value block)
{
    if (block.kind != HF_VALUE_NODE)
        return (hf_preview){0};
    const hf_shape *shape = hf_node_shape(graph, (hf_node_id)block.number);
    return (hf_preview){.tag = shape->tag, .words = hf_shape_words(graph, shape)};
}

/* A node's edges are in the order of their fields. */
static hf_node_id target_of_field(const hf_heap_graph *graph, hf_node_id node, uint64_t field)
{
    uint32_t low = graph->first_edge[node];
    uint32_t end = graph->first_edge[node + 1];
    for (uint32_t high = end; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (graph->edge_field[middle] < field)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && graph->edge_field[low] == field ? graph->edges[low] : 0;
}

hf_value hf_value_field(const hf_heap_graph *graph, hf_value block, uint64_t field)
{
    return hf_value_of_node(block.kind == HF_VALUE_NODE ? target_of_field(graph, (hf_node_id)block.number, field) : 0);
}
