#include "analysis/heap/heap.h"

#include <math.h>

#include "analysis/heap/inference.h"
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
    bool infers = parts & HF_GRAPH_SAMPLES;
    HF_TRY(heap->source->load_snapshot(heap->source, heap->snapshot, parts | (infers ? HF_GRAPH_FIELDS : 0), graph));
    HF_TRY(name_source(heap, check_roots(graph)));
    HF_VALIDATE(hf_heap_graph_fault(graph, heap->code));
    /* A whole binding, often a small helper, says less than a line does. */
    heap->site_depth = graph->frames_are_bindings ? 3 : 1;
    for (hf_node_id node = 1; node < graph->node_count; node++)
        hf_amount_add(&heap->total, hf_node_amount(graph, node));
    for (size_t index = 0; index < graph->samples.count; index++)
        hf_sample_sum_add(&heap->all_samples, hf_sample_sum_of(graph, &graph->samples.items[index]));
    warn_of_missing_samples(heap);
    if (infers)
        HF_TRY(hf_heap_infer_types(heap));
    if (!(parts & HF_GRAPH_FIELDS)) {
        hf_free(graph->edge_field);
        graph->edge_field = NULL;
        hf_vector_deinit(&graph->static_fields);
    }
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

static void drop_owners(hf_heap *heap)
{
    hf_owners_deinit(&heap->owners);
    hf_folded_tree_deinit(&heap->owned);
    hf_free(heap->parents);
    heap->parents = NULL;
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
    hf_retained_deinit(&heap->retained);
    drop_owners(heap);
    hf_buffer_deinit(&heap->owner_rules.demoted);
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
        error = hf_folded_tree_compute(&heap->graph, (hf_tree_holders){heap->holders.of_node}, tree, folded);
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
        drop_owners(heap);
    hf_buffer_deinit(&heap->owner_rules.demoted);
    heap->owner_rules = rules;
    return hf_buffer_error(&rules.demoted);
}

hf_error *hf_heap_need_owners(hf_heap *heap)
{
    if (heap->owners.of_node)
        return NULL;
    hf_error *error = hf_owners_compute(&heap->graph, heap->code, hf_amount_weight(heap->total), &heap->owner_rules,
                                        heap->source->warnings, &heap->owners);
    if (error)
        drop_owners(heap);
    return error && error->kind == HF_ERROR_USAGE ? error : name_source(heap, error);
}

static hf_error *fold_owned(hf_heap *heap, hf_owner_id *modules, hf_spanning_tree *tree)
{
    const hf_owners *owners = &heap->owners;
    for (hf_owner_id id = 1; id < owners->list.count; id++)
        modules[id] = owners->list.items[id].module;
    HF_TRY(hf_owned_paths_compute(&heap->graph, owners->of_node, &owners->starts, tree));
    return hf_folded_tree_compute(&heap->graph, (hf_tree_holders){owners->of_node, modules}, tree, &heap->owned);
}

hf_error *hf_heap_need_owned(hf_heap *heap)
{
    if (heap->owned.groups.count > 0)
        return NULL;
    HF_TRY(hf_heap_need_owners(heap));
    hf_spanning_tree tree = {0};
    hf_owner_id *modules = hf_array_new(hf_owner_id, heap->owners.list.count);
    hf_error *error = modules ? fold_owned(heap, modules, &tree) : &hf_out_of_memory;
    hf_free(modules);
    hf_spanning_tree_deinit(&tree);
    if (error)
        hf_folded_tree_deinit(&heap->owned);
    return error;
}

hf_error *hf_heap_need_retained(hf_heap *heap)
{
    if (heap->retained.weights)
        return NULL;
    hf_spanning_tree tree = {0};
    hf_error *error = hf_heap_dominators(heap, &tree);
    if (!error)
        error = hf_retained_compute(&heap->graph, &tree, &heap->retained);
    hf_spanning_tree_deinit(&tree);
    if (error)
        hf_retained_deinit(&heap->retained);
    return error;
}

hf_error *hf_heap_need_parents(hf_heap *heap)
{
    if (heap->parents)
        return NULL;
    HF_TRY(hf_heap_need_owners(heap));
    hf_spanning_tree tree = {0};
    hf_error *error = hf_owned_paths_compute(&heap->graph, heap->owners.of_node, &heap->owners.starts, &tree);
    if (!error && !(heap->parents = hf_array_new(hf_node_id, heap->graph.node_count)))
        error = &hf_out_of_memory;
    for (uint32_t place = 1; !error && place < heap->graph.node_count; place++)
        heap->parents[tree.node[place]] = tree.node[tree.parent[place]];
    hf_spanning_tree_deinit(&tree);
    return error;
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
    HF_TRY(is_owned ? hf_heap_need_owned(heap) : hf_heap_need_dominators(heap));
    *group_out = (hf_heap_group){is_owned ? &heap->owned : &heap->dominators, (hf_group_id)group};
    if (group >= group_out->tree->groups.count)
        return hf_error_create(HF_ERROR_USAGE, "the snapshot's %s has no node %s",
                               is_owned ? "tree of owners" : "dominator tree", hf_settings_get(settings, key));
    return under ? choose_owned(heap, under, &group_out->id) : NULL;
}

hf_amount hf_heap_estimate(const hf_heap *heap, hf_sample_sum part)
{
    return hf_heap_sites_are_exact(heap) ? part.sampled : hf_sample_sum_share(part, heap->all_samples, heap->total);
}

const char *hf_heap_group_type(const hf_heap *heap, const hf_group *group)
{
    return hf_type_name(heap->code, heap->graph.shapes.items[group->shape].type);
}
