/* OCaml's weak arrays, and the tables that are made of them. */
#ifndef HF_ANALYSIS_HEAP_WEAK_TABLES_H
#define HF_ANALYSIS_HEAP_WEAK_TABLES_H

#include "analysis/heap/heap.h"

typedef enum {
    HF_WEAK_ARRAY,      /* a Weak.t, or an ephemeron's keys, that is in neither of these */
    HF_WEAK_SET,        /* of Weak.Make */
    HF_EPHEMERON_TABLE, /* whose slots are its bindings */
    HF_WEAK_KIND_COUNT,
} hf_weak_kind;

typedef struct {
    hf_weak_kind kind;
    hf_node_id node;
    hf_node_id array; /* of its buckets, or the node itself */
    uint64_t slots;
    uint64_t used;
    uint64_t empty_bytes; /* that the other slots take */
} hf_weak_table;

typedef hf_vector(hf_weak_table) hf_weak_table_list;

/* Lists those that have slots. The graph must have its waste and its fields. */
hf_error *hf_weak_tables_find(const hf_heap *heap, hf_weak_table_list *tables) HF_MUST_USE;

/* False if the heap may have weak arrays whose slots its recorder did not count. */
bool hf_weak_tables_are_known(const hf_heap_graph *graph);

#endif
