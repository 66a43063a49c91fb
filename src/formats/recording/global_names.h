/* Gives the globals of a loaded snapshot their names. */
#ifndef HF_FORMATS_RECORDING_GLOBAL_NAMES_H
#define HF_FORMATS_RECORDING_GLOBAL_NAMES_H

#include "base/buffer.h"
#include "base/map.h"
#include "model/heap_graph.h"

/* Zeroed, but for the first two. */
typedef struct {
    hf_code *code;
    hf_heap_graph *graph;
    hf_map unit_values;   /* a unit's name and a block that one of its slots holds */
    hf_map module_blocks; /* block -> its unit's name */
    hf_node_id last_module_block;
    hf_buffer text;
} hf_global_namer;

void hf_global_namer_deinit(hf_global_namer *namer);

/* `member` is the name within the unit; if it is empty the root keeps its slot. A submodule's block repeats the slots
 * of its members. */
hf_error *hf_global_namer_name(hf_global_namer *namer, size_t index, hf_slice member, bool is_submodule) HF_MUST_USE;

/* Drops those repeats, with which no member would ever be the sole holder. */
void hf_global_namer_finish(const hf_global_namer *namer);

/* Names each global that has no name yet by its location, which lib/ocaml/definitions.h describes. */
hf_error *hf_name_globals_by_location(hf_code *code, hf_heap_graph *graph) HF_MUST_USE;

#endif
