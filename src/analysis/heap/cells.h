/* The nearest mutable cell that dominates each node: the rows of `heap --by ref`.
 *
 * Cells of one kind, made at one site and kept by one holder, are one set. A cell counts for its own set. The value of
 * a stable pointer stands in for that pointer, which is not a node. */
#ifndef HF_ANALYSIS_HEAP_CELLS_H
#define HF_ANALYSIS_HEAP_CELLS_H

#include "analysis/heap/heap.h"

#define HF_NAME_NO_CELL "<in no cell>"

typedef struct {
    const char *kind;          /* NULL for a holder's nodes that are in no cell */
    const hf_heap_site *maker; /* NULL if the cells were not sampled */
    bool is_stable_pointer;
    hf_holder_id holder;
    uint64_t count;
} hf_cell_set;

typedef struct {
    hf_vector(hf_cell_set) sets;
    uint32_t *of_node;
    hf_heap_sites makers;
} hf_cells;

/* Whether the snapshot marks any cell, or has a stable pointer. */
bool hf_heap_has_cells(const hf_heap *heap);

/* `kinds` are those that count, between commas, or NULL for all. `depth` is as for sites. */
hf_error *hf_cells_compute(hf_heap *heap, const char *kinds, unsigned depth, hf_cells *cells) HF_MUST_USE;
void hf_cells_deinit(hf_cells *cells);

/* "IORef made by mkRef < leak", with the maker's position unless the name must survive a rebuild. */
void hf_cell_set_append_name(const hf_cell_set *set, bool with_position, hf_buffer *text);

#endif
