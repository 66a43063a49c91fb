/* Trees over all the nodes of a heap graph, with the program at the top. */
#ifndef HF_ANALYSIS_HEAP_SPANNING_TREE_H
#define HF_ANALYSIS_HEAP_SPANNING_TREE_H

#include "analysis/heap/holders.h"

/* Both arrays are indexed by place. The program has place 0, and a parent comes before its children. */
typedef struct {
    hf_node_id *node;
    uint32_t *parent; /* a place */
} hf_spanning_tree;

/* The next two fill in a zeroed tree, which the caller frees also after a failure. */

/* Each node under its immediate dominator: the nearest node that every path from the program to it passes. */
hf_error *hf_dominators_compute(const hf_heap_graph *graph, hf_spanning_tree *tree) HF_MUST_USE;

/* Each node at the end of a shortest path from the first root, in the holders' order, that reaches it. */
hf_error *hf_shortest_paths_compute(const hf_heap_graph *graph, const hf_holders *holders,
                                    hf_spanning_tree *tree) HF_MUST_USE;

static inline void hf_spanning_tree_deinit(hf_spanning_tree *tree)
{
    hf_free(tree->node);
    hf_free(tree->parent);
    *tree = (hf_spanning_tree){0};
}

#endif
