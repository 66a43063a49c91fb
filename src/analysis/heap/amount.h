/* How much memory some nodes of a heap graph take. */
#ifndef HF_ANALYSIS_HEAP_AMOUNT_H
#define HF_ANALYSIS_HEAP_AMOUNT_H

#include "model/heap_graph.h"

typedef struct {
    uint64_t bytes; /* of heap blocks, headers included */
    uint64_t blocks;
    uint64_t outside_bytes; /* of buffers outside the heap */
} hf_amount;

static inline hf_amount hf_shape_amount(const hf_shape *shape)
{
    if (shape->space == HF_SPACE_HEAP)
        return (hf_amount){.bytes = shape->bytes, .blocks = 1};
    return (hf_amount){.outside_bytes = shape->space == HF_SPACE_OUTSIDE ? shape->bytes : 0};
}

static inline hf_amount hf_node_amount(const hf_heap_graph *graph, hf_node_id node)
{
    return hf_shape_amount(hf_node_shape(graph, node));
}

static inline void hf_amount_add(hf_amount *sum, hf_amount amount)
{
    sum->bytes += amount.bytes;
    sum->blocks += amount.blocks;
    sum->outside_bytes += amount.outside_bytes;
}

static inline hf_amount hf_amount_times(hf_amount amount, uint64_t count)
{
    return (hf_amount){amount.bytes * count, amount.blocks * count, amount.outside_bytes * count};
}

static inline void hf_amount_subtract(hf_amount *sum, hf_amount amount)
{
    sum->bytes -= amount.bytes;
    sum->blocks -= amount.blocks;
    sum->outside_bytes -= amount.outside_bytes;
}

/* Inside and outside the heap together: what ranks one amount above another. */
static inline uint64_t hf_amount_weight(hf_amount amount)
{
    return amount.bytes + amount.outside_bytes;
}

static inline bool hf_amount_is_empty(hf_amount amount)
{
    return amount.blocks == 0 && hf_amount_weight(amount) == 0;
}

/* Less than this outside the heap, or than a hundredth of it, is only the usual channel buffers. */
static inline bool hf_has_notable_outside(hf_amount amount)
{
    return amount.outside_bytes >= 1000000 && amount.outside_bytes >= amount.bytes / 100;
}

static inline bool hf_is_mostly_outside(hf_amount amount)
{
    return hf_has_notable_outside(amount) && amount.outside_bytes > amount.bytes;
}

#endif
