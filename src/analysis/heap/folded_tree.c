/* One pass over the spanning tree puts each node in a group, which depends only on its parent's group and its own
 * type and holder. The first time that such a step is taken, it leads:
 *
 * - to the same group, if the types are equal: a spine;
 * - to an ancestor that the same step between types led to: a spine that alternates between types. Equal types alone
 *   would not do here, as unrelated records often have one size;
 * - otherwise to a new group. At the depth limit that is a sibling rather than a child.
 *
 * Irregular data, such as syntax trees, could give nearly a group a block. When the groups outgrow their budget, the
 * pass starts again with a lower depth limit.
 *
 * The dominator tree is folded while it is walked, so it needs no array by node. */
#include "analysis/heap/folded_tree.h"

enum {
    HOLDER_DEPTH = 1,
    MIN_GROUP_BUDGET = 200000,
    NODES_PER_GROUP = 64,
    HABIT_BITS = 12,
};

/* Where a node has gone. */
typedef struct {
    hf_group_id group;
    uint32_t chain_length; /* of the members of that group that lead to it, itself included */
    bool is_entry;
} placement;

/* A step of the walk that was taken lately. Taking it again only adds to counts, which wait here. */
typedef struct {
    uint64_t from;    /* the dominator's group and the node's shape; 0 while there is none */
    uint64_t through; /* the dominator's shape and field, if those are noted */
    hf_group_id group;
    bool is_entry;
    uint32_t count;
    uint32_t longest;
} habit;

typedef struct {
    const hf_heap_graph *graph;
    hf_tree_holders holders;
    hf_folded_tree *folded;
    uint32_t depth_limit;
    size_t budget;

    uint32_t *type_of_shape; /* counted from 1 */
    hf_strings types;        /* also types together with a holder, where that changes */
    hf_map steps;            /* group and type -> group */

    /* For a spanning tree. */
    const hf_spanning_tree *tree;
    uint32_t *chain_length; /* by place */

    /* For the dominators. */
    const hf_dominance *dominance;
    habit *habits;
    hf_node_bits sampled;
    hf_group_id *group_of_sampled; /* by rank */
    hf_error *error;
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

static inline bool has_notable_fields(const hf_heap_graph *graph, hf_node_id node)
{
    return graph->edge_field && node > graph->roots.count &&
           graph->first_edge[node + 1] - graph->first_edge[node] <= HF_MAX_NAMED_FIELDS;
}

static void note_field(const hf_heap_graph *graph, hf_node_id parent, hf_node_id node, bool is_entry, hf_group *group)
{
    for (uint32_t edge = graph->first_edge[parent]; edge < graph->first_edge[parent + 1]; edge++) {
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

/* Changes the parent's placement into the node's. */
static hf_error *fold_node(folder *state, hf_node_id node, hf_node_id parent_node, placement *placed)
{
    hf_group_id parent = placed->group;
    if (parent == 0 && !hf_node_root(state->graph, node))
        HF_TRY(find_holder(state, node, &parent));

    const hf_group *above = &state->folded->groups.items[parent];
    bool too_deep = above->depth >= state->depth_limit && !above->is_holder;
    hf_group_id from = too_deep ? above->parent : parent;
    hf_group_id id;
    HF_TRY(from == 0 ? find_holder(state, node, &id) : take_step(state, from, node, &id));

    hf_group *group = &state->folded->groups.items[id];
    *placed = (placement){id, id == parent ? placed->chain_length + 1 : 1, group->parent == from && id != parent};
    state->folded->groups.items[parent].leads_back |= state->folded->groups.items[parent].parent == id;
    group->count++;
    group->entries += placed->is_entry;
    group->longest = HF_MAX(group->longest, placed->chain_length);
    hf_amount_add(&group->self, hf_node_amount(state->graph, node));
    if (too_deep && placed->is_entry)
        group->indirect = true;
    else if (has_notable_fields(state->graph, parent_node))
        note_field(state->graph, parent_node, node, placed->is_entry, group);
    return NULL;
}

static bool is_within_budget(const folder *state)
{
    return state->folded->groups.count <= state->budget;
}

static hf_error *fold_places(folder *state)
{
    const hf_spanning_tree *tree = state->tree;
    hf_group_id *found_as = state->folded->found_as;
    for (uint32_t place = 1; place < state->graph->node_count && is_within_budget(state); place++) {
        hf_node_id parent = tree->node[tree->parent[place]];
        placement placed = {found_as[parent], state->chain_length[tree->parent[place]]};
        HF_TRY(fold_node(state, tree->node[place], parent, &placed));
        found_as[tree->node[place]] = placed.group;
        state->chain_length[place] = placed.chain_length;
    }
    return NULL;
}

static void end_habit(const folder *state, habit *ended)
{
    hf_group *group = &state->folded->groups.items[ended->group];
    group->count += ended->count;
    group->entries += ended->is_entry ? ended->count : 0;
    group->longest = HF_MAX(group->longest, ended->longest);
    hf_amount_add(&group->self,
                  hf_amount_times(hf_shape_amount(&state->graph->shapes.items[(uint32_t)ended->from]), ended->count));
    *ended = (habit){0};
}

/* Gives the node's mark. Unless `slot` is NULL, the step becomes that habit. */
static uint64_t fold_afresh(folder *state, hf_arrival arrival, habit *slot, uint64_t from, uint64_t through)
{
    placement placed = {(hf_group_id)(arrival.mark >> 32), (uint32_t)arrival.mark};
    state->error = fold_node(state, arrival.node, arrival.dominator, &placed);
    if (slot) {
        end_habit(state, slot);
        *slot = (habit){from, through, placed.group, placed.is_entry};
    }
    return hf_pair(placed.group, placed.chain_length);
}

/* A mark is a group and a chain's length. A node has its dominator's holder, unless that is the program, so a habit
 * need not know holders. */
static HF_ALWAYS_INLINE bool fold_arrival(void *context, hf_arrival *arrival)
{
    folder *state = context;
    const hf_heap_graph *graph = state->graph;
    hf_group_id parent = (hf_group_id)(arrival->mark >> 32);
    bool is_noted = has_notable_fields(graph, arrival->dominator);
    bool may_repeat = parent != 0 && (!is_noted || arrival->edge != HF_NO_EDGE);
    uint64_t from = hf_pair(parent, graph->shape[arrival->node]);
    uint64_t through =
        is_noted && may_repeat ? hf_pair(graph->shape[arrival->dominator] + 1, graph->edge_field[arrival->edge]) : 0;
    habit *known = &state->habits[hf_hash_slot(from + (through << 16), HABIT_BITS)];

    if (may_repeat && known->from == from && known->through == through) {
        uint32_t chain_length = (known->group == parent) * (uint32_t)arrival->mark + 1;
        known->count++;
        known->longest = HF_MAX(known->longest, chain_length);
        arrival->mark = hf_pair(known->group, chain_length);
    } else {
        arrival->mark = fold_afresh(state, *arrival, may_repeat ? known : NULL, from, through);
        if (state->error || !is_within_budget(state))
            return false;
    }
    if (state->folded->found_as)
        state->folded->found_as[arrival->node] = (hf_group_id)(arrival->mark >> 32);
    else if (HF_UNLIKELY(hf_node_bits_has(&state->sampled, arrival->node)))
        state->group_of_sampled[hf_node_bits_rank(&state->sampled, arrival->node)] = (hf_group_id)(arrival->mark >> 32);
    return true;
}

static hf_error *fold_dominators(folder *state)
{
    hf_dominator_walk walk;
    hf_error *error = hf_dominator_walk_init(&walk, state->graph, state->dominance);
    if (!error)
        error = hf_dominator_walk_run(&walk, state->graph, state->dominance, fold_arrival, state);
    hf_dominator_walk_deinit(&walk);
    for (size_t index = 0; index < (size_t)1 << HABIT_BITS; index++)
        end_habit(state, &state->habits[index]);
    return error ? error : state->error;
}

static hf_error *fold_all(folder *state)
{
    static const uint32_t depth_limits[] = {HF_MAX_FOLDED_DEPTH, 16, 10, 6, 4, HOLDER_DEPTH + 1};
    size_t budget = HF_MAX(MIN_GROUP_BUDGET, state->graph->node_count / NODES_PER_GROUP);
    for (size_t attempt = 0; attempt == 0 || !is_within_budget(state); attempt++) {
        state->depth_limit = depth_limits[attempt];
        state->budget = attempt + 1 < HF_COUNT(depth_limits) ? budget : SIZE_MAX;
        hf_map_deinit(&state->steps);
        state->folded->groups.count = 0;
        HF_TRY(hf_vector_push(&state->folded->groups, (hf_group){.count = 1, .entries = 1}));
        HF_TRY(state->tree ? fold_places(state) : fold_dominators(state));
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
        hf_group_id found = folded->found_as
                                ? folded->found_as[sample->node]
                                : state->group_of_sampled[hf_node_bits_rank(&state->sampled, sample->node)];
        hf_group_id group = folded->renumbered.items[found];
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
    hf_group *placed = hf_array_new(hf_group, kept_count);

    hf_error *error = &hf_out_of_memory;
    if (order && placed && !hf_vector_extend(&state->folded->renumbered, count)) {
        place_groups(groups, order, count, state->folded->renumbered.items, placed);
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
    state->type_of_shape = hf_array_new(uint32_t, state->graph->shapes.count);
    if (!state->type_of_shape)
        return &hf_out_of_memory;
    HF_TRY(number_types(state));
    HF_TRY(fold_all(state));
    return renumber_groups(state);
}

static void folder_deinit(folder *state)
{
    hf_free(state->type_of_shape);
    hf_strings_deinit(&state->types);
    hf_map_deinit(&state->steps);
    hf_free(state->chain_length);
    hf_free(state->habits);
    hf_node_bits_deinit(&state->sampled);
    hf_free(state->group_of_sampled);
}

hf_error *hf_folded_tree_compute(const hf_heap_graph *graph, hf_tree_holders holders, const hf_spanning_tree *tree,
                                 hf_shelf *shelf, hf_folded_tree *folded)
{
    folder state = {.graph = graph, .holders = holders, .tree = tree, .folded = folded};
    state.chain_length = hf_array_new(uint32_t, graph->node_count);
    bool has_memory = state.chain_length && hf_shelf_array_new(shelf, &folded->found_as, graph->node_count);
    hf_error *error = has_memory ? fold(&state) : &hf_out_of_memory;
    folder_deinit(&state);
    return error;
}

static hf_error *prepare_walk(folder *state)
{
    const hf_heap_graph *graph = state->graph;
    HF_TRY(hf_node_bits_init(&state->sampled, graph));
    for (size_t index = 0; index < graph->samples.count; index++)
        hf_node_bits_add(&state->sampled, graph->samples.items[index].node);
    hf_node_bits_number(&state->sampled);
    state->group_of_sampled = hf_array_new(hf_group_id, state->sampled.count);
    state->habits = hf_array_new(habit, (size_t)1 << HABIT_BITS);
    return state->group_of_sampled && state->habits ? NULL : &hf_out_of_memory;
}

hf_error *hf_folded_dominators_compute(const hf_heap_graph *graph, const hf_holder_id *holder_of_node,
                                       const hf_dominance *dominance, hf_folded_tree *folded)
{
    folder state = {.graph = graph, .holders = {holder_of_node}, .dominance = dominance, .folded = folded};
    hf_error *error = prepare_walk(&state);
    if (!error)
        error = fold(&state);
    folder_deinit(&state);
    return error;
}

void hf_folded_tree_deinit(hf_folded_tree *folded)
{
    hf_vector_deinit(&folded->groups);
    hf_vector_deinit(&folded->samples);
    hf_free(folded->found_as);
    hf_vector_deinit(&folded->renumbered);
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
