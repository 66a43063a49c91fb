/* Types come from globals first, then from allocation sites, and then from the variables that fit what closures,
 * objects and frames hold. A block keeps the first type that reaches it, so types with unknown parameters, such as a
 * site in List.map has, come last. */
#include "formats/recording/naming.h"

#include "formats/recording/global_names.h"
#include "formats/recording/names_lifted.h"
#include "formats/recording/names_locals.h"
#include "formats/recording/names_request.h"

typedef struct {
    hf_source *source;
    const hf_names_table *table;
    hf_code *code;
    hf_heap_graph *graph;
    hf_type_flow flow;
    hf_type_seeds partial_locals;
    const hf_unit_slot **slot_of_root; /* NULL for a root that gets no name */
    hf_type_number *type_of_stack;
    hf_map refuted_units; /* by name */
    hf_global_namer globals;
} namer;

/* Bytecode has slots only for what a unit exports, and its other roots have their names in their locations. */
static const hf_unit_slot *find_slot_by_name(const namer *state, const hf_root *root, const hf_named_unit *unit)
{
    hf_frames frames = hf_code_frames(state->code, root->location);
    const char *dot = frames.count > 0 ? strchr(hf_code_name(state->code, frames.items[0].function), '.') : NULL;
    const hf_unit_slot *found = NULL;
    for (uint32_t index = 0; dot && index < unit->slots.count; index++) {
        const hf_unit_slot *slot = &state->table->slots.items[unit->slots.first + index];
        if (!hf_slice_equals(slot->name, dot + 1))
            continue;
        if (found)
            return NULL;
        found = slot;
    }
    return found;
}

static const hf_unit_slot *find_slot(const namer *state, const hf_root *root)
{
    if (root->kind != HF_ROOT_GLOBAL || hf_is_lifted_root(state->code, root))
        return NULL;
    const hf_names_table *table = state->table;
    const hf_named_unit *unit = hf_names_table_unit(table, hf_slice_of(hf_code_name(state->code, root->name)));
    if (unit && root->slot < 0)
        return find_slot_by_name(state, root, unit);
    return unit && (uint32_t)root->slot < unit->slots.count ? &table->slots.items[unit->slots.first + root->slot]
                                                            : NULL;
}

/* One slot that holds what it cannot casts doubt on all of its unit. */
static hf_error *find_slots(namer *state)
{
    const hf_heap_graph *graph = state->graph;
    for (size_t index = 0; index < graph->roots.count; index++) {
        const hf_root *root = &graph->roots.items[index];
        const hf_unit_slot *slot = find_slot(state, root);
        state->slot_of_root[index] = slot;
        if (!slot || slot->is_module ||
            hf_type_admits(&state->flow.typing, hf_block_of_root(graph, index), slot->type) ||
            hf_map_find(&state->refuted_units, root->name))
            continue;
        hf_warn(state->source->warnings, "%s: %s.%.*s does not hold what its type says, so its unit is left untyped",
                state->source->name, hf_code_name(state->code, root->name), (int)slot->name.length, slot->name.text);
        HF_TRY(hf_map_put(&state->refuted_units, root->name, 0));
    }
    for (size_t index = 0; index < graph->roots.count; index++) {
        if (hf_map_find(&state->refuted_units, graph->roots.items[index].name))
            state->slot_of_root[index] = NULL;
    }
    return NULL;
}

static hf_type_number type_of_frame(const namer *state, hf_frame frame)
{
    const hf_names_table *table = state->table;
    const char *function = hf_code_name(state->code, frame.function);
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
    for (hf_string_id stack = 1; stack < hf_strings_count(&state->graph->stacks); stack++)
        state->type_of_stack[stack] = type_of_frame(state, hf_site_of_stack(state->code, state->graph, stack));
}

static hf_error *seed_if(namer *state, hf_node_id node, hf_type_number type, bool partial)
{
    bool is_wanted = type != 0 && hf_names_table_type(state->table, type)->is_partial == partial;
    return is_wanted ? hf_type_flow_seed(&state->flow, (hf_type_seed){node, type}) : NULL;
}

static hf_error *spread_types(namer *state, bool partial)
{
    const hf_heap_graph *graph = state->graph;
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
    HF_TRY(hf_match_lifted_roots(&state->flow.typing, state->slot_of_root));
    type_stacks(state);
    HF_TRY(spread_types(state, false));
    HF_TRY(hf_name_locals(&state->flow, &state->partial_locals));
    HF_TRY(spread_types(state, true));
    for (size_t index = 0; index < state->partial_locals.count; index++)
        HF_TRY(hf_type_flow_seed(&state->flow, state->partial_locals.items[index]));
    HF_TRY(hf_type_flow_spread(&state->flow));
    for (size_t index = 0; index < state->graph->roots.count; index++) {
        const hf_unit_slot *slot = state->slot_of_root[index];
        if (slot)
            HF_TRY(hf_global_namer_name(&state->globals, index, slot->name, slot->is_spread_module));
    }
    hf_global_namer_finish(&state->globals);
    state->graph->has_types = true;
    return NULL;
}

hf_error *hf_name_snapshot(hf_source *source, const hf_names_table *table, hf_heap_graph *graph)
{
    hf_code *code = &source->profile.code;
    namer state = {source, table, code, graph, .flow.typing = {table, code, graph}, .globals = {code, graph}};
    state.slot_of_root = hf_array_new(const hf_unit_slot *, graph->roots.count + 1);
    state.type_of_stack = hf_array_new(hf_type_number, hf_strings_count(&graph->stacks));
    hf_error *error = name_all(&state);
    hf_type_flow_deinit(&state.flow);
    hf_vector_deinit(&state.partial_locals);
    hf_free((void *)state.slot_of_root);
    hf_free(state.type_of_stack);
    hf_map_deinit(&state.refuted_units);
    hf_global_namer_deinit(&state.globals);
    return error;
}
