/* Types come from globals first and then from allocation sites. A block keeps the first type that reaches it, so types
 * with unknown parameters, such as a site in List.map has, come last. */
#include "formats/recording/naming.h"

#include "base/buffer.h"
#include "formats/recording/names_lifted.h"
#include "formats/recording/type_flow.h"

typedef struct {
    hf_source *source;
    hf_type_flow flow;
    const hf_unit_slot **slot_of_root; /* NULL for a root that gets no name */
    hf_type_number *type_of_stack;
    hf_map refuted_units; /* by name */
    hf_map unit_values;   /* a unit's name and a block that one of its slots holds */
    hf_map spread_blocks; /* block -> its unit's name */
    hf_buffer text;
} namer;

static const hf_unit_slot *find_slot(const namer *state, const hf_root *root)
{
    if (root->kind != HF_ROOT_GLOBAL || root->slot < 0 || hf_is_lifted_root(state->flow.code, root))
        return NULL;
    const hf_names_table *table = state->flow.table;
    const hf_named_unit *unit = hf_names_table_unit(table, hf_slice_of(hf_code_name(state->flow.code, root->name)));
    return unit && (uint32_t)root->slot < unit->slots.count ? &table->slots.items[unit->slots.first + root->slot]
                                                            : NULL;
}

/* One slot that holds what it cannot casts doubt on all of its unit. */
static hf_error *find_slots(namer *state)
{
    const hf_heap_graph *graph = state->flow.graph;
    for (size_t index = 0; index < graph->roots.count; index++) {
        const hf_root *root = &graph->roots.items[index];
        const hf_unit_slot *slot = find_slot(state, root);
        state->slot_of_root[index] = slot;
        if (!slot || hf_type_flow_admits(&state->flow, hf_block_of_root(graph, index), slot->type) ||
            hf_map_find(&state->refuted_units, root->name))
            continue;
        hf_warn(state->source->warnings, "%s: %s.%.*s does not hold what its type says, so its unit is left unnamed",
                state->source->name, hf_code_name(state->flow.code, root->name), (int)slot->name.length,
                slot->name.text);
        HF_TRY(hf_map_put(&state->refuted_units, root->name, 0));
    }
    for (size_t index = 0; index < graph->roots.count; index++) {
        if (hf_map_find(&state->refuted_units, graph->roots.items[index].name))
            state->slot_of_root[index] = NULL;
    }
    return NULL;
}

static hf_error *name_root(namer *state, size_t index)
{
    const hf_unit_slot *slot = state->slot_of_root[index];
    hf_root *root = &state->flow.graph->roots.items[index];
    hf_node_id block = hf_block_of_root(state->flow.graph, index);
    HF_TRY(hf_map_put(&state->unit_values, hf_pair(root->name, block), 0));
    if (slot->is_spread_module && block != 0)
        HF_TRY(hf_map_put(&state->spread_blocks, block, root->name));

    state->text.length = 0;
    const char *unit = hf_code_name(state->flow.code, root->name);
    hf_buffer_printf(&state->text, "%.*s.%.*s", (int)strcspn(unit, "."), unit, (int)slot->name.length, slot->name.text);
    const char *name = hf_buffer_text(&state->text);
    HF_TRY(hf_buffer_error(&state->text));
    root->slot = -1;
    return hf_code_intern_name(state->flow.code, hf_slice_of(name), &root->name);
}

/* A submodule's block repeats its members' slots. With those edges, no member would ever be the sole holder. */
static void drop_repeated_edges(const namer *state)
{
    hf_heap_graph *graph = state->flow.graph;
    uint32_t kept = 0;
    for (hf_node_id node = 0; node < graph->node_count; node++) {
        const uint64_t *unit = hf_map_find(&state->spread_blocks, node);
        uint32_t edge = graph->first_edge[node];
        graph->first_edge[node] = kept;
        for (; edge < graph->first_edge[node + 1]; edge++) {
            if (unit && hf_map_find(&state->unit_values, hf_pair((uint32_t)*unit, graph->edges[edge])))
                continue;
            graph->edges[kept] = graph->edges[edge];
            graph->edge_field[kept++] = graph->edge_field[edge];
        }
    }
    graph->first_edge[graph->node_count] = kept;
}

static hf_type_number type_of_frame(const namer *state, hf_frame frame)
{
    const hf_names_table *table = state->flow.table;
    const char *function = hf_code_name(state->flow.code, frame.function);
    const hf_named_unit *unit = hf_names_table_unit(table, (hf_slice){function, strcspn(function, ".")});
    for (uint32_t index = 0; unit && index < unit->sites.count; index++) {
        const hf_typed_site *site = &table->sites.items[unit->sites.first + index];
        if (site->line == frame.line && site->start_column == frame.start_column &&
            site->end_column == frame.end_column)
            return site->type;
    }
    return 0;
}

static void type_stacks(namer *state)
{
    const hf_strings *stacks = &state->flow.graph->stacks;
    for (hf_string_id stack = 1; stack < hf_strings_count(stacks); stack++) {
        hf_location_id innermost;
        size_t length = hf_strings_length(stacks, stack);
        memcpy(&innermost, hf_strings_text(stacks, stack) + length - sizeof innermost, sizeof innermost);
        hf_frames frames = hf_code_frames(state->flow.code, innermost);
        if (frames.count > 0)
            state->type_of_stack[stack] = type_of_frame(state, frames.items[frames.count - 1]);
    }
}

static hf_error *seed_if(namer *state, hf_node_id node, hf_type_number type, bool partial)
{
    bool is_wanted = type != 0 && state->flow.table->types.items[type - 1].is_partial == partial;
    return is_wanted ? hf_type_flow_seed(&state->flow, node, type) : NULL;
}

static hf_error *spread_types(namer *state, bool partial)
{
    const hf_heap_graph *graph = state->flow.graph;
    for (size_t index = 0; index < graph->roots.count; index++) {
        if (state->slot_of_root[index])
            HF_TRY(seed_if(state, hf_block_of_root(graph, index), state->slot_of_root[index]->type, partial));
    }
    HF_TRY(hf_type_flow_spread(&state->flow));
    for (size_t index = 0; index < graph->samples.count; index++) {
        const hf_node_sample *sample = &graph->samples.items[index];
        HF_TRY(seed_if(state, sample->node, state->type_of_stack[sample->stack], partial));
    }
    return hf_type_flow_spread(&state->flow);
}

static hf_error *name_all(namer *state)
{
    if (!state->slot_of_root || !state->type_of_stack)
        return &hf_out_of_memory;
    HF_TRY(find_slots(state));
    HF_TRY(hf_match_lifted_roots(&state->flow, state->slot_of_root));
    type_stacks(state);
    HF_TRY(spread_types(state, false));
    HF_TRY(spread_types(state, true));
    for (size_t index = 0; index < state->flow.graph->roots.count; index++) {
        if (state->slot_of_root[index])
            HF_TRY(name_root(state, index));
    }
    drop_repeated_edges(state);
    state->flow.graph->has_types = true;
    return NULL;
}

hf_error *hf_name_snapshot(hf_source *source, const hf_names_table *table, hf_heap_graph *graph)
{
    namer state = {.source = source, .flow = {table, &source->profile.code, graph}};
    state.slot_of_root = hf_array_new(const hf_unit_slot *, graph->roots.count + 1);
    state.type_of_stack = hf_array_new(hf_type_number, hf_strings_count(&graph->stacks));
    hf_error *error = name_all(&state);
    hf_type_flow_deinit(&state.flow);
    hf_free((void *)state.slot_of_root);
    hf_free(state.type_of_stack);
    hf_map_deinit(&state.refuted_units);
    hf_map_deinit(&state.unit_values);
    hf_map_deinit(&state.spread_blocks);
    hf_buffer_deinit(&state.text);
    return error;
}
