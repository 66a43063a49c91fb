#include "analysis/heap/containers.h"

#include "analysis/heap/contexts.h"

typedef struct {
    hf_form form;
    uint8_t words; /* of an OCaml cell */
    hf_cell_fields fields;
    const char *constructor; /* of a Haskell cell, whose pointers GHC puts before its other fields */
    const char *leaf;        /* if only the tree's leaves have a key and a value */
} cell_layout;

static const cell_layout layouts[] = {
    {HF_FORM_LIST, 2, {HF_NO_FIELD, 0, HF_NO_FIELD, 1}, "GHC.Types.(:)"},
    {HF_FORM_QUEUE, 2, {HF_NO_FIELD, 0, HF_NO_FIELD, 1}},
    {HF_FORM_HASHTBL, 3, {0, 1, HF_NO_FIELD, 2}},
    {HF_FORM_MAP, 5, {1, 2, 0, 3}},
    {HF_FORM_SET, 4, {HF_NO_FIELD, 1, 0, 2}},
    {HF_FORM_PROMISE, 2, {HF_NO_FIELD, HF_NO_FIELD, HF_NO_FIELD, HF_NO_FIELD}},
    {HF_FORM_MAP, 0, {0, 1, 2, 3}, "Data.Map.Internal.Bin"},
    {HF_FORM_SET, 0, {HF_NO_FIELD, 0, 1, 2}, "Data.Set.Internal.Bin"},
    {HF_FORM_MAP, 0, {1, 0, 0, 1}, "Data.IntMap.Internal.Bin", "Data.IntMap.Internal.Tip"},
};

typedef struct {
    const hf_heap *heap;
    const hf_heap_graph *graph;
    const cell_layout *layout;
    hf_string_id constructor; /* 0 for OCaml */
    hf_entry_visitor *visit;
    void *context;
    hf_u32_vector pending;
    uint32_t budget; /* of cells; only a damaged graph can have more in a tree than it has nodes */
} walk;

bool hf_form_has_entries(hf_form form)
{
    return form == HF_FORM_HASHTBL || form == HF_FORM_MAP || form == HF_FORM_SET || form == HF_FORM_QUEUE ||
           form == HF_FORM_LIST || form == HF_FORM_PROMISE;
}

static bool is_made_by(const hf_heap *heap, hf_node_id node, const char *constructor)
{
    return constructor && strcmp(hf_code_name(heap->code, hf_node_shape(&heap->graph, node)->type), constructor) == 0;
}

static const cell_layout *layout_of(const hf_heap *heap, hf_node_id node)
{
    hf_form form = hf_node_shape(&heap->graph, node)->form;
    for (size_t index = 0; index < HF_COUNT(layouts); index++) {
        if (hf_heap_is_haskell(heap) ? is_made_by(heap, node, layouts[index].constructor) : layouts[index].form == form)
            return &layouts[index];
    }
    return NULL;
}

hf_form hf_container_form(const hf_heap *heap, hf_node_id node)
{
    const cell_layout *layout = hf_heap_is_haskell(heap) ? layout_of(heap, node) : NULL;
    return layout ? layout->form : hf_node_shape(&heap->graph, node)->form;
}

hf_cell_fields hf_container_fields(const hf_heap *heap, hf_node_id container)
{
    return layout_of(heap, container)->fields;
}

static bool is_cell(const walk *state, hf_node_id node)
{
    const hf_shape *shape = hf_node_shape(state->graph, node);
    return state->constructor != 0 ? shape->type == state->constructor
                                   : hf_shape_is(state->graph, shape, 0, state->layout->words);
}

static bool take_cell(walk *state, hf_node_id node)
{
    if (state->budget == 0 || !is_cell(state, node))
        return false;
    state->budget--;
    return true;
}

static hf_error *visit_cell(walk *state, hf_node_id cell)
{
    hf_cell_fields fields = state->layout->fields;
    hf_entry entry = {cell, hf_node_field(state->graph, cell, fields.key),
                      hf_node_field(state->graph, cell, fields.value), fields};
    return state->visit(state->context, entry);
}

/* The number of different cells in a chain, by Brent's method; or `most`, if there are more. */
static uint32_t chain_length(const walk *state, hf_node_id first, uint32_t most)
{
    const hf_heap_graph *graph = state->graph;
    uint32_t next = state->layout->fields.after;
    hf_node_id landmark = 0;
    uint64_t since_landmark = 0;
    uint64_t count = 0;
    hf_node_id cell = first;
    /* The method meets its landmark again within three times the number of cells. */
    for (; cell != landmark && is_cell(state, cell) && count / 3 <= most; count++) {
        since_landmark = (count & (count - 1)) == 0 ? 1 : since_landmark + 1;
        landmark = since_landmark == 1 ? cell : landmark;
        cell = hf_node_field(graph, cell, next);
    }
    if (cell == 0 || cell != landmark)
        return (uint32_t)HF_MIN(count, (uint64_t)most);

    hf_node_id ahead = first;
    for (count = 0; count < since_landmark; count++)
        ahead = hf_node_field(graph, ahead, next);
    for (cell = first; cell != ahead; count++) {
        cell = hf_node_field(graph, cell, next);
        ahead = hf_node_field(graph, ahead, next);
    }
    return (uint32_t)HF_MIN(count, (uint64_t)most);
}

static hf_error *visit_tree(walk *state, hf_node_id cell)
{
    const cell_layout *layout = state->layout;
    while (true) {
        for (; take_cell(state, cell); cell = hf_node_field(state->graph, cell, layout->fields.before))
            HF_TRY(hf_vector_push(&state->pending, cell));
        if (is_made_by(state->heap, cell, layout->leaf))
            HF_TRY(visit_cell(state, cell));
        if (state->pending.count == 0)
            return NULL;
        cell = state->pending.items[--state->pending.count];
        if (!layout->leaf)
            HF_TRY(visit_cell(state, cell));
        cell = hf_node_field(state->graph, cell, layout->fields.after);
    }
}

static hf_error *visit_table(walk *state, hf_node_id table)
{
    const hf_heap_graph *graph = state->graph;
    hf_node_id buckets = hf_node_field(graph, table, 1);
    uint32_t end = buckets != 0 ? graph->first_edge[buckets + 1] : 0;
    for (uint32_t edge = graph->first_edge[buckets]; edge < end && state->budget > 0; edge++)
        HF_TRY(visit_tree(state, graph->edges[edge]));
    return NULL;
}

/* The list joins two lists, or holds a callback, or holds a reference to an option of one. */
static hf_error *visit_callbacks(walk *state, hf_node_id promise)
{
    const hf_heap_graph *graph = state->graph;
    hf_cell_fields fields = {HF_NO_FIELD, 0, HF_NO_FIELD, HF_NO_FIELD};
    hf_node_id record = hf_node_field(graph, hf_node_field(graph, promise, 0), 0);
    HF_TRY(hf_vector_push(&state->pending, hf_node_field(graph, record, 0)));
    while (state->pending.count > 0) {
        hf_node_id list = state->pending.items[--state->pending.count];
        hf_node_id first = hf_node_field(graph, list, 0);
        if (take_cell(state, list)) {
            HF_TRY(hf_vector_push(&state->pending, hf_node_field(graph, list, 1)));
            HF_TRY(hf_vector_push(&state->pending, first));
        } else if (hf_shape_is(graph, hf_node_shape(graph, list), 1, 1)) {
            HF_TRY(state->visit(state->context, (hf_entry){list, 0, first, fields}));
        } else if (hf_shape_is(graph, hf_node_shape(graph, list), 2, 1) && hf_node_field(graph, first, 0) != 0) {
            hf_node_id option = hf_node_field(graph, first, 0);
            HF_TRY(state->visit(state->context, (hf_entry){option, 0, hf_node_field(graph, option, 0), fields}));
        }
    }
    return NULL;
}

static hf_error *visit_entries(walk *state, hf_node_id container)
{
    hf_form form = state->layout->form;
    if (form == HF_FORM_HASHTBL)
        return visit_table(state, container);
    if (form == HF_FORM_PROMISE)
        return visit_callbacks(state, container);
    if (form == HF_FORM_MAP || form == HF_FORM_SET)
        return visit_tree(state, container);
    hf_node_id first = form == HF_FORM_QUEUE ? hf_node_field(state->graph, container, 1) : container;
    state->budget = chain_length(state, first, state->budget);
    return visit_tree(state, first);
}

hf_error *hf_each_entry(const hf_heap *heap, hf_node_id container, uint32_t most, hf_entry_visitor *visit,
                        void *context)
{
    walk state = {heap, &heap->graph, layout_of(heap, container), .visit = visit, .context = context};
    state.constructor = hf_heap_is_haskell(heap) ? hf_node_shape(&heap->graph, container)->type : 0;
    state.budget = HF_MIN(most, heap->graph.node_count);
    hf_error *error = state.layout ? visit_entries(&state, container) : NULL;
    hf_vector_deinit(&state.pending);
    return error;
}
