/* Describing a large container takes time for each of its entries, so the index keeps the words. */
#ifndef HF_ANALYSIS_HEAP_KEPT_DESCRIPTION_H
#define HF_ANALYSIS_HEAP_KEPT_DESCRIPTION_H

#include "analysis/heap/heap.h"

/* As hf_describe_block, for a block that leads to about `weight` bytes. The words never draw on contents. */
bool hf_describe_block_once(const hf_heap *heap, hf_node_id node, uint64_t weight, hf_buffer *text);

#endif
