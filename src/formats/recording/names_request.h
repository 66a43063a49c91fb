/* What to ask holdfast-types about a snapshot, as lines that docs/file-format.md describes. The line that asks about a
 * place in the code is also the key of its answer in the table. */
#ifndef HF_FORMATS_RECORDING_NAMES_REQUEST_H
#define HF_FORMATS_RECORDING_NAMES_REQUEST_H

#include "base/buffer.h"
#include "model/heap_graph.h"

/* Asks about every global and every site. */
#define HF_REQUEST_ALL "all"

/* Asks about the globals and types of every unit that is not the compiler's. */
#define HF_REQUEST_OWN "own"

/* Where the stack of a root or of a suspended fiber stands; or 0 if the node is no frame. */
hf_location_id hf_frame_location(const hf_heap_graph *graph, hf_node_id node);

bool hf_is_closure_shape(const hf_shape *shape);

/* The innermost frame of one of the graph's stacks, counted from 1; or a zeroed one. */
hf_frame hf_site_of_stack(const hf_code *code, const hf_heap_graph *graph, hf_string_id stack);

/* Each appends a line, without its end. */
void hf_append_closure_key(hf_buffer *key, const hf_code *code, const hf_shape *closure);
void hf_append_frame_key(hf_buffer *key, const hf_code *code, hf_frame frame);

/* Adds the lines for the graph's globals, closures and frames, and for its samples if it has them. */
hf_error *hf_names_request_add(hf_strings *lines, const hf_code *code, const hf_heap_graph *graph) HF_MUST_USE;

#endif
