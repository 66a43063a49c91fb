/* One breadth-first search for each root holder in turn. The tree's own array of nodes is the queue. */
#include "analysis/heap/spanning_tree.h"

typedef struct {
    const hf_heap_graph *graph;
    hf_spanning_tree *tree;
    bool *found; /* by node */
    uint32_t count;
} search;

static void add_node(search *state, hf_node_id node, uint32_t parent)
{
    state->found[node] = true;
    state->tree->node[state->count] = node;
    state->tree->parent[state->count] = parent;
    state->count++;
}

static void search_from(search *state, const hf_holders *holders, hf_holder_id holder)
{
    const hf_heap_graph *graph = state->graph;
    uint32_t place = state->count;
    for (hf_node_id root = holders->list.items[holder].first_root; root != 0; root = holders->next_root[root])
        add_node(state, root, 0);

    for (; place < state->count; place++) {
        hf_node_id node = state->tree->node[place];
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            if (!state->found[graph->edges[edge]])
                add_node(state, graph->edges[edge], place);
        }
    }
}

hf_error *hf_shortest_paths_compute(const hf_heap_graph *graph, const hf_holders *holders, hf_spanning_tree *tree)
{
    tree->node = hf_array_new(hf_node_id, graph->node_count);
    tree->parent = hf_array_new(uint32_t, graph->node_count);
    if (!tree->node || !tree->parent)
        return &hf_out_of_memory;
    search state = {graph, tree, hf_array_new(bool, graph->node_count), 1};
    if (!state.found)
        return &hf_out_of_memory;

    for (hf_holder_id holder = 1; holder < holders->first_shared; holder++)
        search_from(&state, holders, holder);
    hf_free(state.found);
    return NULL;
}
