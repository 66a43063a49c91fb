/* Every group of a folded tree that has some of the set ends a distinct path. To keep them few, a path under
 * 1/MERGE_BELOW_ONE_IN of the whole is merged with its neighbours, from the leaves up, until the bundle is that large
 * or has reached its root. In a sum, paths with the same root and types are one. */
#include "analysis/heap/paths.h"

#include "analysis/heap/names.h"

#include <math.h>

enum {
    MERGE_BELOW_ONE_IN = 40,
    ENOUGH_SAMPLES = 10,
};

typedef struct {
    hf_group_id last_group;
    uint32_t path_count;
    hf_amount amount;
} bundle;

typedef struct {
    hf_amount amount; /* of the set's blocks in the group */
    hf_sample_sum named_by_sample;
    bundle small_paths; /* at and under it */
} group_share;

typedef struct {
    hf_paths *paths;
    const hf_heap *heap;
    const hf_folded_tree *tree;
    group_share *shares; /* by group */
    hf_amount total;
    hf_vector(bundle) ends;
    hf_map counted; /* path and group, where the group is in the count of the path's step */
} finder;

static bool is_owned(const finder *state)
{
    return state->tree == &state->heap->owned;
}

static hf_sample_sum samples_of_group(const hf_folded_tree *tree, hf_group_id id)
{
    hf_sample_sum all = {0};
    size_t end = hf_folded_tree_first_samples(tree, id + 1);
    for (size_t index = hf_folded_tree_first_samples(tree, id); index < end; index++)
        hf_sample_sum_add(&all, tree->samples.items[index].sum);
    return all;
}

/* With enough samples, a group's own exact size is a better scale for them than the heap's. */
static hf_amount estimate_in_group(const finder *state, hf_group_id id)
{
    hf_sample_sum all = samples_of_group(state->tree, id);
    if (all.samples + all.outside_samples < ENOUGH_SAMPLES)
        return hf_heap_estimate(state->heap, state->shares[id].named_by_sample);
    return hf_sample_sum_share(state->shares[id].named_by_sample, all, state->tree->groups.items[id].self);
}

static void add_estimates(finder *state, const hf_node_set *set)
{
    const hf_heap_graph *graph = &state->heap->graph;
    for (size_t index = 0; index < graph->samples.count; index++) {
        const hf_node_sample *sample = &graph->samples.items[index];
        if (set->nodes[sample->node] == HF_NAMED_BY_SAMPLE)
            hf_sample_sum_add(&state->shares[hf_group_of_node(state->tree, sample->node)].named_by_sample,
                              hf_sample_sum_of(graph, sample));
    }
    hf_running_share running = {.whole = set->by_site, .total = set->estimate};
    for (hf_group_id id = 1; id < state->tree->groups.count; id++) {
        group_share *share = &state->shares[id];
        if (!hf_amount_is_empty(share->named_by_sample.sampled))
            hf_amount_add(&share->amount, set->keeps_estimate ? hf_running_share_next(&running, share->named_by_sample)
                                                              : estimate_in_group(state, id));
    }
    state->paths->is_estimated |= running.whole.samples + running.whole.outside_samples > 0;
    state->paths->error =
        hypot(state->paths->error, hf_sample_sum_error(set->by_site, state->heap->whole, state->heap->total));
}

static void measure_groups(finder *state, const hf_node_set *set)
{
    const hf_heap_graph *graph = &state->heap->graph;
    bool has_estimates = false;
    for (hf_node_id node = 1; node < graph->node_count; node++) {
        if (set->nodes[node] != HF_LEFT_OUT && hf_node_shape(graph, node)->outside.sampled_bytes > 0)
            hf_outside_total_add(&state->paths->outside, hf_node_shape(graph, node));
        if (set->nodes[node] == HF_NAMED_BY_SAMPLE && !hf_heap_sites_are_exact(state->heap))
            has_estimates = true;
        else if (set->nodes[node] != HF_LEFT_OUT)
            hf_amount_add(&state->shares[hf_group_of_node(state->tree, node)].amount, hf_node_amount(graph, node));
    }
    if (has_estimates)
        add_estimates(state, set);
    for (hf_group_id id = 1; id < state->tree->groups.count; id++)
        hf_amount_add(&state->total, state->shares[id].amount);
}

static void join_bundle(bundle *joined, hf_group_id group, bundle added)
{
    if (added.path_count == 0)
        return;
    joined->last_group = joined->path_count == 0 ? added.last_group : group;
    joined->path_count += added.path_count;
    hf_amount_add(&joined->amount, added.amount);
}

static int compare_ends(const void *left_item, const void *right_item)
{
    const bundle *left = left_item;
    const bundle *right = right_item;
    int order = HF_COMPARE(hf_amount_weight(right->amount), hf_amount_weight(left->amount));
    if (order != 0)
        return order;
    return HF_COMPARE(hf_pair(left->last_group, left->path_count), hf_pair(right->last_group, right->path_count));
}

static hf_error *find_ends(finder *state)
{
    uint64_t least = HF_MAX(1, hf_amount_weight(state->total) / MERGE_BELOW_ONE_IN);
    for (hf_group_id id = (hf_group_id)state->tree->groups.count - 1; id > 0; id--) {
        hf_group_id parent = state->tree->groups.items[id].parent;
        bundle own = {id, hf_amount_is_empty(state->shares[id].amount) ? 0 : 1, state->shares[id].amount};
        bundle *small = &state->shares[id].small_paths;
        if (hf_amount_weight(own.amount) >= least)
            HF_TRY(hf_vector_push(&state->ends, own));
        else
            join_bundle(small, id, own);

        if (small->path_count > 0 && (parent == 0 || hf_amount_weight(small->amount) >= least))
            HF_TRY(hf_vector_push(&state->ends, *small));
        else
            join_bundle(&state->shares[parent].small_paths, parent, *small);
    }
    hf_vector_sort(&state->ends, compare_ends);
    return NULL;
}

static hf_fields fields_of(const hf_code *code, uint32_t numbers, const hf_field_names *labels)
{
    hf_fields fields = {.numbers = numbers, .has_more_names = labels->has_more};
    for (size_t index = 0; index < HF_MAX_FIELD_NAMES && labels->names[index] != 0; index++)
        fields.names[index] = hf_code_name(code, labels->names[index]);
    return fields;
}

hf_step hf_step_of(const hf_heap *heap, const hf_folded_tree *tree, hf_group_id id)
{
    const hf_group *group = &tree->groups.items[id];
    const char *name = tree == &heap->owned && group->is_holder ? heap->owners.list.items[group->holder].name
                                                                : hf_heap_group_type(heap, group);
    hf_step step = {name, id, group->count, hf_group_is_linked(group), group->indirect, group->leads_back};
    step.fields = fields_of(heap->code, group->fields, &group->labels);
    step.links = fields_of(heap->code, group->link_fields, &group->link_labels);

    /* These hang from their block as a whole. */
    hf_outside_kind kind = heap->graph.shapes.items[group->shape].outside.kind;
    if (kind == HF_OUTSIDE_DECLARED || kind == HF_OUTSIDE_FIBER_STACK || kind == HF_OUTSIDE_PINNED)
        step.fields = (hf_fields){0};
    hf_frame written = hf_innermost_frame(heap->code, heap->graph.shapes.items[group->shape].location);
    if (written.line != 0 && hf_slice_ends_with(hf_slice_of(step.type), ".(fun)")) {
        step.file = hf_base_name(hf_code_name(heap->code, written.file));
        step.line = written.line;
    }
    return step;
}

static void join_fields(hf_heap_files *files, hf_fields *joined, const hf_fields *added)
{
    joined->numbers |= added->numbers;
    joined->has_more_names |= added->has_more_names;
    for (size_t index = 0; index < HF_MAX_FIELD_NAMES && added->names[index]; index++) {
        size_t place = 0;
        while (place < HF_MAX_FIELD_NAMES && joined->names[place] &&
               strcmp(joined->names[place], added->names[index]) != 0)
            place++;
        if (place == HF_MAX_FIELD_NAMES)
            joined->has_more_names = true;
        else if (!joined->names[place])
            joined->names[place] = hf_heap_files_keep(files, added->names[index]);
    }
}

static void join_step(hf_heap_files *files, hf_step *joined, hf_step added)
{
    if (!joined->type && added.file) {
        joined->file = hf_heap_files_keep(files, added.file);
        joined->line = added.line;
    } else if (joined->line != added.line) {
        joined->file = NULL;
    }
    joined->type = joined->type ? joined->type : hf_heap_files_keep(files, added.type);
    joined->group = added.group;
    joined->count += added.count;
    joined->linked |= added.linked;
    joined->leads_back |= added.leads_back;
    joined->indirect |= added.indirect;
    join_fields(files, &joined->fields, &added.fields);
    join_fields(files, &joined->links, &added.links);
}

/* The first sharer is the path's own root. Kinds and kept names are equal only where their addresses are. */
static void join_sharers(hf_heap_files *files, hf_path *path, const hf_holder *holder)
{
    uint32_t earlier_count = path->sharer_count;
    for (uint32_t index = 1; index < holder->sharer_count; index++) {
        hf_root_label sharer = hf_heap_files_root(files, holder->sharers[index]);
        uint32_t place = files->is_sum ? 0 : path->sharer_count;
        while (place < path->sharer_count &&
               (path->sharers[place].name != sharer.name || path->sharers[place].kind != sharer.kind))
            place++;
        if (place == HF_COUNT(path->sharers))
            path->has_more_sharers = true;
        else if (place == path->sharer_count)
            path->sharers[path->sharer_count++] = sharer;
    }
    bool differs = path->sharer_count != earlier_count || earlier_count != holder->sharer_count - 1;
    path->is_partly_shared |= path->merged_count > 0 && differs;
}

static hf_error *find_path(finder *state, const hf_lineage *lineage, size_t *index_out)
{
    hf_paths *paths = state->paths;
    const hf_group *groups = state->tree->groups.items;
    hf_holder_id top = groups[lineage->groups[0]].holder;
    hf_path path = {is_owned(state) ? hf_heap_files_owner(&paths->files, top) : hf_heap_files_root(&paths->files, top)};
    for (uint32_t depth = 0; paths->files.is_sum && depth < lineage->count; depth++) {
        const char *name =
            depth > 0 ? hf_step_of(state->heap, state->tree, lineage->groups[depth]).type : path.root.name;
        hf_buffer_append(&paths->files.key, name, strlen(name) + 1);
    }
    hf_buffer_append_text(&paths->files.key, path.root.kind);
    HF_TRY(hf_heap_files_find_row(&paths->files, paths->paths.rows.count, index_out));
    if (*index_out < paths->paths.rows.count)
        return NULL;

    path.tie = paths->files.is_sum ? path.root.name : "";
    path.arrival = *index_out;
    path.step_count = lineage->count - 1;
    path.steps = hf_arena_allocate(&paths->steps, lineage->count, sizeof *path.steps);
    return path.steps ? hf_vector_push(&paths->paths.rows, path) : &hf_out_of_memory;
}

static hf_error *add_path(finder *state, bundle end)
{
    hf_heap_files *files = &state->paths->files;
    hf_lineage lineage = hf_lineage_of(state->tree, end.last_group);
    size_t index;
    HF_TRY(find_path(state, &lineage, &index));
    hf_path *path = &state->paths->paths.rows.items[index];
    for (uint32_t depth = 1; depth < lineage.count; depth++) {
        uint64_t *visits = hf_map_slot(&state->counted, hf_pair((uint32_t)index, lineage.groups[depth]));
        if (!visits)
            return &hf_out_of_memory;
        if ((*visits)++ == 0)
            join_step(files, &path->steps[depth - 1], hf_step_of(state->heap, state->tree, lineage.groups[depth]));
    }

    if (!is_owned(state)) {
        const hf_holder *holder = &state->heap->holders.list.items[state->tree->groups.items[end.last_group].holder];
        if (!state->paths->follows_dominators)
            join_sharers(files, path, holder);
        path->has_more_sharers |= holder->has_more_sharers;
    }
    path->last_group = end.last_group;
    path->merged_count = HF_MAX(path->merged_count, end.path_count);
    hf_amount_add(&path->amount, end.amount);
    hf_spread_add(&path->spread, files, hf_amount_weight(end.amount));
    return hf_heap_files_error(files);
}

/* Who else holds an owner's blocks is known for the owner, and not for each path. */
static hf_error *choose_tree(finder *state, const hf_node_set *set)
{
    hf_paths *paths = state->paths;
    hf_heap *heap = paths->files.heap;
    if (paths->follows_dominators || !set->is_of_owners) {
        state->tree = paths->follows_dominators ? &heap->dominators : &heap->paths;
        return paths->follows_dominators ? hf_heap_need_dominators_of_nodes(heap) : hf_heap_need_paths(heap);
    }
    state->tree = &heap->owned;
    paths->owner = paths->files.is_sum ? 0 : set->owner;
    return hf_heap_need_owned(heap);
}

hf_error *hf_paths_add(hf_paths *paths, const hf_node_set *set)
{
    finder state = {paths, paths->files.heap};
    HF_TRY(choose_tree(&state, set));
    state.shares = hf_array_new(group_share, state.tree->groups.count);
    if (!state.shares)
        return &hf_out_of_memory;
    paths->selector = set->selector;
    paths->matched = paths->matched == HF_MATCHED_NOTHING ? set->matched : paths->matched;

    measure_groups(&state, set);
    hf_error *error = find_ends(&state);
    for (size_t index = 0; !error && index < state.ends.count; index++)
        error = add_path(&state, state.ends.items[index]);
    hf_free(state.shares);
    hf_vector_deinit(&state.ends);
    hf_map_deinit(&state.counted);
    return error;
}

static int compare_paths(const void *left_item, const void *right_item)
{
    const hf_path *left = left_item;
    const hf_path *right = right_item;
    int order = HF_COMPARE(hf_amount_weight(right->amount), hf_amount_weight(left->amount));
    order = order != 0 ? order : strcmp(left->tie, right->tie);
    return order != 0 ? order : HF_COMPARE(left->arrival, right->arrival);
}

static void add_amount(void *sum, const void *path)
{
    hf_amount_add(&((hf_path *)sum)->amount, ((const hf_path *)path)->amount);
}

void hf_paths_finish(hf_paths *paths, size_t limit)
{
    static const hf_ranking_rules rules = {compare_paths, add_amount};
    hf_ranking_cut(&paths->paths, &rules, limit);
}

void hf_paths_deinit(hf_paths *paths)
{
    hf_heap_files_deinit(&paths->files);
    hf_vector_deinit(&paths->paths.rows);
    hf_arena_deinit(&paths->steps);
}
