/* The edges of a range of nodes, some hundreds at a time, each with its source.
 *
 * A loop over each node's few edges ends where the processor does not expect it to, which costs more than most of what
 * is done for an edge. A loop over a batch does not. */
#ifndef HF_MODEL_EDGE_BATCH_H
#define HF_MODEL_EDGE_BATCH_H

#include "model/node_queue.h"

enum {
    HF_BATCH_EDGES = 512
};

typedef struct {
    uint32_t first_edge;
    uint32_t count;
    hf_node_id sources[HF_BATCH_EDGES];
    hf_node_range rest; /* the nodes whose edges have not begun */
} hf_edge_batch;

/* The batch is empty until the first hf_edge_batch_next. */
static inline void hf_edge_batch_start(hf_edge_batch *batch, const hf_heap_graph *graph, hf_node_range nodes)
{
    batch->first_edge = graph->first_edge[nodes.first];
    batch->count = 0;
    batch->rest = nodes;
}

/* False after the last edge. */
static inline bool hf_edge_batch_next(hf_edge_batch *batch, const hf_heap_graph *graph)
{
    const uint32_t *first_edge = graph->first_edge;
    uint32_t first = batch->first_edge + batch->count;
    uint32_t count = HF_MIN(first_edge[batch->rest.end] - first, (uint32_t)HF_BATCH_EDGES);
    if (count == 0)
        return false;

    /* Of the nodes whose edges begin at one place, all but the last have none. */
    hf_node_id node = batch->rest.first;
    hf_node_id source = node > 0 ? node - 1 : 0;
    memset(batch->sources, 0, count * sizeof *batch->sources);
    for (; first_edge[node] - first < count; node++)
        batch->sources[first_edge[node] - first] = node;
    for (uint32_t index = 0; index < count; index++)
        batch->sources[index] = source = HF_MAX(source, batch->sources[index]);
    batch->first_edge = first;
    batch->count = count;
    batch->rest.first = node;
    return true;
}

#endif
