/* The nodes that a pattern matches: roots by their name, and blocks by their type, closure or allocation site. */
#ifndef HF_ANALYSIS_HEAP_NODE_SET_H
#define HF_ANALYSIS_HEAP_NODE_SET_H

#include "analysis/heap/heap.h"

typedef struct {
    bool *nodes;
    size_t count;
    hf_sample_sum by_site; /* the samples of those that match by their site alone */
    bool is_known;         /* some name in the whole file matches, so the pattern is no misspelling */
    bool is_complete;      /* otherwise it names a function, and blocks without a sample may be from there */
} hf_node_set;

/* Fills in a zeroed set, which the caller frees also after a failure. */
hf_error *hf_node_set_match(hf_heap *heap, const char *pattern, hf_node_set *set) HF_MUST_USE;
void hf_node_set_deinit(hf_node_set *set);

/* Adds what the set's roots point to. */
void hf_node_set_add_values(const hf_heap_graph *graph, hf_node_set *set);

#endif
