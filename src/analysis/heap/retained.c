/* One pass backwards sums the trees that hang from the skeleton, and one over the skeleton's own tree does the rest. */
#include "analysis/heap/retained.h"

#include "analysis/heap/amount.h"
#include "analysis/heap/dominators.h"

typedef struct {
    const hf_heap_graph *graph;
    hf_retained *retained;
    hf_dominance dominance;
    uint64_t *of_shape;
    uint64_t *in_skeleton; /* by rank */
} weigher;

static inline hf_error *set_weight(hf_retained *retained, hf_node_id node, uint64_t weight)
{
    if (weight < HF_LEAST_GREAT_WEIGHT) {
        retained->weights[node] = (uint32_t)weight;
        return NULL;
    }
    if (retained->great_weights.count == HF_LEAST_GREAT_WEIGHT)
        return hf_error_create(HF_ERROR_LIMIT, "over 2 billion of the snapshot's blocks each retain over 2 GB");
    retained->weights[node] = HF_LEAST_GREAT_WEIGHT + (uint32_t)retained->great_weights.count;
    return hf_vector_push(&retained->great_weights, weight);
}

static hf_error *weigh_trees(const weigher *state)
{
    const hf_heap_graph *graph = state->graph;
    const hf_node_bits *skeleton = &state->dominance.skeleton;
    for (hf_node_id node = graph->node_count; node-- > 0;) {
        uint64_t weight = state->of_shape[graph->shape[node]];
        bool is_in_skeleton = hf_node_bits_has(skeleton, node);
        for (uint32_t edge = graph->first_edge[node], end = graph->first_edge[node + 1]; edge < end; edge++) {
            hf_node_id child = graph->edges[edge];
            if (is_in_skeleton && hf_node_bits_has(skeleton, child))
                continue;
            state->retained->dominators[child] = node;
            weight += hf_retained_bytes(state->retained, child);
        }
        if (is_in_skeleton)
            state->in_skeleton[hf_node_bits_rank(skeleton, node)] = weight;
        else
            HF_TRY(set_weight(state->retained, node, weight));
    }
    return NULL;
}

static hf_error *weigh_skeleton(const weigher *state)
{
    const hf_node_bits *skeleton = &state->dominance.skeleton;
    const hf_spanning_tree *tree = &state->dominance.tree;
    for (uint32_t place = skeleton->count - 1; place > 0; place--) {
        hf_node_id node = tree->node[place];
        hf_node_id dominator = tree->node[tree->parent[place]];
        uint64_t weight = state->in_skeleton[hf_node_bits_rank(skeleton, node)];
        state->retained->dominators[node] = dominator;
        state->in_skeleton[hf_node_bits_rank(skeleton, dominator)] += weight;
        HF_TRY(set_weight(state->retained, node, weight));
    }
    return set_weight(state->retained, HF_PROGRAM_NODE, state->in_skeleton[0]);
}

static hf_error *weigh(weigher *state, hf_shelf *shelf)
{
    const hf_heap_graph *graph = state->graph;
    if (!hf_shelf_array_new(shelf, &state->retained->dominators, graph->node_count) ||
        !hf_shelf_array_new(shelf, &state->retained->weights, graph->node_count))
        return &hf_out_of_memory;
    HF_TRY(hf_dominance_compute(graph, &state->dominance));
    state->of_shape = hf_array_new(uint64_t, graph->shapes.count);
    state->in_skeleton = hf_array_new(uint64_t, state->dominance.skeleton.count);
    if (!state->of_shape || !state->in_skeleton)
        return &hf_out_of_memory;
    for (size_t shape = 0; shape < graph->shapes.count; shape++)
        state->of_shape[shape] = hf_amount_weight(hf_shape_amount(&graph->shapes.items[shape]));
    HF_TRY(weigh_trees(state));
    return weigh_skeleton(state);
}

hf_error *hf_retained_compute(const hf_heap_graph *graph, hf_shelf *shelf, hf_retained *retained)
{
    weigher state = {graph, retained};
    hf_error *error = weigh(&state, shelf);
    hf_dominance_deinit(&state.dominance);
    hf_free(state.of_shape);
    hf_free(state.in_skeleton);
    return error;
}

void hf_retained_deinit(hf_retained *retained)
{
    hf_free(retained->dominators);
    hf_free(retained->weights);
    hf_vector_deinit(&retained->great_weights);
    *retained = (hf_retained){0};
}
