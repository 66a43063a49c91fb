/* One pass over the spanning tree puts each node in a group, which depends only on its parent's group and its own
 * type and holder. The first time that such a step is taken, it leads:
 *
 * - to the same group, if the types are equal: a spine;
 * - to an ancestor that the same step between types led to: a spine that alternates between types. Equal types alone
 *   would not do here, as unrelated records often have one size;
 * - otherwise to a new group. At the depth limit that is a sibling rather than a child.
 *
 * Irregular data, such as syntax trees, could give nearly a group a block. When the groups outgrow their budget, the
 * pass starts again with a lower depth limit. */
#include "analysis/heap/folded_tree.h"

enum {
    HOLDER_DEPTH = 1,
    MIN_GROUP_BUDGET = 200000,
    NODES_PER_GROUP = 64,
};

typedef struct {
    const hf_heap_graph *graph;
    hf_tree_holders holders;
    const hf_spanning_tree *tree;
    hf_folded_tree *folded;
    uint32_t depth_limit;

    uint32_t *type_of_shape; /* counted from 1 */
    hf_strings types;        /* also types together with a holder, where that changes */
    hf_map steps;            /* group and type -> group */
    uint32_t *chain_length;  /* by place */
} folder;

static hf_error *number_types(folder *state)
{
    for (size_t index = 0; index < state->graph->shapes.count; index++) {
        const hf_shape *shape = &state->graph->shapes.items[index];
        uint32_t key[] = {shape->type, shape->location, shape->space};
        HF_TRY(hf_strings_intern(&state->types, key, sizeof key, &state->type_of_shape[index]));
    }
    return NULL;
}

static bool is_like(const folder *state, const hf_group *left, const hf_group *right)
{
    return left->depth > 0 && !left->is_holder && !right->is_holder && left->holder == right->holder &&
           state->type_of_shape[left->shape] == state->type_of_shape[right->shape];
}

/* The group that `wanted`, a child of its parent, folds into; or 0. */
static hf_group_id find_spine(const folder *state, const hf_group *wanted)
{
    const hf_group *groups = state->folded->groups.items;
    const hf_group *parent = &groups[wanted->parent];
    if (is_like(state, parent, wanted))
        return wanted->parent;
    for (hf_group_id above = parent->parent; above != 0; above = groups[above].parent) {
        if (is_like(state, &groups[above], wanted) && is_like(state, &groups[groups[above].parent], parent))
            return above;
    }
    return 0;
}

/* The map's entry for the step from a group to a node. */
static hf_error *find_step(folder *state, hf_group_id from, hf_node_id node, uint64_t **step_out)
{
    hf_holder_id holder = state->holders.of_node[node];
    uint32_t type = state->type_of_shape[state->graph->shape[node]];
    if (holder != state->folded->groups.items[from].holder) {
        uint32_t key[] = {type, holder};
        HF_TRY(hf_strings_intern(&state->types, key, sizeof key, &type));
    }
    *step_out = hf_map_find(&state->steps, hf_pair(from, type));
    if (!*step_out)
        *step_out = hf_map_slot(&state->steps, hf_pair(from, type));
    return *step_out ? NULL : &hf_out_of_memory;
}

static hf_error *take_step(folder *state, hf_group_id from, hf_node_id node, hf_group_id *to_out)
{
    uint64_t *step;
    HF_TRY(find_step(state, from, node, &step));
    if (*step == 0) {
        hf_group group = {.parent = from, .depth = state->folded->groups.items[from].depth + 1};
        group.holder = state->holders.of_node[node];
        group.shape = state->graph->shape[node];
        *step = find_spine(state, &group);
        if (*step == 0) {
            *step = state->folded->groups.count;
            HF_TRY(hf_vector_push(&state->folded->groups, group));
        }
    }
    *to_out = (hf_group_id)*step;
    return NULL;
}

/* Goes from the whole heap, or from an outer holder, to the group of a holder. */
static hf_error *enter_holder(folder *state, hf_holder_id holder, hf_group_id *group)
{
    uint64_t *step = hf_map_slot(&state->steps, hf_pair(*group, holder));
    if (!step)
        return &hf_out_of_memory;
    if (*step == 0) {
        *step = state->folded->groups.count;
        uint32_t depth = state->folded->groups.items[*group].depth + 1;
        HF_TRY(hf_vector_push(&state->folded->groups,
                              (hf_group){.parent = *group, .depth = depth, .holder = holder, .is_holder = true}));
    }
    *group = (hf_group_id)*step;
    return NULL;
}

static hf_error *find_holder(folder *state, hf_node_id node, hf_group_id *group_out)
{
    hf_holder_id holder = state->holders.of_node[node];
    *group_out = 0;
    if (state->holders.outer && state->holders.outer[holder] != 0)
        HF_TRY(enter_holder(state, state->holders.outer[holder], group_out));
    return enter_holder(state, holder, group_out);
}

static void note_label(hf_string_id label, hf_field_names *labels)
{
    for (size_t index = 0; label != 0 && index < HF_MAX_FIELD_NAMES; index++) {
        if (labels->names[index] == 0 || labels->names[index] == label) {
            labels->names[index] = label;
            return;
        }
    }
    labels->has_more = true;
}

static void note_field(const hf_heap_graph *graph, hf_node_id parent, hf_node_id node, bool is_entry, hf_group *group)
{
    uint32_t end = graph->first_edge[parent + 1];
    if (end - graph->first_edge[parent] > HF_MAX_NAMED_FIELDS || hf_node_root(graph, parent))
        return;
    for (uint32_t edge = graph->first_edge[parent]; edge < end; edge++) {
        if (graph->edges[edge] != node)
            continue;
        note_label(hf_node_label(graph, parent, graph->edge_field[edge]),
                   is_entry ? &group->labels : &group->link_labels);
        if (graph->edge_field[edge] < HF_MAX_NAMED_FIELDS)
            *(is_entry ? &group->fields : &group->link_fields) |= UINT32_C(1) << graph->edge_field[edge];
        return;
    }
    group->indirect |= is_entry;
}

static hf_error *fold_node(folder *state, uint32_t place)
{
    hf_node_id node = state->tree->node[place];
    uint32_t parent_place = state->tree->parent[place];
    hf_node_id parent_node = state->tree->node[parent_place];
    hf_group_id parent = state->folded->found_as[parent_node];
    if (parent == 0 && !hf_node_root(state->graph, node))
        HF_TRY(find_holder(state, node, &parent));

    const hf_group *above = &state->folded->groups.items[parent];
    bool too_deep = above->depth >= state->depth_limit && !above->is_holder;
    hf_group_id from = too_deep ? above->parent : parent;
    hf_group_id id;
    HF_TRY(from == 0 ? find_holder(state, node, &id) : take_step(state, from, node, &id));
    state->folded->found_as[node] = id;
    state->chain_length[place] = id == parent ? state->chain_length[parent_place] + 1 : 1;

    hf_group *group = &state->folded->groups.items[id];
    bool is_entry = group->parent == from && id != parent;
    state->folded->groups.items[parent].leads_back |= state->folded->groups.items[parent].parent == id;
    group->count++;
    group->entries += is_entry;
    group->longest = HF_MAX(group->longest, state->chain_length[place]);
    hf_amount_add(&group->self, hf_node_amount(state->graph, node));
    if (too_deep && is_entry)
        group->indirect = true;
    else if (state->graph->edge_field && parent_node != HF_PROGRAM_NODE)
        note_field(state->graph, parent_node, node, is_entry, group);
    return NULL;
}

static hf_error *fold_within_budget(folder *state, size_t budget, bool *fits_out)
{
    hf_map_deinit(&state->steps);
    state->folded->groups.count = 0;
    HF_TRY(hf_vector_push(&state->folded->groups, (hf_group){.count = 1, .entries = 1}));
    uint32_t place = 1;
    for (; place < state->graph->node_count && state->folded->groups.count <= budget; place++)
        HF_TRY(fold_node(state, place));
    *fits_out = place == state->graph->node_count;
    return NULL;
}

static hf_error *fold_all(folder *state)
{
    static const uint32_t depth_limits[] = {HF_MAX_FOLDED_DEPTH, 16, 10, 6, 4, HOLDER_DEPTH + 1};
    size_t budget = HF_MAX(MIN_GROUP_BUDGET, state->graph->node_count / NODES_PER_GROUP);
    bool fits = false;
    for (size_t attempt = 0; !fits; attempt++) {
        state->depth_limit = depth_limits[attempt];
        HF_TRY(fold_within_budget(state, attempt + 1 < HF_COUNT(depth_limits) ? budget : SIZE_MAX, &fits));
    }
    return NULL;
}

/* Leaves in each group's `end` the number of groups that are kept at and under it. */
static void sum_subtrees(hf_group *groups, size_t count)
{
    for (size_t id = count; id-- > 0;) {
        hf_group *group = &groups[id];
        hf_amount_add(&group->retained, group->self);
        if (id != 0 && hf_amount_is_empty(group->retained))
            continue;
        group->end++;
        if (id == 0)
            continue;
        hf_amount_add(&groups[group->parent].retained, group->retained);
        groups[group->parent].end += group->end;
        groups[group->parent].child_count++;
    }
}

typedef struct {
    hf_group_id id;
    hf_group_id parent;
    uint64_t weight;
} sibling;

static int compare_siblings(const void *left_item, const void *right_item)
{
    const sibling *left = left_item;
    const sibling *right = right_item;
    if (left->parent != right->parent)
        return HF_COMPARE(left->parent, right->parent);
    if (left->weight != right->weight)
        return HF_COMPARE(right->weight, left->weight);
    return HF_COMPARE(left->id, right->id);
}

/* Copies the groups to their final places. One that is dropped takes its parent's new number. */
static void place_groups(const hf_group *groups, sibling *order, size_t count, hf_group_id *new_id, hf_group *placed)
{
    for (hf_group_id id = 1; id < count; id++)
        order[id] = (sibling){id, groups[id].parent, hf_amount_weight(groups[id].retained)};
    hf_sort(order + 1, count - 1, sizeof *order, compare_siblings);

    placed[0] = groups[0];
    hf_group_id next = 1;
    for (size_t index = 1; index < count; index++) {
        hf_group group = groups[order[index].id];
        group.parent = new_id[group.parent];
        if (order[index].parent != order[index - 1].parent)
            next = group.parent + 1;
        new_id[order[index].id] = group.end == 0 ? group.parent : next;
        if (group.end == 0)
            continue;
        group.end += next;
        placed[next] = group;
        next = group.end;
    }
}

static int compare_samples(const void *left_item, const void *right_item)
{
    const hf_group_samples *left = left_item;
    const hf_group_samples *right = right_item;
    return HF_COMPARE(hf_pair(left->group, left->stack), hf_pair(right->group, right->stack));
}

static hf_error *gather_samples(folder *state)
{
    hf_folded_tree *folded = state->folded;
    hf_map *positions = &state->steps;
    hf_map_deinit(positions);
    for (size_t index = 0; index < state->graph->samples.count; index++) {
        const hf_node_sample *sample = &state->graph->samples.items[index];
        hf_group_id group = hf_group_of_node(folded, sample->node);
        uint64_t *position = hf_map_slot(positions, hf_pair(group, sample->stack));
        if (!position)
            return &hf_out_of_memory;
        if (*position == 0) {
            HF_TRY(hf_vector_push(&folded->samples, (hf_group_samples){.group = group, .stack = sample->stack}));
            *position = folded->samples.count;
        }
        hf_sample_sum_add(&folded->samples.items[*position - 1].sum, hf_sample_sum_of(state->graph, sample));
    }
    hf_vector_sort(&folded->samples, compare_samples);
    return NULL;
}

static hf_error *renumber_groups(folder *state)
{
    hf_group *groups = state->folded->groups.items;
    size_t count = state->folded->groups.count;
    sum_subtrees(groups, count);
    size_t kept_count = groups[0].end;
    sibling *order = hf_array_new(sibling, count);
    state->folded->renumbered = hf_array_new(hf_group_id, count);
    hf_group *placed = hf_array_new(hf_group, kept_count);

    hf_error *error = &hf_out_of_memory;
    if (order && state->folded->renumbered && placed) {
        place_groups(groups, order, count, state->folded->renumbered, placed);
        memcpy(groups, placed, kept_count * sizeof *placed);
        state->folded->groups.count = kept_count;
        error = gather_samples(state);
    }
    hf_free(order);
    hf_free(placed);
    return error;
}

static hf_error *fold(folder *state)
{
    if (!state->type_of_shape || !state->folded->found_as || !state->chain_length)
        return &hf_out_of_memory;
    HF_TRY(number_types(state));
    HF_TRY(fold_all(state));
    return renumber_groups(state);
}

hf_error *hf_folded_tree_compute(const hf_heap_graph *graph, hf_tree_holders holders, const hf_spanning_tree *tree,
                                 hf_folded_tree *folded)
{
    folder state = {.graph = graph, .holders = holders, .tree = tree, .folded = folded};
    state.type_of_shape = hf_array_new(uint32_t, graph->shapes.count);
    folded->found_as = hf_array_new(hf_group_id, graph->node_count);
    state.chain_length = hf_array_new(uint32_t, graph->node_count);

    hf_error *error = fold(&state);
    hf_free(state.type_of_shape);
    hf_strings_deinit(&state.types);
    hf_map_deinit(&state.steps);
    hf_free(state.chain_length);
    return error;
}

void hf_folded_tree_deinit(hf_folded_tree *folded)
{
    hf_vector_deinit(&folded->groups);
    hf_vector_deinit(&folded->samples);
    hf_free(folded->found_as);
    hf_free(folded->renumbered);
    *folded = (hf_folded_tree){0};
}

size_t hf_folded_tree_first_samples(const hf_folded_tree *folded, hf_group_id group)
{
    size_t low = 0;
    size_t high = folded->samples.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (folded->samples.items[middle].group < group)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

hf_lineage hf_lineage_of(const hf_folded_tree *tree, hf_group_id group)
{
    hf_lineage lineage = {.count = tree->groups.items[group].depth};
    for (uint32_t depth = lineage.count; depth > 0; depth--) {
        lineage.groups[depth - 1] = group;
        group = tree->groups.items[group].parent;
    }
    return lineage;
}
