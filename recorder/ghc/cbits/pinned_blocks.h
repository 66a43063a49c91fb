/* The blocks that small pinned objects share. The collector cannot move those, so one that lives keeps its whole block.
 *
 * A block is a node outside the heap, with an edge from each of its live objects. Its bytes are what they leave. */
#ifndef HF_RECORDER_GHC_PINNED_BLOCKS_H
#define HF_RECORDER_GHC_PINNED_BLOCKS_H

#include "recording/snapshot_writer.h"
#include "rts.h"

typedef struct {
    uint32_t node; /* 0 until the walk has given it one */
    uint32_t used_bytes;
} hf_pinned_block;

/* A zeroed one is empty. */
typedef struct {
    hf_map places; /* in `all`, from 1, by the block's descriptor */
    hf_vector(hf_pinned_block) all;
    uint32_t first_shape; /* that each has until the walk ends */
} hf_pinned_blocks;

void hf_pinned_blocks_deinit(hf_pinned_blocks *blocks);

/* Counts a live object. The block is NULL if the object shares none, and lasts until the next call. */
hf_error *hf_pinned_blocks_use(hf_pinned_blocks *blocks, const StgClosure *object, uint64_t bytes,
                               hf_pinned_block **block_out) HF_MUST_USE;

void hf_pinned_blocks_begin_node(hf_pinned_blocks *blocks, hf_snapshot_writer *writer);

/* Gives the nodes their sizes, and returns the sum of those. */
uint64_t hf_pinned_blocks_finish(const hf_pinned_blocks *blocks, hf_snapshot_writer *writer);

#endif
