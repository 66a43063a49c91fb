/* What a block is, in the user's words. */
#ifndef HF_ANALYSIS_HEAP_DESCRIBE_H
#define HF_ANALYSIS_HEAP_DESCRIBE_H

#include "analysis/heap/heap.h"
#include "base/buffer.h"

/* Appends words such as "Hashtbl of 90,000 Login.session", "ref to list of 310 Buffer" or "value made in Env.add, with
 * Map of 40 string", and returns whether any of them is inferred. Without HF_GRAPH_FIELDS they are just the type. It
 * takes time for each entry of the containers that it meets. A failure sticks in `text`. */
bool hf_describe_block(const hf_heap *heap, hf_node_id node, hf_buffer *text);

#endif
