/* The queue of a breadth-first search. Snapshots number their nodes in that order, so it holds ranges of them, and
 * for a tree just a few. A zeroed one is empty. */
#ifndef HF_MODEL_NODE_QUEUE_H
#define HF_MODEL_NODE_QUEUE_H

#include "model/heap_graph.h"

typedef struct {
    hf_node_id first;
    hf_node_id end;
} hf_node_range;

typedef struct {
    hf_vector(hf_node_range) ranges;
    size_t taken;
    hf_node_range last; /* comes after the others, and may be empty */
} hf_node_queue;

static inline void hf_node_queue_deinit(hf_node_queue *queue)
{
    hf_vector_deinit(&queue->ranges);
}

static inline hf_error *hf_node_queue_add(hf_node_queue *queue, hf_node_id node)
{
    if (node != queue->last.end) {
        if (queue->last.first < queue->last.end)
            HF_TRY(hf_vector_push(&queue->ranges, queue->last));
        queue->last.first = node;
    }
    queue->last.end = node + 1;
    return NULL;
}

/* Takes the first nodes out. False if there are none. */
static inline bool hf_node_queue_take(hf_node_queue *queue, hf_node_range *range_out)
{
    if (queue->taken == queue->ranges.count) {
        *range_out = queue->last;
        queue->last.first = queue->last.end;
        return range_out->first < range_out->end;
    }
    *range_out = queue->ranges.items[queue->taken++];
    if (queue->taken > queue->ranges.count / 2) {
        queue->ranges.count -= queue->taken;
        memmove(queue->ranges.items, queue->ranges.items + queue->taken, queue->ranges.count * sizeof *range_out);
        queue->taken = 0;
    }
    return true;
}

#endif
