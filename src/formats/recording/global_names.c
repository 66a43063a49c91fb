#include "formats/recording/global_names.h"

#include "base/spelling.h"
#include "formats/recording/type_fit.h"

void hf_global_namer_deinit(hf_global_namer *namer)
{
    hf_map_deinit(&namer->unit_values);
    hf_map_deinit(&namer->module_blocks);
    hf_buffer_deinit(&namer->text);
}

static hf_error *intern_text(hf_global_namer *namer, hf_string_id *name_out)
{
    const char *text = hf_buffer_text(&namer->text);
    HF_TRY(hf_buffer_error(&namer->text));
    hf_error *error = hf_code_intern_name(namer->code, hf_slice_of(text), name_out);
    namer->text.length = 0;
    return error;
}

static hf_error *note_value(hf_global_namer *namer, size_t index, hf_string_id unit, bool is_submodule)
{
    hf_node_id block = hf_block_of_root(namer->graph, index);
    if (is_submodule && block != 0) {
        HF_TRY(hf_map_put(&namer->module_blocks, block, unit));
        namer->last_module_block = HF_MAX(namer->last_module_block, block);
    }
    return hf_map_put(&namer->unit_values, hf_pair(unit, block), 0);
}

hf_error *hf_global_namer_name(hf_global_namer *namer, size_t index, hf_slice member, bool is_submodule)
{
    hf_root *root = &namer->graph->roots.items[index];
    HF_TRY(note_value(namer, index, root->name, is_submodule));
    if (member.length == 0)
        return NULL;

    const char *unit = hf_code_name(namer->code, root->name);
    hf_buffer_append_text(&namer->text, hf_source_spelling(unit));
    if (root->slot >= 0)
        hf_buffer_printf(&namer->text, "[%d]", (int)root->slot);
    HF_TRY(intern_text(namer, &root->slot_name));
    hf_buffer_printf(&namer->text, "%.*s.%.*s", (int)strcspn(unit, "."), unit, (int)member.length, member.text);
    root->slot = -1;
    return intern_text(namer, &root->name);
}

/* Moves the edges of the nodes from `first` on down to `place`. */
static void close_gap(hf_heap_graph *graph, hf_node_id first, uint32_t place)
{
    uint32_t *first_edge = graph->first_edge;
    uint32_t gap = first_edge[first] - place;
    size_t count = first_edge[graph->node_count] - first_edge[first];
    if (gap == 0)
        return;
    memmove(graph->edges + place, graph->edges + place + gap, count * sizeof *graph->edges);
    if (graph->edge_field)
        memmove(graph->edge_field + place, graph->edge_field + place + gap, count * sizeof *graph->edge_field);
    for (size_t node = first, last = graph->node_count; node <= last; node++)
        first_edge[node] -= gap;
}

void hf_global_namer_finish(const hf_global_namer *namer)
{
    hf_heap_graph *graph = namer->graph;
    if (namer->last_module_block == 0)
        return;
    uint32_t kept = 0;
    for (hf_node_id node = 0; node <= namer->last_module_block; node++) {
        const uint64_t *unit = hf_map_find(&namer->module_blocks, node);
        uint32_t edge = graph->first_edge[node];
        graph->first_edge[node] = kept;
        for (; edge < graph->first_edge[node + 1]; edge++) {
            if (unit && hf_map_find(&namer->unit_values, hf_pair((uint32_t)*unit, graph->edges[edge])))
                continue;
            if (graph->edge_field)
                graph->edge_field[kept] = graph->edge_field[edge];
            graph->edges[kept++] = graph->edges[edge];
        }
    }
    close_gap(graph, namer->last_module_block + 1, kept);
}

typedef struct {
    hf_global_namer namer;
    hf_map last_lines; /* of the definitions with one name */
    hf_map locations;  /* that have named a root */
    hf_buffer member;
} locator;

static bool lacks_name(const hf_root *root)
{
    return root->kind == HF_ROOT_GLOBAL && root->slot_name == 0;
}

static hf_frame definition_of(const locator *state, size_t index)
{
    const hf_root *root = &state->namer.graph->roots.items[index];
    hf_frames frames = hf_code_frames(state->namer.code, root->location);
    return lacks_name(root) && frames.count > 0 ? frames.items[0] : (hf_frame){0};
}

/* An executable without symbols does not say whose block holds a slot, but the definition does. */
static hf_error *name_unknown_unit(locator *state, hf_root *root, const char *binding)
{
    if (hf_code_name(state->namer.code, root->name)[0] != '<')
        return NULL;
    hf_buffer_append(&state->namer.text, binding, strcspn(binding, "."));
    return intern_text(&state->namer, &root->name);
}

static hf_error *name_by_location(locator *state, size_t index)
{
    hf_root *root = &state->namer.graph->roots.items[index];
    hf_frame definition = definition_of(state, index);
    const char *binding = hf_code_name(state->namer.code, definition.function);
    const char *lifted = strchr(hf_code_name(state->namer.code, root->name), '.');
    bool is_submodule = hf_slice_ends_with(hf_slice_of(binding), HF_MODULE_BLOCK_SUFFIX);
    hf_slice path = hf_slice_from(hf_slice_of(binding), strcspn(binding, ".")); /* from the dot after the unit */
    path.length -= is_submodule ? strlen(HF_MODULE_BLOCK_SUFFIX) : 0;

    /* Flambda's lifted roots are a binding's own value, its local variables and its intermediate results. */
    state->member.length = 0;
    if (path.length > 0 && lifted) {
        hf_buffer_append(&state->member, path.text + 1, path.length - 1);
        hf_buffer_append_text(&state->member, hf_slice_ends_with(path, lifted) ? "" : lifted);
    } else if (path.length > 0 && is_submodule && !hf_map_find(&state->locations, root->location)) {
        /* It may be the submodule itself, or one of its own modules or exceptions. */
        hf_buffer_printf(&state->member, "%.*s.(value)", (int)path.length - 1, path.text + 1);
        HF_TRY(hf_map_put(&state->locations, root->location, 0));
    } else if (path.length > 0 && !is_submodule && !hf_map_find(&state->locations, root->location)) {
        bool is_shadowed = definition.line < *hf_map_find(&state->last_lines, definition.function) &&
                           !hf_slice_ends_with(path, HF_SHADOWED_SUFFIX);
        hf_buffer_printf(&state->member, "%s%s", path.text + 1, is_shadowed ? HF_SHADOWED_SUFFIX : "");
        HF_TRY(hf_map_put(&state->locations, root->location, 0));
    }
    const char *member = hf_buffer_text(&state->member);
    HF_TRY(hf_buffer_error(&state->member));
    if (definition.function != 0)
        HF_TRY(name_unknown_unit(state, root, binding));
    return hf_global_namer_name(&state->namer, index, hf_slice_of(member), is_submodule);
}

/* Build files may have named a submodule but not its members, or the other way round. */
static hf_error *note_named(locator *state, size_t index)
{
    hf_code *code = state->namer.code;
    const hf_root *root = &state->namer.graph->roots.items[index];
    hf_frames frames = hf_code_frames(code, root->location);
    hf_slice binding = hf_slice_of(frames.count > 0 ? hf_code_name(code, frames.items[0].function) : "");
    const char *name = hf_code_name(code, root->name);
    hf_string_id unit;
    HF_TRY(hf_code_intern_name(code, (hf_slice){name, strcspn(name, ".")}, &unit));
    return note_value(&state->namer, index, unit, hf_slice_ends_with(binding, HF_MODULE_BLOCK_SUFFIX));
}

static hf_error *name_all(locator *state)
{
    const hf_heap_graph *graph = state->namer.graph;
    for (size_t index = 0; index < graph->roots.count; index++) {
        hf_frame definition = definition_of(state, index);
        uint64_t *line = hf_map_slot(&state->last_lines, definition.function);
        if (!line)
            return &hf_out_of_memory;
        if (!strchr(hf_code_name(state->namer.code, graph->roots.items[index].name), '.'))
            *line = HF_MAX(*line, definition.line);
    }
    for (size_t index = 0; index < graph->roots.count; index++) {
        if (lacks_name(&graph->roots.items[index]))
            HF_TRY(name_by_location(state, index));
        else if (graph->roots.items[index].kind == HF_ROOT_GLOBAL)
            HF_TRY(note_named(state, index));
    }
    hf_global_namer_finish(&state->namer);
    return NULL;
}

hf_error *hf_name_globals_by_location(hf_code *code, hf_heap_graph *graph)
{
    locator state = {{code, graph}};
    hf_error *error = name_all(&state);
    hf_global_namer_deinit(&state.namer);
    hf_map_deinit(&state.last_lines);
    hf_map_deinit(&state.locations);
    hf_buffer_deinit(&state.member);
    return error;
}
