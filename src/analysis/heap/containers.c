#include "analysis/heap/containers.h"

#include "analysis/heap/contexts.h"

enum {
    NO_FIELD = 255
};

/* The fields of a container's cells. */
typedef struct {
    uint8_t words;
    uint8_t key;
    uint8_t value;
    uint8_t before;
    uint8_t after;
} cell_layout;

static const cell_layout list_cell = {2, NO_FIELD, 0, NO_FIELD, 1};
static const cell_layout binding = {3, 0, 1, NO_FIELD, 2};
static const cell_layout map_node = {5, 1, 2, 0, 3};
static const cell_layout set_node = {4, NO_FIELD, 1, 0, 2};

typedef struct {
    const hf_heap_graph *graph;
    hf_entry_visitor *visit;
    void *context;
    hf_u32_vector pending;
    uint32_t budget; /* of cells; only a damaged graph can have more in a tree than it has nodes */
} walk;

hf_node_id hf_node_field(const hf_heap_graph *graph, hf_node_id node, uint32_t field)
{
    for (uint32_t edge = graph->first_edge[node]; node != 0 && edge < graph->first_edge[node + 1]; edge++) {
        if (graph->edge_field[edge] >= field)
            return graph->edge_field[edge] == field ? graph->edges[edge] : 0;
    }
    return 0;
}

bool hf_form_has_entries(hf_form form)
{
    return form == HF_FORM_HASHTBL || form == HF_FORM_MAP || form == HF_FORM_SET || form == HF_FORM_QUEUE ||
           form == HF_FORM_LIST || form == HF_FORM_PROMISE;
}

static bool take_cell(walk *state, hf_node_id node, uint32_t words)
{
    if (state->budget == 0 || !hf_shape_is(state->graph, hf_node_shape(state->graph, node), 0, words))
        return false;
    state->budget--;
    return true;
}

static hf_error *visit_cell(walk *state, hf_node_id cell, cell_layout layout)
{
    hf_entry entry = {cell, hf_node_field(state->graph, cell, layout.key),
                      hf_node_field(state->graph, cell, layout.value)};
    return state->visit(state->context, entry);
}

/* The number of different cells in a chain, by Brent's method. */
static uint32_t chain_length(const hf_heap_graph *graph, hf_node_id first, cell_layout layout)
{
    hf_node_id landmark = 0;
    uint32_t since_landmark = 0;
    uint32_t count = 0;
    hf_node_id cell = first;
    for (; cell != landmark && hf_shape_is(graph, hf_node_shape(graph, cell), 0, layout.words); count++) {
        since_landmark = (count & (count - 1)) == 0 ? 1 : since_landmark + 1;
        landmark = since_landmark == 1 ? cell : landmark;
        cell = hf_node_field(graph, cell, layout.after);
    }
    if (cell == 0 || cell != landmark)
        return count;

    hf_node_id ahead = first;
    for (count = 0; count < since_landmark; count++)
        ahead = hf_node_field(graph, ahead, layout.after);
    for (cell = first; cell != ahead; count++) {
        cell = hf_node_field(graph, cell, layout.after);
        ahead = hf_node_field(graph, ahead, layout.after);
    }
    return count;
}

static hf_error *visit_tree(walk *state, hf_node_id cell, cell_layout layout)
{
    while (true) {
        for (; take_cell(state, cell, layout.words); cell = hf_node_field(state->graph, cell, layout.before))
            HF_TRY(hf_vector_push(&state->pending, cell));
        if (state->pending.count == 0)
            return NULL;
        cell = state->pending.items[--state->pending.count];
        HF_TRY(visit_cell(state, cell, layout));
        cell = hf_node_field(state->graph, cell, layout.after);
    }
}

static hf_error *visit_table(walk *state, hf_node_id table)
{
    const hf_heap_graph *graph = state->graph;
    hf_node_id buckets = hf_node_field(graph, table, 1);
    for (uint32_t edge = graph->first_edge[buckets]; buckets != 0 && edge < graph->first_edge[buckets + 1]; edge++)
        HF_TRY(visit_tree(state, graph->edges[edge], binding));
    return NULL;
}

/* The list joins two lists, or holds a callback, or holds a reference to an option of one. */
static hf_error *visit_callbacks(walk *state, hf_node_id promise)
{
    const hf_heap_graph *graph = state->graph;
    hf_node_id record = hf_node_field(graph, hf_node_field(graph, promise, 0), 0);
    HF_TRY(hf_vector_push(&state->pending, hf_node_field(graph, record, 0)));
    while (state->pending.count > 0) {
        hf_node_id list = state->pending.items[--state->pending.count];
        hf_node_id first = hf_node_field(graph, list, 0);
        if (take_cell(state, list, 2)) {
            HF_TRY(hf_vector_push(&state->pending, hf_node_field(graph, list, 1)));
            HF_TRY(hf_vector_push(&state->pending, first));
        } else if (hf_shape_is(graph, hf_node_shape(graph, list), 1, 1)) {
            HF_TRY(state->visit(state->context, (hf_entry){list, 0, first}));
        } else if (hf_shape_is(graph, hf_node_shape(graph, list), 2, 1) && hf_node_field(graph, first, 0) != 0) {
            HF_TRY(state->visit(state->context,
                                (hf_entry){list, 0, hf_node_field(graph, hf_node_field(graph, first, 0), 0)}));
        }
    }
    return NULL;
}

static hf_error *visit_entries(walk *state, hf_node_id container)
{
    hf_form form = hf_node_shape(state->graph, container)->form;
    if (form == HF_FORM_HASHTBL)
        return visit_table(state, container);
    if (form == HF_FORM_PROMISE)
        return visit_callbacks(state, container);
    if (form == HF_FORM_MAP || form == HF_FORM_SET)
        return visit_tree(state, container, form == HF_FORM_MAP ? map_node : set_node);
    if (form != HF_FORM_QUEUE && form != HF_FORM_LIST)
        return NULL;
    hf_node_id first = form == HF_FORM_QUEUE ? hf_node_field(state->graph, container, 1) : container;
    state->budget = chain_length(state->graph, first, list_cell);
    return visit_tree(state, first, list_cell);
}

hf_error *hf_each_entry(const hf_heap *heap, hf_node_id container, hf_entry_visitor *visit, void *context)
{
    walk state = {&heap->graph, visit, context, .budget = heap->graph.node_count};
    hf_error *error = visit_entries(&state, container);
    hf_vector_deinit(&state.pending);
    return error;
}
