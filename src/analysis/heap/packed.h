/* How each of a heap's results goes on a shelf and comes back. Whoever adds a member to one of them adds it here. */
#ifndef HF_ANALYSIS_HEAP_PACKED_H
#define HF_ANALYSIS_HEAP_PACKED_H

#include "analysis/heap/folded_tree.h"
#include "analysis/heap/owners.h"
#include "analysis/heap/packer.h"

/* The names and locations that loading a graph has asked for, as keys. */
typedef struct {
    hf_map names;
    hf_map locations;
} hf_used_code;

/* Reading gives the packer's code all that was `used`, as loading would. Contents are never packed. */
void hf_pack_graph(hf_packer *packer, hf_heap_graph *graph, const hf_used_code *used, bool wants_fields);

void hf_pack_holders(hf_packer *packer, hf_holders *holders, const hf_heap_graph *graph);
void hf_pack_owners(hf_packer *packer, hf_owners *owners, const hf_heap_graph *graph);
void hf_pack_folded_tree(hf_packer *packer, hf_folded_tree *tree, const hf_heap_graph *graph);

#endif
