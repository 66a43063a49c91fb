/* Names the OCaml blocks that have no type from build files: by their part in a standard container, or else by where
 * they were made. */
#ifndef HF_ANALYSIS_HEAP_INFERENCE_H
#define HF_ANALYSIS_HEAP_INFERENCE_H

#include "analysis/heap/heap.h"

/* Between a block's tag and size and its place, in a type's name. */
#define HF_MADE_IN ", made in "

/* Gives the blocks new shapes, unless the snapshot's walker recorded no forms. The graph must have its fields and its
 * samples. */
hf_error *hf_heap_infer_types(hf_heap *heap) HF_MUST_USE;

/* Whether nothing but its tag and size is known. */
bool hf_shape_is_nameless(const hf_heap_graph *graph, const hf_shape *shape);

/* Such as "Hashtbl binding". NULL for a plain block. */
const char *hf_form_name(hf_form form);

#endif
