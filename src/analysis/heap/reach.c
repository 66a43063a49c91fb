/* Breadth-first searches over strong edges. */
#include "analysis/heap/reach.h"

#define NOT_REACHED UINT32_MAX

typedef struct {
    const hf_heap_graph *graph;
    const bool *starts;  /* by node; NULL for the program alone */
    const bool *avoided; /* by node; may be NULL */
    hf_node_id *parent;  /* by node. A start has one only if an edge leads to it */
    hf_u32_vector queue;
} search;

static bool is_start(const search *state, hf_node_id node)
{
    return state->starts ? state->starts[node] : node == HF_PROGRAM_NODE;
}

static hf_error *run_search(search *state)
{
    const hf_heap_graph *graph = state->graph;
    state->parent = hf_array_new(hf_node_id, graph->node_count);
    if (!state->parent)
        return &hf_out_of_memory;
    for (hf_node_id node = 0; node < graph->node_count; node++) {
        state->parent[node] = NOT_REACHED;
        if (is_start(state, node))
            HF_TRY(hf_vector_push(&state->queue, node));
    }

    for (size_t place = 0; place < state->queue.count; place++) {
        hf_node_id node = state->queue.items[place];
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            hf_node_id child = graph->edges[edge];
            if (state->parent[child] != NOT_REACHED || (state->avoided && state->avoided[child]))
                continue;
            state->parent[child] = node;
            if (!is_start(state, child))
                HF_TRY(hf_vector_push(&state->queue, child));
        }
    }
    return NULL;
}

static void search_deinit(search *state)
{
    hf_free(state->parent);
    hf_vector_deinit(&state->queue);
}

hf_error *hf_node_set_retained(const hf_heap *heap, const hf_node_set *set, hf_amount *amount_out)
{
    search state = {.graph = &heap->graph, .avoided = set->nodes};
    hf_error *error = run_search(&state);
    *amount_out = heap->total;
    for (size_t place = 0; place < state.queue.count; place++)
        hf_amount_subtract(amount_out, hf_shape_amount(hf_node_shape(&heap->graph, state.queue.items[place])));
    search_deinit(&state);
    return error;
}

/* Appends `node` and the nodes before it, but for the start, which it gives. */
static hf_error *trace_back(const search *state, hf_node_id node, hf_u32_vector *nodes, hf_node_id *start_out)
{
    do {
        HF_TRY(hf_vector_push(nodes, node));
        node = state->parent[node];
    } while (node != NOT_REACHED && !is_start(state, node));
    *start_out = node;
    return NULL;
}

static hf_string_id label_between(const hf_heap_graph *graph, hf_node_id parent, hf_node_id child)
{
    for (uint32_t edge = graph->first_edge[parent]; graph->edge_field && edge < graph->first_edge[parent + 1]; edge++) {
        if (graph->edges[edge] == child)
            return hf_node_label(graph, parent, graph->edge_field[edge]);
    }
    return 0;
}

/* `nodes` go from the block back to its root. */
static hf_error *fold_path(const hf_heap *heap, const hf_u32_vector *nodes, hf_reach *reach)
{
    const hf_heap_graph *graph = &heap->graph;
    reach->holder = heap->holders.of_node[nodes->items[nodes->count - 1]];
    for (size_t index = nodes->count - 1; index > 0; index--) {
        hf_node_id parent = nodes->items[index];
        hf_node_id node = nodes->items[index - 1];
        if (reach->steps.count == 0 || hf_node_shape(graph, parent)->type != hf_node_shape(graph, node)->type)
            HF_TRY(hf_vector_push(&reach->steps, (hf_reach_step){.label = label_between(graph, parent, node)}));
        hf_reach_step *step = &reach->steps.items[reach->steps.count - 1];
        step->node = node;
        step->count++;
    }
    return NULL;
}

static hf_error *find_path(const hf_heap *heap, const search *from_set, hf_node_id target, hf_reach *reach)
{
    hf_u32_vector nodes = {0};
    search from_roots = {.graph = &heap->graph};
    hf_node_id start = HF_PROGRAM_NODE;
    hf_error *error = trace_back(from_set, target, &nodes, &start);
    if (!error && start != HF_PROGRAM_NODE)
        error = run_search(&from_roots);
    if (!error && start != HF_PROGRAM_NODE)
        error = trace_back(&from_roots, start, &nodes, &start);
    if (!error)
        error = fold_path(heap, &nodes, reach);
    search_deinit(&from_roots);
    hf_vector_deinit(&nodes);
    return error;
}

hf_error *hf_reach_compute(const hf_heap *heap, const hf_node_set *from, const hf_node_set *to, hf_reach *reach)
{
    search state = {.graph = &heap->graph, .starts = from ? from->nodes : NULL};
    hf_error *error = run_search(&state);
    hf_node_id nearest = HF_PROGRAM_NODE;
    for (size_t place = 0; !error && place < state.queue.count; place++) {
        hf_node_id node = state.queue.items[place];
        hf_amount amount = hf_shape_amount(hf_node_shape(&heap->graph, node));
        if (!to->nodes[node] || state.parent[node] == NOT_REACHED || hf_amount_is_empty(amount))
            continue;
        nearest = nearest == HF_PROGRAM_NODE ? node : nearest;
        hf_amount_add(&reach->amount, amount);
        reach->count++;
    }
    if (nearest != HF_PROGRAM_NODE)
        error = find_path(heap, &state, nearest, reach);
    search_deinit(&state);
    return error;
}
