/* A whole call tree can have millions of nodes, and a report needs hundreds. So the tree is grown heaviest node first,
 * from a priority queue of the children of those already taken, and what is never taken is never worked out.
 *
 * With two sides, each in turn adds its own heaviest nodes, and counts all that the tree already has. */
#include "analysis/stacks/call_tree.h"

#include <math.h>
#include <string.h>

#include "analysis/stacks/tree_walk.h"

#define NEW_NODE UINT32_MAX

typedef struct {
    const char *name;
    uint64_t samples;
    uint32_t parent_rank; /* in the order of taking */
    uint32_t parent;
    uint32_t node; /* if the tree has it already */
    hf_label label;
    hf_tree_cursors cursors;
} candidate;

/* 0 for none. */
typedef struct {
    uint32_t first_child;
    uint32_t next_sibling;
} node_links;

typedef struct {
    const hf_tree_query *query;
    hf_call_tree *tree;
    size_t side;
    bool chooses; /* otherwise it only counts the nodes that are there */
    hf_tree_walk walk;
    hf_vector(node_links) links; /* of those nodes */
    size_t queued_nodes;         /* likewise */
    uint64_t min_samples;
    uint32_t rank;
    candidate current;
    hf_vector(candidate) queue; /* a binary heap */
} grower;

void hf_tree_query_deinit(hf_tree_query *query)
{
    hf_vector_deinit(&query->path);
    hf_vector_deinit(&query->opposite);
}

static bool comes_before(const candidate *first, const candidate *second)
{
    if (first->samples != second->samples)
        return first->samples > second->samples;
    if (first->parent_rank != second->parent_rank)
        return first->parent_rank < second->parent_rank;
    return strcmp(first->name, second->name) < 0;
}

static void sift_up(candidate *queue, size_t index)
{
    candidate moving = queue[index];
    for (; index > 0 && comes_before(&moving, &queue[(index - 1) / 2]); index = (index - 1) / 2)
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
        child += child + 1 < last && comes_before(&queue[child + 1], &queue[child]);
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

static hf_error *queue_child(grower *state, hf_label label, uint32_t node)
{
    candidate child = {.name = hf_label_name(state->walk.labels, label),
                       .samples = state->walk.groups[label].samples,
                       .parent_rank = state->rank,
                       .parent = state->current.node,
                       .node = node,
                       .label = label};
    HF_TRY(claim_group(state, label, &child.cursors));
    state->queue.items[state->queue.count] = child;
    sift_up(state->queue.items, state->queue.count++);
    state->queued_nodes += node != NEW_NODE;
    return NULL;
}

static hf_error *queue_children(grower *state)
{
    hf_tree_walk *walk = &state->walk;
    const hf_tree_node *nodes = state->tree->nodes.items;
    uint32_t parent = state->current.node;
    HF_TRY(hf_vector_reserve(&state->queue, state->queue.count + walk->reached.count));
    uint32_t child = parent < state->links.count ? state->links.items[parent].first_child : 0;
    for (; child; child = state->links.items[child].next_sibling) {
        hf_label label = hf_labels_find(walk->labels, nodes[child].name);
        if (label != HF_NO_LABEL && walk->groups[label].count > 0)
            HF_TRY(queue_child(state, label, child));
    }

    bool may_grow = state->chooses && nodes[parent].depth - state->tree->root < state->query->depth;
    for (size_t index = 0; may_grow && index < walk->reached.count; index++) {
        hf_label label = walk->reached.items[index];
        if (!walk->groups[label].destination && walk->groups[label].samples >= state->min_samples)
            HF_TRY(queue_child(state, label, NEW_NODE));
    }
    hf_tree_walk_distribute(walk);
    state->rank++;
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

static hf_error *add_node(hf_call_tree *tree, const char *name, uint32_t parent)
{
    if (tree->nodes.count >= NEW_NODE)
        return hf_error_create(HF_ERROR_LIMIT, "the tree has more than 4 billion nodes; give a smaller --limit");
    hf_tree_node node = {name, hf_place_of(NULL, NULL), parent};
    if (tree->nodes.count > 0) {
        node.depth = tree->nodes.items[parent].depth + 1;
        tree->nodes.items[parent].child_count++;
    }
    return hf_vector_push(&tree->nodes, node);
}

/* Steps the current node's cursors, and gives the node its counts. */
static hf_error *count_current(grower *state)
{
    candidate *current = &state->current;
    if (current->node == NEW_NODE) {
        HF_TRY(add_node(state->tree, current->name, current->parent));
        current->node = (uint32_t)state->tree->nodes.count - 1;
    }
    HF_TRY(hf_tree_walk_step(&state->walk, &current->cursors,
                             state->query->keep_recursion ? HF_NO_LABEL : current->label));

    hf_tree_node *node = &state->tree->nodes.items[current->node];
    uint64_t self = state->walk.self_samples;
    node->sides[state->side] = (hf_tree_count){current->samples, self, current->samples - self};
    if (state->chooses && current->samples > 0)
        node->place = hf_place_of(state->walk.column->code, heaviest_frame(state));
    hf_vector_deinit(&current->cursors);
    return NULL;
}

static hf_error *descend(grower *state, const char *name)
{
    HF_TRY(count_current(state));
    candidate *current = &state->current;
    current->node++;
    current->label = hf_labels_find_given(state->walk.labels, name);
    current->samples = current->label == HF_NO_LABEL ? 0 : state->walk.groups[current->label].samples;
    if (current->samples)
        HF_TRY(claim_group(state, current->label, &current->cursors));
    hf_tree_walk_distribute(&state->walk);
    return NULL;
}

static hf_error *find_root(grower *state)
{
    const hf_tree_query *query = state->query;
    candidate *root = &state->current;
    root->label = query->root ? hf_labels_find_given(state->walk.labels, query->root) : HF_NO_LABEL;
    if (query->root) {
        HF_TRY(hf_tree_walk_start_at(&state->walk, root->label, &root->cursors));
        HF_TRY(hf_tree_walk_narrow(&state->walk, root->label, query, &root->cursors));
    } else {
        HF_TRY(hf_tree_walk_start(&state->walk, &root->cursors));
    }
    for (size_t index = 0; index < root->cursors.count; index++)
        root->samples += root->cursors.items[index].samples;

    for (size_t index = 0; index < query->path.count; index++)
        HF_TRY(descend(state, query->path.items[index]));
    return NULL;
}

static hf_error *link_nodes(grower *state)
{
    const hf_call_tree *tree = state->tree;
    HF_TRY(hf_vector_extend(&state->links, tree->nodes.count));
    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        node_links *parent = &state->links.items[tree->nodes.items[node].parent];
        state->links.items[node].next_sibling = parent->first_child;
        parent->first_child = node;
    }
    return NULL;
}

/* Candidates come ever lighter, so once one is not chosen, none is. */
static hf_error *grow(grower *state)
{
    HF_TRY(hf_tree_walk_init(&state->walk));
    HF_TRY(link_nodes(state));
    HF_TRY(find_root(state));
    double least = ceil((double)state->current.samples * state->query->min_percent / 100);
    state->min_samples = least < (double)UINT64_MAX ? (uint64_t)least : UINT64_MAX;
    HF_TRY(count_current(state));
    HF_TRY(queue_children(state));

    size_t limit = state->query->limit / state->tree->side_count;
    while (state->queue.count > 0 && (state->chooses || state->queued_nodes > 0)) {
        hf_vector_deinit(&state->current.cursors);
        state->current = take_heaviest(state);
        state->chooses &= state->rank <= limit && state->current.samples >= state->min_samples;
        if (state->current.node != NEW_NODE)
            state->queued_nodes--;
        else if (!state->chooses)
            continue;
        HF_TRY(count_current(state));
        HF_TRY(queue_children(state));
    }
    return NULL;
}

static hf_error *walk_side(hf_call_tree *tree, const hf_tree_query *query, const hf_stack_column *columns, size_t side,
                           bool chooses)
{
    grower state = {query, tree, side, chooses, {&columns[side], &tree->sides[side].labels, query->callers}};
    hf_error *error = grow(&state);
    hf_tree_walk_deinit(&state.walk);
    hf_vector_deinit(&state.links);
    hf_vector_deinit(&state.current.cursors);
    for (size_t index = 0; index < state.queue.count; index++)
        hf_vector_deinit(&state.queue.items[index].cursors);
    hf_vector_deinit(&state.queue);
    return error;
}

typedef struct {
    const hf_tree_node *node;
    double weight;
} sibling;

typedef struct {
    uint32_t size; /* of its subtree */
    uint32_t number;
    uint32_t next_child;
} placement;

static int compare_siblings(const void *first_item, const void *second_item)
{
    const sibling *first = first_item;
    const sibling *second = second_item;
    if (first->node->parent != second->node->parent)
        return HF_COMPARE(first->node->parent, second->node->parent);
    int order = HF_COMPARE(second->weight, first->weight);
    return order ? order : strcmp(first->node->name, second->node->name);
}

/* Nodes were added after their parents, and with one side siblings were added in their final order. */
static void renumber(hf_call_tree *tree, sibling *siblings, placement *places, hf_tree_node *ordered)
{
    hf_tree_node *nodes = tree->nodes.items;
    size_t count = tree->nodes.count;
    for (size_t index = count - 1; index > 0; index--) {
        const hf_tree_node *node = &nodes[index];
        siblings[index].node = node;
        places[node->parent].size += ++places[index].size;
        for (size_t side = 0; side < tree->side_count; side++) {
            siblings[index].weight += (double)node->sides[side].samples * hf_call_tree_unit(tree, side);
            nodes[node->parent].sides[side].rest_samples -= node->sides[side].samples;
        }
    }
    if (tree->side_count > 1)
        hf_sort(siblings + 1, count - 1, sizeof *siblings, compare_siblings);

    ordered[0] = nodes[0];
    places[0].next_child = 1;
    for (size_t index = 1; index < count; index++) {
        const hf_tree_node *node = siblings[index].node;
        placement *parent = &places[node->parent];
        placement *place = &places[node - nodes];
        place->number = parent->next_child;
        place->next_child = place->number + 1;
        parent->next_child += place->size;
        ordered[place->number] = *node;
        ordered[place->number].parent = parent->number;
    }
}

static hf_error *put_in_preorder(hf_call_tree *tree)
{
    size_t count = tree->nodes.count;
    sibling *siblings = hf_array_new(sibling, count);
    placement *places = hf_array_new(placement, count);
    hf_tree_node *ordered = siblings && places ? hf_array_new(hf_tree_node, count) : NULL;
    if (ordered) {
        renumber(tree, siblings, places, ordered);
        hf_free(tree->nodes.items);
        tree->nodes.items = ordered;
        tree->nodes.capacity = count;
    }
    hf_free(siblings);
    hf_free(places);
    return ordered ? NULL : &hf_out_of_memory;
}

hf_error *hf_call_tree_compute(const hf_stack_column *columns, size_t side_count, const hf_tree_query *query,
                               hf_call_tree *tree)
{
    *tree = (hf_call_tree){query->by, query->callers, query->search != NULL, side_count, .root = query->path.count};
    HF_TRY(add_node(tree, query->root ? query->root : HF_NAME_ALL, 0));
    for (uint32_t index = 0; index < query->path.count; index++)
        HF_TRY(add_node(tree, query->path.items[index], index));

    size_t counted = 0;
    for (size_t index = 0; index < side_count; index++) {
        const hf_stack_column *column = &columns[index];
        hf_tree_side *side = &tree->sides[index];
        *side = (hf_tree_side){column->scale, hf_column_total(column, 0)};
        HF_TRY(hf_labels_compute(column->code, column->frames, query->by, &side->labels));
        HF_TRY(walk_side(tree, query, columns, index, true));
        if (query->search)
            HF_TRY(hf_tree_walk_search(&(hf_tree_walk){column, &side->labels}, query->search, &side->matched_samples));
        counted = index == 0 ? tree->nodes.count : counted;
    }
    if (counted < tree->nodes.count)
        HF_TRY(walk_side(tree, query, columns, 0, false));
    return put_in_preorder(tree);
}

void hf_call_tree_deinit(hf_call_tree *tree)
{
    hf_vector_deinit(&tree->nodes);
    for (size_t side = 0; side < HF_MAX_SIDES; side++)
        hf_labels_deinit(&tree->sides[side].labels);
}
