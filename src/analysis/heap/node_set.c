#include "analysis/heap/node_set.h"

#include "analysis/heap/names.h"

typedef struct {
    hf_heap *heap;
    hf_pattern *pattern;
    hf_node_set *set;
    bool *names; /* whether each of the code's matches */
    bool *sites;
} matcher;

static void add_node(hf_node_set *set, hf_node_id node)
{
    set->count += !set->nodes[node];
    set->nodes[node] = true;
}

static hf_error *match_names(matcher *state)
{
    const hf_heap *heap = state->heap;
    for (hf_string_id name = 1; name < hf_strings_count(&heap->code->names); name++) {
        HF_TRY(hf_pattern_match(state->pattern, hf_code_name(heap->code, name), &state->names[name]));
        state->set->is_known |= state->names[name];
    }
    for (hf_heap_site_id id = 1; id < heap->sites.list.count; id++) {
        const hf_heap_site *site = &heap->sites.list.items[id];
        HF_TRY(hf_pattern_match(state->pattern, site->name, &state->sites[id]));
        state->sites[id] |= state->names[site->innermost.function] || state->names[site->caller.function];
    }
    return NULL;
}

static hf_error *match_roots(matcher *state)
{
    const hf_holders *holders = &state->heap->holders;
    for (hf_holder_id id = 1; id < holders->first_shared; id++) {
        bool matched;
        HF_TRY(hf_pattern_match(state->pattern, holders->list.items[id].name, &matched));
        for (hf_node_id root = holders->list.items[id].first_root; matched && root; root = holders->next_root[root])
            add_node(state->set, root);
    }
    return NULL;
}

static void match_blocks(matcher *state)
{
    const hf_heap *heap = state->heap;
    const hf_heap_graph *graph = &heap->graph;
    for (hf_node_id node = (hf_node_id)graph->roots.count + 1; node < graph->node_count; node++) {
        const hf_shape *shape = hf_node_shape(graph, node);
        if (state->names[shape->type] || state->names[hf_innermost_frame(heap->code, shape->location).function])
            add_node(state->set, node);
    }
    for (size_t index = 0; index < graph->samples.count; index++) {
        const hf_node_sample *sample = &graph->samples.items[index];
        if (state->set->nodes[sample->node] || !state->sites[heap->sites.of_stack[sample->stack]])
            continue;
        add_node(state->set, sample->node);
        hf_sample_sum_add(&state->set->by_site, hf_sample_sum_of(graph, sample));
    }
}

static bool names_a_function(const matcher *state)
{
    const hf_code *code = state->heap->code;
    for (hf_location_id location = 1; location < hf_code_location_count(code); location++) {
        hf_frames frames = hf_code_frames(code, location);
        for (size_t index = 0; index < frames.count; index++) {
            if (state->names[frames.items[index].function])
                return true;
        }
    }
    return false;
}

static hf_error *match(matcher *state, const char *pattern)
{
    hf_node_set *set = state->set;
    if (!set->nodes || !state->names || !state->sites)
        return &hf_out_of_memory;
    HF_TRY(hf_pattern_create(pattern, &state->pattern));
    HF_TRY(match_names(state));
    HF_TRY(match_roots(state));
    match_blocks(state);

    bool has_sites = set->by_site.samples + set->by_site.outside_samples > 0 || names_a_function(state);
    set->is_known |= set->count > 0;
    set->is_complete = state->heap->graph.sample_rate >= 1 || !has_sites;
    return NULL;
}

hf_error *hf_node_set_match(hf_heap *heap, const char *pattern, hf_node_set *set)
{
    HF_TRY(hf_heap_need_sites(heap));
    HF_TRY(hf_heap_need_holders(heap));
    matcher state = {.heap = heap, .set = set};
    set->nodes = hf_array_new(bool, heap->graph.node_count);
    state.names = hf_array_new(bool, hf_strings_count(&heap->code->names));
    state.sites = hf_array_new(bool, heap->sites.list.count);
    hf_error *error = match(&state, pattern);
    hf_pattern_destroy(state.pattern);
    hf_free(state.names);
    hf_free(state.sites);
    return error;
}

void hf_node_set_deinit(hf_node_set *set)
{
    hf_free(set->nodes);
    *set = (hf_node_set){0};
}

void hf_node_set_add_values(const hf_heap_graph *graph, hf_node_set *set)
{
    for (hf_node_id root = 1; root <= graph->roots.count; root++) {
        for (uint32_t edge = graph->first_edge[root]; set->nodes[root] && edge < graph->first_edge[root + 1]; edge++)
            add_node(set, graph->edges[edge]);
    }
}
