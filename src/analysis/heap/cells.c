#include "analysis/heap/cells.h"

#include <ctype.h>

static const char stable_pointer[] = "StablePtr";

/* In a set's key, beside the names of kinds. */
#define STABLE_POINTER_KEY UINT32_MAX

typedef struct {
    hf_heap *heap;
    hf_cells *cells;
    hf_spanning_tree tree;
    bool *shape_counts;
    bool stable_pointers_count;
    bool *opens_cell; /* by place */
    hf_strings keys;  /* key N is that of set N - 1 */
} charger;

static bool equals_in_any_case(hf_slice given, const char *name)
{
    for (size_t index = 0; index < given.length; index++) {
        if (tolower((unsigned char)given.text[index]) != tolower((unsigned char)name[index]))
            return false;
    }
    return name[given.length] == '\0';
}

static bool has_stable_pointers(const hf_heap_graph *graph)
{
    for (size_t index = 0; index < graph->roots.count; index++) {
        if (graph->roots.items[index].kind == HF_ROOT_STABLE_POINTER)
            return true;
    }
    return false;
}

bool hf_heap_has_cells(const hf_heap *heap)
{
    for (size_t index = 0; index < heap->graph.shapes.count; index++) {
        if (heap->graph.shapes.items[index].cell != 0)
            return true;
    }
    return has_stable_pointers(&heap->graph);
}

/* Makes a kind count, or all if it is NULL. Returns whether the snapshot has such cells. */
static bool choose_kind(charger *state, const hf_slice *kind)
{
    const hf_heap_graph *graph = &state->heap->graph;
    bool found = false;
    for (size_t index = 0; index < graph->shapes.count; index++) {
        hf_string_id cell = graph->shapes.items[index].cell;
        if (cell != 0 && (!kind || equals_in_any_case(*kind, hf_code_name(state->heap->code, cell)))) {
            state->shape_counts[index] = true;
            found = true;
        }
    }
    if (kind && !equals_in_any_case(*kind, stable_pointer))
        return found;
    state->stable_pointers_count = true;
    return found || has_stable_pointers(graph);
}

static void choose_kinds(charger *state, const char *kinds)
{
    hf_source *source = state->heap->source;
    if (!kinds && !choose_kind(state, NULL))
        hf_warn(source->warnings, "%s: the snapshot does not say which of its blocks are mutable cells", source->name);
    while (kinds && *kinds) {
        hf_slice given = {kinds, strcspn(kinds, ",")};
        kinds += given.length + (kinds[given.length] == ',');
        /* The runtime has one kind of object for both. */
        hf_slice kind = equals_in_any_case(given, "STRef") ? hf_slice_of("IORef") : given;
        if (!choose_kind(state, &kind))
            hf_warn(source->warnings, "%s: the snapshot has no cell of the kind \"%.*s\"", source->name,
                    (int)given.length, given.text);
    }
}

static bool is_primitive(const charger *state, const hf_shape *shape)
{
    return hf_slice_ends_with(hf_slice_of(hf_code_name(state->heap->code, shape->type)), "#");
}

/* GHC's optimiser may leave the making of an IORef's box to a caller, so only the variable inside tells who made it. */
static hf_node_id unboxed(const charger *state, hf_node_id node)
{
    const hf_heap_graph *graph = &state->heap->graph;
    const hf_shape *box = hf_node_shape(graph, node);
    if (box->cell == 0 || is_primitive(state, box))
        return node;
    for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        const hf_shape *inner = hf_node_shape(graph, graph->edges[edge]);
        if (inner->cell == box->cell && is_primitive(state, inner))
            return graph->edges[edge];
    }
    return node;
}

/* `kind` is a name, STABLE_POINTER_KEY, or 0 for no cell. */
static hf_error *start_set(charger *state, hf_node_id node, uint32_t kind)
{
    hf_cells *cells = state->cells;
    hf_holder_id holder = state->heap->holders.of_node[node];
    hf_heap_site_id maker =
        kind != 0 ? hf_heap_site_of_node(&cells->makers, &state->heap->graph, unboxed(state, node)) : 0;
    uint32_t key[] = {kind, maker, holder};
    hf_string_id id;
    HF_TRY(hf_strings_intern(&state->keys, key, sizeof key, &id));
    if (id > cells->sets.count) {
        hf_cell_set set = {.is_stable_pointer = kind == STABLE_POINTER_KEY, .holder = holder};
        set.maker = maker != 0 ? &cells->makers.list.items[maker] : NULL;
        if (kind != 0)
            set.kind = set.is_stable_pointer ? stable_pointer : hf_code_name(state->heap->code, kind);
        HF_TRY(hf_vector_push(&cells->sets, set));
    }
    cells->sets.items[id - 1].count += kind != 0;
    cells->of_node[node] = id - 1;
    return NULL;
}

/* A cell may be two blocks, as an IORef is a box around the runtime's own variable. */
static bool is_inner_half(const charger *state, uint32_t place)
{
    uint32_t parent = state->tree.parent[place];
    const hf_shape *inner = hf_node_shape(&state->heap->graph, state->tree.node[place]);
    const hf_shape *outer = hf_node_shape(&state->heap->graph, state->tree.node[parent]);
    return state->opens_cell[parent] && outer->cell == inner->cell && outer->type != inner->type;
}

static hf_error *charge_node(charger *state, uint32_t place)
{
    const hf_heap_graph *graph = &state->heap->graph;
    hf_node_id node = state->tree.node[place];
    if (state->shape_counts[graph->shape[node]] && !is_inner_half(state, place)) {
        state->opens_cell[place] = true;
        return start_set(state, node, hf_node_shape(graph, node)->cell);
    }
    hf_node_id parent = state->tree.node[state->tree.parent[place]];
    if (parent > graph->roots.count) {
        state->cells->of_node[node] = state->cells->of_node[parent];
        return NULL;
    }

    const hf_holders *holders = &state->heap->holders;
    bool is_pointed_at = state->stable_pointers_count && node > graph->roots.count &&
                         holders->of_node[node] < holders->first_shared &&
                         holders->list.items[holders->of_node[node]].kind == HF_ROOT_STABLE_POINTER;
    return start_set(state, node, is_pointed_at ? STABLE_POINTER_KEY : 0);
}

static hf_error *charge_nodes(charger *state, const char *kinds, unsigned depth)
{
    hf_heap *heap = state->heap;
    HF_TRY(hf_heap_sites_compute(&heap->graph, heap->code, NULL, depth, &state->cells->makers));
    HF_TRY(hf_heap_dominators(heap, &state->tree));
    HF_TRY(hf_heap_need_holders(heap));
    state->cells->of_node = hf_array_new(uint32_t, heap->graph.node_count);
    state->opens_cell = hf_array_new(bool, heap->graph.node_count);
    state->shape_counts = hf_array_new(bool, heap->graph.shapes.count);
    if (!state->cells->of_node || !state->opens_cell || !state->shape_counts)
        return &hf_out_of_memory;

    choose_kinds(state, kinds);
    for (uint32_t place = 1; place < heap->graph.node_count; place++)
        HF_TRY(charge_node(state, place));
    return NULL;
}

hf_error *hf_cells_compute(hf_heap *heap, const char *kinds, unsigned depth, hf_cells *cells)
{
    charger state = {.heap = heap, .cells = cells};
    hf_error *error = charge_nodes(&state, kinds, depth);
    hf_spanning_tree_deinit(&state.tree);
    hf_free(state.shape_counts);
    hf_free(state.opens_cell);
    hf_strings_deinit(&state.keys);
    return error;
}

void hf_cells_deinit(hf_cells *cells)
{
    hf_vector_deinit(&cells->sets);
    hf_free(cells->of_node);
    hf_heap_sites_deinit(&cells->makers);
}

void hf_cell_set_append_name(const hf_cell_set *set, bool with_position, hf_buffer *text)
{
    hf_buffer_append_text(text, set->kind ? set->kind : HF_NAME_NO_CELL);
    if (set->maker)
        hf_buffer_printf(text, "%s made by %s", set->is_stable_pointer ? " to a value" : "",
                         with_position ? set->maker->name : set->maker->stable_name);
}
