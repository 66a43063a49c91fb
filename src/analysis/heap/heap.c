#include "analysis/heap/heap.h"

#include <math.h>

#include "analysis/heap/inference.h"
#include "analysis/heap/kept.h"
#include "analysis/heap/names.h"
#include "analysis/heap/packed.h"
#include "analysis/select/moment.h"
#include "base/invariant.h"

hf_error *hf_snapshot_choose(hf_source *source, const hf_settings *settings, const char *key, size_t *index_out)
{
    hf_process_set processes = {0};
    hf_error *error = hf_process_set_parse(settings, source, &processes);
    if (!error)
        error = hf_moment_choose_snapshot(source, &processes, key ? hf_settings_get(settings, key) : NULL, index_out);
    hf_process_set_deinit(&processes);
    return error;
}

hf_error *hf_heap_name_source(const hf_heap *heap, hf_error *error)
{
    bool is_about_snapshot = error && error->kind != HF_ERROR_MEMORY && error->kind != HF_ERROR_USAGE;
    return is_about_snapshot ? hf_error_prefix(error, "%s", heap->source->name) : error;
}

/* The analyses rely on the roots being the program's only successors, and on nothing else pointing at either. */
static hf_error *check_roots(const hf_heap_graph *graph)
{
    size_t root_count = graph->roots.count;
    bool sound = graph->node_count > root_count && graph->first_edge[1] == root_count &&
                 hf_node_shape(graph, HF_PROGRAM_NODE)->space == HF_SPACE_NONE;
    for (uint32_t edge = 0; sound && edge < root_count; edge++)
        sound = graph->edges[edge] == edge + 1;
    hf_node_id least = UINT32_MAX;
    for (size_t edge = root_count, end = graph->first_edge[graph->node_count]; edge < end; edge++)
        least = HF_MIN(least, graph->edges[edge]);
    sound = sound && least > root_count;
    return sound ? NULL : hf_error_create(HF_ERROR_DAMAGED, "the snapshot confuses its roots with its blocks");
}

bool hf_heap_has_stood_by(const hf_heap *heap)
{
    const hf_snapshot_entry *entry = hf_heap_entry(heap);
    const hf_process *process = hf_profile_process(&heap->source->profile, entry->process);
    return process->has_stood_by && process->standby_time <= entry->time;
}

hf_sample_sum hf_heap_whole(const hf_heap *heap, hf_sample_sum samples, hf_amount total)
{
    const double deviations_of_chance = 2;
    const hf_heap_graph *graph = &heap->graph;
    double expected = (double)total.bytes * 8 / HF_MAX(graph->word_size, 1U) * graph->sample_rate;
    if (!hf_heap_has_stood_by(heap) || (double)samples.samples >= expected - deviations_of_chance * sqrt(expected))
        return samples;
    uint64_t missed_blocks = total.blocks - HF_MIN(total.blocks, samples.sampled.blocks);
    samples.samples = (uint64_t)round(expected);
    samples.missed_blocks = fmax(samples.missed_blocks, (double)missed_blocks * graph->sample_rate);
    return samples;
}

/* Scaling to the exact total gives the sampled sites whatever was allocated while nothing was sampled. */
static void warn_of_missing_samples(const hf_heap *heap)
{
    const hf_heap_graph *graph = &heap->graph;
    if (hf_heap_sites_are_exact(heap) || graph->word_size == 0 || hf_heap_has_stood_by(heap))
        return;
    double expected = (double)heap->total.bytes / (graph->word_size / 8.0) * graph->sample_rate;
    double found = (double)heap->all_samples.samples;
    if (found < 0.8 * expected && found < expected - 6 * sqrt(expected))
        hf_warn(heap->source->warnings,
                "%s: only about %.0f%% of the snapshot was allocated while sampling was on, so sites are overstated",
                heap->source->name, 100 * found / expected);
}

typedef struct {
    hf_heap *heap;
    unsigned parts; /* to load, which may be more than the heap is to have */
    hf_used_code used;
} loader;

static hf_error *load_and_infer(hf_heap *heap, unsigned parts)
{
    hf_heap_graph *graph = &heap->graph;
    HF_TRY(heap->source->load_snapshot(heap->source, heap->snapshot, parts, graph));
    HF_TRY(hf_heap_name_source(heap, check_roots(graph)));
    /* A whole binding, often a small helper, says less than a line does. */
    heap->site_depth = graph->frames_are_bindings ? 3 : 1;
    HF_VALIDATE(hf_heap_graph_fault(graph, heap->code));
    if (parts & HF_GRAPH_SAMPLES)
        HF_TRY(hf_heap_infer_types(heap));
    return hf_node_census_take(graph, NULL, &heap->by_shape);
}

static hf_error *compute_graph(void *context, hf_shelf *shelf)
{
    loader *state = context;
    hf_source *source = state->heap->source;
    hf_code *code = &source->profile.code;
    source->shelf = shelf;
    code->names.asked_for = shelf ? &state->used.names : NULL;
    code->locations.asked_for = shelf ? &state->used.locations : NULL;
    hf_error *error = load_and_infer(state->heap, state->parts);
    code->names.asked_for = code->locations.asked_for = NULL;
    source->shelf = NULL;
    return error;
}

static void pack_graph(void *context, hf_packer *packer)
{
    loader *state = context;
    hf_heap *heap = state->heap;
    hf_pack_graph(packer, &heap->graph, &state->used, heap->parts & HF_GRAPH_FIELDS);
    hf_pack_value(packer, &heap->site_depth);
    hf_pack_vector(packer, &heap->by_shape);
}

static void discard_graph(void *context)
{
    hf_heap *heap = ((loader *)context)->heap;
    hf_heap_graph_deinit(&heap->graph);
    hf_vector_deinit(&heap->by_shape);
}

static hf_error *obtain_graph(hf_heap *heap)
{
    static const hf_result_type type = {compute_graph, pack_graph, discard_graph};
    loader state = {heap, heap->parts & ~(unsigned)HF_GRAPH_CONTENTS};
    state.parts |= state.parts & HF_GRAPH_SAMPLES ? HF_GRAPH_FIELDS : 0;
    hf_short_key key = hf_short_key_of("graph", state.parts);
    hf_error *error = hf_result_obtain(heap->source, heap->snapshot, hf_slice_of(key.text), &type, &state,
                                       &heap->shelves[HF_RESULT_GRAPH]);
    hf_map_deinit(&state.used.names);
    hf_map_deinit(&state.used.locations);
    return error;
}

/* Contents come last, and so never reach the index. */
static hf_error *load(hf_heap *heap)
{
    hf_heap_graph *graph = &heap->graph;
    HF_TRY(obtain_graph(heap));
    for (size_t index = 0; index < heap->by_shape.count; index++)
        hf_amount_add(&heap->total, hf_like_nodes_amount(graph, heap->by_shape.items[index]));
    hf_sample_sum_prepare(graph, &heap->by_shape);
    for (size_t index = 0; index < graph->samples.count; index++)
        hf_sample_sum_add(&heap->all_samples, hf_sample_sum_of(graph, &graph->samples.items[index]));
    heap->whole = hf_heap_whole(heap, heap->all_samples, heap->total);
    warn_of_missing_samples(heap);
    if (!(heap->parts & HF_GRAPH_FIELDS)) {
        hf_shelf_array_drop(heap->shelves[HF_RESULT_GRAPH], (void *)&graph->edge_field);
        hf_vector_deinit(&graph->static_fields);
    }
    return heap->parts & HF_GRAPH_CONTENTS ? hf_heap_need_contents(heap) : NULL;
}

hf_error *hf_heap_open(hf_source *source, size_t index, unsigned parts, hf_heap **heap_out)
{
    hf_heap *heap = hf_new(hf_heap);
    if (!heap)
        return &hf_out_of_memory;
    *heap = (hf_heap){.source = source, .code = &source->profile.code, .snapshot = index, .parts = parts};
    hf_error *error = load(heap);
    if (error) {
        hf_heap_close(heap);
        return error;
    }
    *heap_out = heap;
    return NULL;
}

void hf_heap_close(hf_heap *heap)
{
    if (!heap)
        return;
    hf_heap_drop_results(heap, HF_RESULT_HOLDERS);
    hf_shelf_close(heap->shelves[HF_RESULT_GRAPH]);
    hf_heap_graph_deinit(&heap->graph);
    hf_vector_deinit(&heap->by_shape);
    hf_heap_sites_deinit(&heap->sites);
    hf_buffer_deinit(&heap->owner_rules.demoted);
    hf_free(heap);
}

hf_error *hf_heap_need_contents(hf_heap *heap)
{
    hf_source *source = heap->source;
    return source->load_contents ? source->load_contents(source, heap->snapshot, &heap->graph) : NULL;
}

hf_error *hf_heap_need_sites(hf_heap *heap)
{
    if (heap->sites.of_stack)
        return NULL;
    hf_error *error = hf_heap_sites_compute(&heap->graph, heap->code, NULL, heap->site_depth, &heap->sites);
    if (error)
        hf_heap_sites_deinit(&heap->sites);
    return error;
}

hf_error *hf_heap_dominators(const hf_heap *heap, hf_spanning_tree *tree)
{
    return hf_heap_name_source(heap, hf_dominators_compute(&heap->graph, tree));
}

static bool are_same_rules(const hf_owner_rules *left, const hf_owner_rules *right)
{
    return left->is_for_matching == right->is_for_matching && left->never_splits == right->never_splits &&
           left->plan == right->plan && left->demoted.length == right->demoted.length &&
           (left->demoted.length == 0 || memcmp(left->demoted.bytes, right->demoted.bytes, left->demoted.length) == 0);
}

hf_error *hf_heap_rule_owners(hf_heap *heap, const hf_settings *settings, hf_owner_rules rules)
{
    size_t position = 0;
    for (const char *pattern; (pattern = hf_settings_next(settings, "demote", &position));)
        hf_buffer_append(&rules.demoted, pattern, strlen(pattern) + 1);
    if (!are_same_rules(&rules, &heap->owner_rules))
        hf_heap_drop_results(heap, HF_RESULT_OWNERS);
    hf_buffer_deinit(&heap->owner_rules.demoted);
    heap->owner_rules = rules;
    return hf_buffer_error(&rules.demoted);
}

hf_error *hf_heap_find_owned(hf_heap *heap, const char *name, hf_u32_vector *groups)
{
    bool *chosen;
    HF_TRY(hf_heap_need_owned(heap));
    HF_TRY(hf_owners_require(&heap->owners, heap->source->name, name, HF_BY_NAME_OR_PATTERN, &chosen));
    hf_error *error = NULL;
    for (hf_group_id id = 1; !error && id < heap->owned.groups.count;) {
        const hf_group *group = &heap->owned.groups.items[id];
        if (chosen[group->holder])
            error = hf_vector_push(groups, id);
        bool is_module = heap->owners.list.items[group->holder].form == HF_OWNER_MODULE;
        id = is_module && !chosen[group->holder] ? id + 1 : group->end;
    }
    hf_free(chosen);
    return error;
}

static hf_error *choose_owned(hf_heap *heap, const char *name, hf_group_id *group_out)
{
    hf_u32_vector groups = {0};
    hf_error *error = hf_heap_find_owned(heap, name, &groups);
    if (!error && groups.count == 0)
        error = hf_error_create(HF_ERROR_ABSENT, "%s: \"%s\" owns nothing", heap->source->name, name);
    *group_out = groups.count > 0 ? groups.items[0] : 0;
    hf_vector_deinit(&groups);
    return error;
}

hf_error *hf_heap_choose_group(hf_heap *heap, const hf_settings *settings, const char *key, hf_heap_group *group_out)
{
    const char *by = hf_settings_get(settings, "by");
    const char *under = hf_settings_get(settings, "under");
    bool is_owned = under || (by && strcmp(by, "owner") == 0);
    size_t group = 0;
    HF_TRY(hf_settings_count(settings, key, &group));
    HF_TRY(is_owned ? hf_heap_need_owned(heap) : hf_heap_need_dominators_of_nodes(heap));
    *group_out = (hf_heap_group){is_owned ? &heap->owned : &heap->dominators, (hf_group_id)group};
    if (group >= group_out->tree->groups.count)
        return hf_error_create(HF_ERROR_USAGE, "the snapshot's %s has no node %s",
                               is_owned ? "tree of owners" : "dominator tree", hf_settings_get(settings, key));
    return under ? choose_owned(heap, under, &group_out->id) : NULL;
}

hf_amount hf_heap_estimate(const hf_heap *heap, hf_sample_sum part)
{
    return hf_heap_sites_are_exact(heap) ? part.sampled : hf_sample_sum_share(part, heap->whole, heap->total);
}

const char *hf_heap_group_type(const hf_heap *heap, const hf_group *group)
{
    return hf_type_name(heap->code, heap->graph.shapes.items[group->shape].type);
}
