/* Trees over all the nodes of a heap graph, with the program at the top. */
#ifndef HF_ANALYSIS_HEAP_SPANNING_TREE_H
#define HF_ANALYSIS_HEAP_SPANNING_TREE_H

#include "analysis/heap/holders.h"

/* Both arrays are indexed by place. The program has place 0, and a parent comes before its children. */
typedef struct {
    hf_node_id *node;
    uint32_t *parent; /* a place */
} hf_spanning_tree;

/* Each node under its immediate dominator; see dominators.h. */
hf_error *hf_dominators_compute(const hf_heap_graph *graph, hf_spanning_tree *tree) HF_MUST_USE;

/* Each node at the end of a shortest path from the first root, in the holders' order, that reaches it. */
hf_error *hf_shortest_paths_compute(const hf_heap_graph *graph, const hf_holders *holders,
                                    hf_spanning_tree *tree) HF_MUST_USE;

/* Each node at the end of a shortest path from one of the `starts`, through nodes of its own owner. */
hf_error *hf_owned_paths_compute(const hf_heap_graph *graph, const uint32_t *owner_of_node, const hf_u32_vector *starts,
                                 hf_spanning_tree *tree) HF_MUST_USE;

/* The same paths, as each node's parent in a zeroed array. A start keeps its 0. */
hf_error *hf_owned_parents_find(const hf_heap_graph *graph, const uint32_t *owner_of_node, const hf_u32_vector *starts,
                                hf_node_id *parents) HF_MUST_USE;

static inline void hf_spanning_tree_deinit(hf_spanning_tree *tree)
{
    hf_free(tree->node);
    hf_free(tree->parent);
    *tree = (hf_spanning_tree){0};
}

/* NULL, or the rule that a dominator tree breaks. */
const char *hf_dominators_fault(const hf_heap_graph *graph, const hf_spanning_tree *tree);

/* The one breadth-first search over strong edges. Its tree, of `count` places so far, is also its queue. */
typedef struct {
    const hf_heap_graph *graph;
    hf_spanning_tree tree;
    uint32_t count;
    bool *found;            /* by node; the search does not enter these */
    const uint32_t *region; /* by node, or NULL; the search follows no edge between two regions */
} hf_search;

/* Has only the program's place, and room for each node once and for `spare_places`. */
hf_error *hf_search_init(hf_search *search, const hf_heap_graph *graph, size_t spare_places) HF_MUST_USE;
void hf_search_deinit(hf_search *search);

/* Gives a node a place under the program, without marking it as found. */
static inline void hf_search_start_at(hf_search *search, hf_node_id node)
{
    search->tree.node[search->count++] = node;
}

/* The same for a node that is not found yet, which it then is. */
static inline void hf_search_start_once(hf_search *search, hf_node_id node)
{
    if (!search->found[node])
        hf_search_start_at(search, node);
    search->found[node] = true;
}

/* Finds all that the nodes from `place` on lead to. */
void hf_search_spread(hf_search *search, uint32_t place);

/* By place, the weight of its node and of all that was found through it; or NULL. The caller frees it. */
uint64_t *hf_search_weigh(const hf_search *search);

#endif
