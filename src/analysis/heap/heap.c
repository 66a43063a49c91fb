#include "analysis/heap/heap.h"

#include <math.h>

#include "analysis/heap/names.h"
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

static hf_error *name_source(const hf_heap *heap, hf_error *error)
{
    return error && error->kind != HF_ERROR_MEMORY ? hf_error_prefix(error, "%s", heap->source->name) : error;
}

/* The analyses rely on the roots being the program's only successors, and on nothing else pointing at either. */
static hf_error *check_roots(const hf_heap_graph *graph)
{
    size_t root_count = graph->roots.count;
    bool sound = graph->node_count > root_count && graph->first_edge[1] == root_count &&
                 hf_node_shape(graph, HF_PROGRAM_NODE)->space == HF_SPACE_NONE;
    for (uint32_t edge = 0; sound && edge < root_count; edge++)
        sound = graph->edges[edge] == edge + 1;
    for (size_t edge = root_count; sound && edge < graph->first_edge[graph->node_count]; edge++)
        sound = graph->edges[edge] > root_count;
    return sound ? NULL : hf_error_create(HF_ERROR_DAMAGED, "the snapshot confuses its roots with its blocks");
}

/* Scaling to the exact total gives the sampled sites whatever was allocated while nothing was sampled. */
static void warn_of_missing_samples(const hf_heap *heap)
{
    const hf_heap_graph *graph = &heap->graph;
    if (hf_heap_sites_are_exact(heap) || graph->word_size == 0)
        return;
    double expected = (double)heap->total.bytes / (graph->word_size / 8.0) * graph->sample_rate;
    double found = (double)heap->all_samples.samples;
    if (found < 0.8 * expected && found < expected - 6 * sqrt(expected))
        hf_warn(heap->source->warnings,
                "%s: only about %.0f%% of the snapshot was allocated while sampling was on, so sites are overstated",
                heap->source->name, 100 * found / expected);
}

static hf_error *load(hf_heap *heap, unsigned parts)
{
    hf_heap_graph *graph = &heap->graph;
    HF_TRY(heap->source->load_snapshot(heap->source, heap->snapshot, parts, graph));
    HF_TRY(name_source(heap, check_roots(graph)));
    HF_VALIDATE(hf_heap_graph_fault(graph, heap->code));
    /* A whole binding, often a small helper, says less than a line does. */
    heap->site_depth = graph->frames_are_bindings ? 3 : 1;
    for (hf_node_id node = 1; node < graph->node_count; node++)
        hf_amount_add(&heap->total, hf_node_amount(graph, node));
    for (size_t index = 0; index < graph->samples.count; index++)
        hf_sample_sum_add(&heap->all_samples, hf_sample_sum_of(graph, &graph->samples.items[index]));
    warn_of_missing_samples(heap);
    return NULL;
}

hf_error *hf_heap_open(hf_source *source, size_t index, unsigned parts, hf_heap **heap_out)
{
    hf_heap *heap = hf_new(hf_heap);
    if (!heap)
        return &hf_out_of_memory;
    *heap = (hf_heap){.source = source, .code = &source->profile.code, .snapshot = index};
    hf_error *error = load(heap, parts);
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
    hf_heap_graph_deinit(&heap->graph);
    hf_heap_sites_deinit(&heap->sites);
    hf_holders_deinit(&heap->holders);
    hf_folded_tree_deinit(&heap->dominators);
    hf_folded_tree_deinit(&heap->paths);
    hf_free(heap);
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

hf_error *hf_heap_need_holders(hf_heap *heap)
{
    if (heap->holders.of_node)
        return NULL;
    hf_error *error = hf_holders_compute(&heap->graph, heap->code, &heap->holders);
    if (error)
        hf_holders_deinit(&heap->holders);
    return name_source(heap, error);
}

/* Consumes the tree, and the error with which it was computed. */
static hf_error *fold(hf_heap *heap, hf_error *error, hf_spanning_tree *tree, hf_folded_tree *folded)
{
    if (!error)
        error = hf_heap_need_holders(heap);
    if (!error)
        error = hf_folded_tree_compute(&heap->graph, &heap->holders, tree, folded);
    hf_spanning_tree_deinit(tree);
    if (error)
        hf_folded_tree_deinit(folded);
    return error;
}

hf_error *hf_heap_dominators(const hf_heap *heap, hf_spanning_tree *tree)
{
    return name_source(heap, hf_dominators_compute(&heap->graph, tree));
}

hf_error *hf_heap_need_dominators(hf_heap *heap)
{
    if (heap->dominators.groups.count > 0)
        return NULL;
    hf_spanning_tree tree = {0};
    return fold(heap, hf_heap_dominators(heap, &tree), &tree, &heap->dominators);
}

hf_error *hf_heap_need_paths(hf_heap *heap)
{
    if (heap->paths.groups.count > 0)
        return NULL;
    HF_TRY(hf_heap_need_holders(heap));
    hf_spanning_tree tree = {0};
    return fold(heap, hf_shortest_paths_compute(&heap->graph, &heap->holders, &tree), &tree, &heap->paths);
}

hf_error *hf_heap_choose_group(hf_heap *heap, const hf_settings *settings, const char *key, hf_group_id *group_out)
{
    size_t group = 0;
    HF_TRY(hf_settings_count(settings, key, &group));
    HF_TRY(hf_heap_need_dominators(heap));
    if (group >= heap->dominators.groups.count)
        return hf_error_create(HF_ERROR_USAGE, "the snapshot's dominator tree has no node %s",
                               hf_settings_get(settings, key));
    *group_out = (hf_group_id)group;
    return NULL;
}

hf_amount hf_heap_estimate(const hf_heap *heap, hf_sample_sum part)
{
    return hf_heap_sites_are_exact(heap) ? part.sampled : hf_sample_sum_share(part, heap->all_samples, heap->total);
}

const char *hf_heap_group_type(const hf_heap *heap, const hf_group *group)
{
    return hf_type_name(heap->code, heap->graph.shapes.items[group->shape].type);
}
