#include "analysis/heap/shadowed.h"

#include "analysis/heap/sites.h"

enum {
    NEXT_BINDING = 2 /* its field */
};

typedef enum {
    UNSEEN,
    KEPT,
    FREED,
} fate;

typedef struct {
    const hf_heap_graph *graph;
    hf_waste_list *all;
    uint8_t *fates;
    hf_u32_vector pending;
} marker;

static bool is_shadowed(const hf_heap_graph *graph, hf_node_id node)
{
    return hf_node_shape(graph, node)->form == HF_FORM_SHADOWED_BINDING;
}

/* Gives that fate to the unseen blocks that `start` reaches, and adds up their bytes. What is kept is reached as if
 * each shadowed binding held only the next one. */
static hf_error *mark(marker *state, hf_node_id start, fate given, uint64_t *bytes)
{
    const hf_heap_graph *graph = state->graph;
    HF_TRY(hf_vector_push(&state->pending, start));
    while (state->pending.count > 0) {
        hf_node_id node = state->pending.items[--state->pending.count];
        *bytes += hf_node_shape(graph, node)->space == HF_SPACE_HEAP ? hf_node_shape(graph, node)->bytes : 0;
        if (given == FREED && node != start && hf_sample_of_node(graph, node))
            HF_TRY(hf_vector_push(&state->all->sampled, (hf_edge){start, node}));
        bool holds_only_next = given == KEPT && is_shadowed(graph, node);
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            hf_node_id target = graph->edges[edge];
            if (state->fates[target] != UNSEEN || (holds_only_next && graph->edge_field[edge] != NEXT_BINDING))
                continue;
            state->fates[target] = given;
            if (given == KEPT || !is_shadowed(graph, target))
                HF_TRY(hf_vector_push(&state->pending, target));
        }
    }
    return NULL;
}

static hf_error *add_shadowed(marker *state)
{
    const hf_heap_graph *graph = state->graph;
    state->fates = hf_array_new(uint8_t, graph->node_count);
    if (!state->fates)
        return &hf_out_of_memory;
    HF_TRY(mark(state, HF_PROGRAM_NODE, KEPT, &(uint64_t){0}));
    for (hf_node_id node = 1; node < graph->node_count; node++) {
        if (!is_shadowed(graph, node))
            continue;
        hf_waste waste = {node, HF_WASTE_SHADOWED_BINDING};
        HF_TRY(mark(state, node, FREED, &waste.bytes));
        HF_TRY(hf_vector_push(&state->all->found, waste));
    }
    return NULL;
}

hf_error *hf_waste_with_shadowed(const hf_heap_graph *graph, hf_waste_list *all)
{
    bool has_any = false;
    for (size_t index = 0; index < graph->shapes.count; index++)
        has_any |= graph->shapes.items[index].form == HF_FORM_SHADOWED_BINDING;

    marker state = {graph, all};
    hf_error *error = has_any ? add_shadowed(&state) : NULL;
    for (size_t index = 0; !error && index < graph->waste.count; index++) {
        if (!has_any || state.fates[graph->waste.items[index].node] != FREED)
            error = hf_vector_push(&all->found, graph->waste.items[index]);
    }
    hf_free(state.fates);
    hf_vector_deinit(&state.pending);
    return error;
}

void hf_waste_list_deinit(hf_waste_list *all)
{
    hf_vector_deinit(&all->found);
    hf_vector_deinit(&all->sampled);
}
