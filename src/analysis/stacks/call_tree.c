/* A whole call tree can have millions of nodes, and a report needs hundreds. So the tree is grown heaviest node first,
 * from a priority queue of the children of those already taken, and what is never taken is never worked out. */
#include "analysis/stacks/call_tree.h"

#include <math.h>
#include <string.h>

#include "analysis/stacks/tree_walk.h"
#include "base/units.h"

#define DEFAULT_LIMIT 100
#define DEFAULT_MIN_PERCENT 0.5

typedef struct {
    hf_tree_node node;
    hf_label label;
    hf_tree_cursors cursors;
} candidate;

typedef struct {
    const hf_tree_query *query;
    hf_call_tree *tree;
    hf_tree_walk walk;
    uint64_t min_samples;
    candidate current;
    hf_vector(candidate) queue; /* a binary heap */
} grower;

hf_error *hf_tree_query_parse(const hf_settings *settings, hf_tree_query *query_out)
{
    const char *percent = hf_settings_get(settings, "min-percent");
    bool has_size = percent || hf_settings_get(settings, "limit");
    *query_out = (hf_tree_query){.callers = hf_settings_get(settings, "callers") != NULL,
                                 .root = hf_settings_get(settings, "root"),
                                 .keep_recursion = hf_settings_get(settings, "keep-recursion") != NULL,
                                 .limit = has_size ? SIZE_MAX : DEFAULT_LIMIT,
                                 .depth = SIZE_MAX,
                                 .min_percent = has_size ? 0 : DEFAULT_MIN_PERCENT};
    HF_TRY(hf_grouping_parse(settings, &query_out->by));
    HF_TRY(hf_settings_count(settings, "limit", &query_out->limit));
    HF_TRY(hf_settings_count(settings, "depth", &query_out->depth));
    if (percent && !(hf_parse_number(hf_slice_of(percent), &query_out->min_percent) && query_out->min_percent >= 0 &&
                     query_out->min_percent <= 100))
        return hf_error_create(HF_ERROR_USAGE, "--min-percent takes a number from 0 to 100, not \"%s\"", percent);

    const char *name;
    for (size_t position = 0; (name = hf_settings_next(settings, "path", &position));)
        HF_TRY(hf_vector_push(&query_out->path, name));
    return NULL;
}

void hf_tree_query_deinit(hf_tree_query *query)
{
    hf_vector_deinit(&query->path);
    hf_vector_deinit(&query->opposite);
}

static bool comes_before(const hf_tree_node *first, const hf_tree_node *second)
{
    if (first->samples != second->samples)
        return first->samples > second->samples;
    if (first->parent != second->parent)
        return first->parent < second->parent;
    return strcmp(first->name, second->name) < 0;
}

static void sift_up(candidate *queue, size_t index)
{
    candidate moving = queue[index];
    for (; index > 0 && comes_before(&moving.node, &queue[(index - 1) / 2].node); index = (index - 1) / 2)
        queue[index] = queue[(index - 1) / 2];
    queue[index] = moving;
}

static candidate take_heaviest(grower *state)
{
    candidate *queue = state->queue.items;
    candidate heaviest = queue[0];
    size_t last = --state->queue.count;
    size_t hole = 0;
    for (size_t child = 1; child < last; hole = child, child = 2 * hole + 1) {
        child += child + 1 < last && comes_before(&queue[child + 1].node, &queue[child].node);
        queue[hole] = queue[child];
    }
    if (last > 0) {
        queue[hole] = queue[last];
        sift_up(queue, hole);
    }
    return heaviest;
}

/* Has the next distribution fill `cursors`, which is empty, with the group of this label. */
static hf_error *claim_group(grower *state, hf_label label, hf_tree_cursors *cursors)
{
    hf_tree_group *group = &state->walk.groups[label];
    cursors->items = hf_reallocate(NULL, group->count, sizeof *cursors->items);
    if (!cursors->items)
        return &hf_out_of_memory;
    cursors->count = cursors->capacity = group->count;
    group->destination = cursors->items;
    return NULL;
}

static hf_error *queue_children(grower *state, uint32_t parent)
{
    hf_tree_walk *walk = &state->walk;
    HF_TRY(hf_vector_reserve(&state->queue, state->queue.count + walk->reached.count));
    for (size_t index = 0; index < walk->reached.count; index++) {
        hf_label label = walk->reached.items[index];
        if (walk->groups[label].samples < state->min_samples)
            continue;

        candidate child = {.node = {.name = hf_label_name(walk->labels, label),
                                    .parent = parent,
                                    .depth = state->current.node.depth + 1,
                                    .samples = walk->groups[label].samples},
                           .label = label};
        HF_TRY(claim_group(state, label, &child.cursors));
        state->queue.items[state->queue.count] = child;
        sift_up(state->queue.items, state->queue.count++);
    }
    hf_tree_walk_distribute(walk);
    return NULL;
}

static const hf_frame *heaviest_frame(const grower *state)
{
    const hf_tree_cursors *cursors = &state->current.cursors;
    if (state->current.label == HF_NO_LABEL || cursors->count == 0)
        return NULL;

    hf_tree_cursor heaviest = cursors->items[0];
    for (size_t index = 1; index < cursors->count; index++) {
        if (cursors->items[index].samples > heaviest.samples)
            heaviest = cursors->items[index];
    }
    return state->walk.labels->frames.items[hf_tree_walk_passed(&state->walk, heaviest)];
}

/* Steps the current node, and gives it as it is before any child is taken. */
static hf_error *examine_current(grower *state, hf_tree_node *node_out)
{
    hf_label folded = state->query->keep_recursion ? HF_NO_LABEL : state->current.label;
    HF_TRY(hf_tree_walk_step(&state->walk, &state->current.cursors, folded));
    *node_out = state->current.node;
    node_out->place = hf_place_of(state->walk.weighted->code, heaviest_frame(state));
    node_out->self_samples = state->walk.self_samples;
    node_out->rest_samples = node_out->samples - node_out->self_samples;
    return NULL;
}

static hf_error *add_current(grower *state)
{
    hf_tree_node node;
    HF_TRY(examine_current(state, &node));

    hf_call_tree *tree = state->tree;
    if (tree->nodes.count >= UINT32_MAX)
        return hf_error_create(HF_ERROR_LIMIT, "the tree has more than 4 billion nodes; give a smaller --limit");
    HF_TRY(hf_vector_push(&tree->nodes, node));
    if (node.depth > 0) {
        tree->nodes.items[node.parent].rest_samples -= node.samples;
        tree->nodes.items[node.parent].child_count++;
    }
    return node.depth < state->query->depth ? queue_children(state, (uint32_t)tree->nodes.count - 1) : NULL;
}

static void rename_root(grower *state, const char *name)
{
    const hf_labels *labels = state->walk.labels;
    state->current.label = hf_tree_walk_label(&state->walk, name);
    state->current.node.name = state->current.label == HF_NO_LABEL ? name : hf_label_name(labels, state->current.label);
}

static hf_error *descend(grower *state, const char *name)
{
    hf_tree_node ancestor;
    HF_TRY(examine_current(state, &ancestor));
    hf_vector_deinit(&state->current.cursors);
    rename_root(state, name);

    hf_label label = state->current.label;
    state->current.node.samples = label == HF_NO_LABEL ? 0 : state->walk.groups[label].samples;
    if (state->current.node.samples)
        HF_TRY(claim_group(state, label, &state->current.cursors));
    hf_tree_walk_distribute(&state->walk);

    ancestor.depth = (uint32_t)state->tree->ancestors.count;
    ancestor.parent = ancestor.depth ? ancestor.depth - 1 : 0;
    ancestor.child_count = 1;
    ancestor.rest_samples -= state->current.node.samples;
    return hf_vector_push(&state->tree->ancestors, ancestor);
}

static hf_error *find_root(grower *state)
{
    const hf_tree_query *query = state->query;
    candidate *root = &state->current;
    *root = (candidate){.node.name = HF_NAME_ALL, .label = HF_NO_LABEL};
    if (query->root) {
        rename_root(state, query->root);
        HF_TRY(hf_tree_walk_start_at(&state->walk, root->label, &root->cursors));
        HF_TRY(hf_tree_walk_narrow(&state->walk, root->label, query, &root->cursors));
    } else {
        HF_TRY(hf_tree_walk_start(&state->walk, &root->cursors));
    }
    for (size_t index = 0; index < root->cursors.count; index++)
        root->node.samples += root->cursors.items[index].samples;

    for (size_t index = 0; index < query->path.count; index++)
        HF_TRY(descend(state, query->path.items[index]));
    return NULL;
}

/* Nodes were taken after their parents, and siblings in their final order. */
static hf_error *put_in_preorder(hf_call_tree *tree)
{
    size_t count = tree->nodes.count;
    const hf_tree_node *taken = tree->nodes.items;
    hf_tree_node *ordered = hf_array_new(hf_tree_node, count);
    struct {
        uint32_t descendants;
        uint32_t number;
        uint32_t placed; /* of the descendants */
    } *places = ordered ? hf_allocate(count, sizeof *places) : NULL;
    if (!places) {
        hf_free(ordered);
        return &hf_out_of_memory;
    }

    for (size_t index = count - 1; index > 0; index--)
        places[taken[index].parent].descendants += places[index].descendants + 1;
    ordered[0] = taken[0];
    for (size_t index = 1; index < count; index++) {
        uint32_t parent = taken[index].parent;
        uint32_t number = places[parent].number + 1 + places[parent].placed;
        places[parent].placed += places[index].descendants + 1;
        places[index].number = number;
        ordered[number] = taken[index];
        ordered[number].parent = places[parent].number;
    }
    hf_free(places);
    hf_free(tree->nodes.items);
    tree->nodes.items = ordered;
    tree->nodes.capacity = count;
    return NULL;
}

static hf_error *grow(grower *state)
{
    const hf_weighted_stacks *weighted = state->walk.weighted;
    hf_call_tree *tree = state->tree;
    HF_TRY(hf_labels_compute(weighted->code, weighted->frames, tree->by, &tree->labels));
    HF_TRY(hf_tree_walk_init(&state->walk));
    HF_TRY(find_root(state));
    double least = ceil((double)state->current.node.samples * state->query->min_percent / 100);
    state->min_samples = least < (double)UINT64_MAX ? (uint64_t)least : UINT64_MAX;

    HF_TRY(add_current(state));
    while (state->queue.count > 0 && tree->nodes.count <= state->query->limit) {
        hf_vector_deinit(&state->current.cursors);
        state->current = take_heaviest(state);
        HF_TRY(add_current(state));
    }
    return put_in_preorder(tree);
}

hf_error *hf_call_tree_compute(const hf_weighted_stacks *weighted, const hf_tree_query *query, hf_call_tree *tree)
{
    tree->by = query->by;
    tree->callers = query->callers;
    tree->scale = weighted->scale;
    tree->total_samples = hf_weighted_total(weighted, 0);

    grower state = {.query = query, .tree = tree, .walk = {weighted, &tree->labels, query->callers}};
    hf_error *error = grow(&state);
    hf_tree_walk_deinit(&state.walk);
    hf_vector_deinit(&state.current.cursors);
    for (size_t index = 0; index < state.queue.count; index++)
        hf_vector_deinit(&state.queue.items[index].cursors);
    hf_vector_deinit(&state.queue);
    return error;
}

void hf_call_tree_deinit(hf_call_tree *tree)
{
    hf_vector_deinit(&tree->nodes);
    hf_vector_deinit(&tree->ancestors);
    hf_labels_deinit(&tree->labels);
}
