/* The entries of OCaml's and Haskell's standard containers. The graph must have its fields. */
#ifndef HF_ANALYSIS_HEAP_CONTAINERS_H
#define HF_ANALYSIS_HEAP_CONTAINERS_H

#include "analysis/heap/heap.h"
#include "model/values.h"

enum {
    HF_NO_FIELD = 255
};

/* The fields of a container's cells. A Set's elements are its values. */
typedef struct {
    uint8_t key;
    uint8_t value;
    uint8_t before; /* these two lead to further cells */
    uint8_t after;
} hf_cell_fields;

/* A key or a value is 0 if there is none, or if it is a number or static data. */
typedef struct {
    hf_node_id cell;
    hf_node_id key;
    hf_node_id value;
    hf_cell_fields fields;
} hf_entry;

typedef hf_error *hf_entry_visitor(void *context, hf_entry entry);

static inline bool hf_heap_is_haskell(const hf_heap *heap)
{
    return heap->graph.frames_are_bindings;
}

/* Whether a block of this form has entries: a Hashtbl, Map, Set, Queue or list, or a promise with its callbacks. */
bool hf_form_has_entries(hf_form form);

/* The node's own form, or for Haskell's list, Map, IntMap and Set that of OCaml's like. */
hf_form hf_container_form(const hf_heap *heap, hf_node_id node);

/* Those of any such container but a promise. */
hf_cell_fields hf_container_fields(const hf_heap *heap, hf_node_id container);

/* Visits them in the container's own order, and ends after `most` cells. A list ends where its cells are static data or
 * not yet evaluated, or after one turn of a cycle. */
hf_error *hf_each_entry(const hf_heap *heap, hf_node_id container, uint32_t most, hf_entry_visitor *visit,
                        void *context) HF_MUST_USE;

#endif
