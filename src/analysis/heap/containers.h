/* The entries of OCaml's standard containers. The graph must have its fields. */
#ifndef HF_ANALYSIS_HEAP_CONTAINERS_H
#define HF_ANALYSIS_HEAP_CONTAINERS_H

#include "analysis/heap/heap.h"

/* A key or a value is 0 if there is none, or if it is a number or static data. A Set's elements are its values. */
typedef struct {
    hf_node_id cell;
    hf_node_id key;
    hf_node_id value;
} hf_entry;

typedef hf_error *hf_entry_visitor(void *context, hf_entry entry);

/* Whether a block of this form has entries: a Hashtbl, Map, Set, Queue or list, or a promise with its callbacks. */
bool hf_form_has_entries(hf_form form);

/* Visits them in the container's own order. A list ends where its cells are static data, or after one turn of a cycle.
 */
hf_error *hf_each_entry(const hf_heap *heap, hf_node_id container, hf_entry_visitor *visit, void *context) HF_MUST_USE;

/* The block in a field of a small one, or 0. */
hf_node_id hf_node_field(const hf_heap_graph *graph, hf_node_id node, uint32_t field);

#endif
