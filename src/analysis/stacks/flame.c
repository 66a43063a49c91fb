/* Each side gives its own heaviest nodes, and the flame is their union. A node that only one side gave is then counted
 * on the other by walking that side's stacks down to it. */
#include "analysis/stacks/flame.h"

#include "analysis/stacks/call_paths.h"
#include "analysis/stacks/tree_walk.h"

static hf_error *add_node(hf_flame *flame, hf_call_paths *paths, uint32_t parent, const char *name, uint32_t *node_out)
{
    HF_TRY(hf_call_paths_extend(paths, parent, name, node_out));
    if (*node_out < flame->nodes.count)
        return NULL;
    return hf_vector_push(&flame->nodes, (hf_flame_node){name, {"", "", 0}, parent});
}

static void take_count(hf_flame_node *node, size_t side, const hf_tree_node *given)
{
    node->sides[side] = (hf_flame_count){given->samples, given->self_samples, true};
    if (given->samples)
        node->place = given->place;
}

/* `numbers` gets the flame's node for each of the tree's. */
static hf_error *merge_tree(hf_flame *flame, size_t side, hf_call_paths *paths, hf_u32_vector *numbers)
{
    const hf_call_tree *tree = &flame->trees[side];
    for (size_t i = 0; i < tree->ancestors.count; i++)
        take_count(&flame->nodes.items[i], side, &tree->ancestors.items[i]);

    numbers->count = 0;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const hf_tree_node *given = &tree->nodes.items[i];
        uint32_t number = (uint32_t)flame->zoomed;
        if (i > 0)
            HF_TRY(add_node(flame, paths, numbers->items[given->parent], given->name, &number));
        HF_TRY(hf_vector_push(numbers, number));
        take_count(&flame->nodes.items[number], side, given);
    }
    return NULL;
}

static hf_error *merge_trees(hf_flame *flame, const hf_tree_query *query, hf_call_paths *paths, hf_u32_vector *numbers)
{
    HF_TRY(hf_vector_push(&flame->nodes, (hf_flame_node){query->root ? query->root : HF_NAME_ALL, {"", "", 0}}));
    uint32_t zoomed = 0;
    for (size_t i = 0; i < query->path.count; i++)
        HF_TRY(add_node(flame, paths, zoomed, query->path.items[i], &zoomed));
    flame->zoomed = zoomed;

    for (size_t side = 0; side < flame->side_count; side++)
        HF_TRY(merge_tree(flame, side, paths, numbers));
    return NULL;
}

typedef struct {
    hf_label label;
    bool wanted;           /* it, or a node below it, is not known */
    uint32_t first_child;  /* of the wanted ones; 0 for none */
    uint32_t next_sibling; /* likewise */
    hf_tree_cursors cursors;
} visit;

static bool plan_visits(const hf_flame *flame, size_t side, visit *visits)
{
    const hf_strings *names = &flame->trees[side].labels.names;
    for (size_t number = flame->nodes.count; number-- > 0;) {
        const hf_flame_node *node = &flame->nodes.items[number];
        visit *planned = &visits[number];
        planned->wanted |= !node->sides[side].known;
        if (!planned->wanted)
            continue;
        if (!*node->name || !hf_strings_find(names, node->name, strlen(node->name), &planned->label))
            planned->label = HF_NO_LABEL;
        if (number == 0)
            return true;
        visits[node->parent].wanted = true;
        planned->next_sibling = visits[node->parent].first_child;
        visits[node->parent].first_child = (uint32_t)number;
    }
    return false;
}

static hf_error *count_node(hf_tree_walk *walk, visit *visits, size_t number, hf_flame_count *count_out)
{
    visit *current = &visits[number];
    HF_TRY(hf_tree_walk_step(walk, &current->cursors, current->label));
    *count_out = (hf_flame_count){0, walk->self_samples, true};
    for (size_t i = 0; i < current->cursors.count; i++)
        count_out->samples += current->cursors.items[i].samples;
    hf_vector_deinit(&current->cursors);

    for (uint32_t child = current->first_child; child; child = visits[child].next_sibling) {
        if (visits[child].label == HF_NO_LABEL)
            continue;
        hf_tree_group *group = &walk->groups[visits[child].label];
        HF_TRY(hf_vector_extend(&visits[child].cursors, group->count));
        group->destination = visits[child].cursors.items;
    }
    hf_tree_walk_distribute(walk);
    return NULL;
}

static hf_error *count_wanted(hf_flame *flame, size_t side, bool has_root, hf_tree_walk *walk, visit *visits)
{
    if (!plan_visits(flame, side, visits))
        return NULL;

    HF_TRY(hf_tree_walk_init(walk));
    if (has_root) {
        HF_TRY(hf_tree_walk_start_at(walk, visits[0].label, &visits[0].cursors));
    } else {
        visits[0].label = HF_NO_LABEL;
        HF_TRY(hf_tree_walk_start(walk, &visits[0].cursors));
    }
    for (size_t number = 0; number < flame->nodes.count; number++) {
        if (visits[number].wanted)
            HF_TRY(count_node(walk, visits, number, &flame->nodes.items[number].sides[side]));
    }
    return NULL;
}

static hf_error *count_unknown(hf_flame *flame, size_t side, const hf_weighted_stacks *weighted,
                               const hf_tree_query *query)
{
    visit *visits = hf_array_new(visit, flame->nodes.count);
    if (!visits)
        return &hf_out_of_memory;

    hf_tree_walk walk = {weighted, &flame->trees[side].labels, query->callers};
    hf_error *error = count_wanted(flame, side, query->root != NULL, &walk, visits);
    hf_tree_walk_deinit(&walk);
    for (size_t number = 0; number < flame->nodes.count; number++)
        hf_vector_deinit(&visits[number].cursors);
    hf_free(visits);
    return error;
}

typedef struct {
    hf_flame_node node;
    uint32_t number; /* before the sorting */
    double weight;
} sibling;

typedef struct {
    uint32_t size; /* of its subtree */
    uint32_t number;
    uint32_t next_child;
} placement;

static int compare_siblings(const void *left_sibling, const void *right_sibling)
{
    const sibling *left = left_sibling;
    const sibling *right = right_sibling;
    if (left->node.parent != right->node.parent)
        return HF_COMPARE(left->node.parent, right->node.parent);
    if (left->weight != right->weight)
        return HF_COMPARE(right->weight, left->weight);
    return strcmp(left->node.name, right->node.name);
}

static void renumber_nodes(hf_flame *flame, sibling *siblings, placement *places)
{
    size_t count = flame->nodes.count;
    for (size_t number = count - 1; number > 0; number--) {
        const hf_flame_node *node = &flame->nodes.items[number];
        siblings[number] = (sibling){*node, (uint32_t)number, 0};
        for (size_t side = 0; side < flame->side_count; side++)
            siblings[number].weight += (double)node->sides[side].samples * hf_flame_unit(flame, side);
        places[node->parent].size += ++places[number].size;
    }
    hf_sort(siblings + 1, count - 1, sizeof *siblings, compare_siblings);

    places[0].next_child = 1;
    for (size_t i = 1; i < count; i++) {
        placement *parent = &places[siblings[i].node.parent];
        placement *place = &places[siblings[i].number];
        place->number = parent->next_child;
        place->next_child = place->number + 1;
        parent->next_child += place->size;
        flame->nodes.items[place->number] = siblings[i].node;
        flame->nodes.items[place->number].parent = parent->number;
    }
}

/* One side's nodes are in order as they come. */
static hf_error *sort_union(hf_flame *flame)
{
    sibling *siblings = hf_array_new(sibling, flame->nodes.count);
    placement *places = hf_array_new(placement, flame->nodes.count);
    hf_error *error = siblings && places ? NULL : &hf_out_of_memory;
    if (!error)
        renumber_nodes(flame, siblings, places);
    hf_free(places);
    hf_free(siblings);
    return error;
}

static uint64_t samples_under(const hf_weighted_stacks *weighted, const hf_labels *labels, const bool *matches)
{
    uint64_t samples = 0;
    for (hf_stack_id id = 0; id < weighted->stacks.count;) {
        const hf_stack_node *stack = &weighted->stacks.nodes[id];
        bool matched = false;
        for (uint32_t i = labels->first[stack->location]; i < labels->first[stack->location + 1]; i++)
            matched |= matches[labels->labels.items[i]];
        uint64_t total = hf_weighted_total(weighted, id);
        samples += matched ? total : 0;
        id = matched || total == 0 ? stack->end : id + 1;
    }
    return samples;
}

static hf_error *count_matched(hf_flame *flame, size_t side, const hf_weighted_stacks *weighted, const char *search)
{
    hf_pattern *pattern;
    HF_TRY(hf_pattern_create(search, &pattern));
    const hf_labels *labels = &flame->trees[side].labels;
    bool *matches = hf_array_new(bool, hf_labels_count(labels));
    hf_error *error = matches ? NULL : &hf_out_of_memory;
    for (hf_label label = 1; !error && label < hf_labels_count(labels); label++)
        error = hf_pattern_match(pattern, hf_label_name(labels, label), &matches[label]);
    if (!error)
        flame->matched[side] = samples_under(weighted, labels, matches);
    hf_free(matches);
    hf_pattern_destroy(pattern);
    return error;
}

hf_error *hf_flame_compute(const hf_weighted_stacks *sides, size_t side_count, const hf_tree_query *query,
                           const char *search, hf_flame *flame)
{
    flame->side_count = side_count;
    flame->searched = search != NULL;
    hf_tree_query share = *query;
    share.limit /= side_count;
    for (size_t side = 0; side < side_count; side++) {
        HF_TRY(hf_call_tree_compute(&sides[side], &share, &flame->trees[side]));
        if (search)
            HF_TRY(count_matched(flame, side, &sides[side], search));
    }

    hf_call_paths paths = {0};
    hf_u32_vector numbers = {0};
    hf_error *error = merge_trees(flame, query, &paths, &numbers);
    hf_vector_deinit(&numbers);
    hf_call_paths_deinit(&paths);
    HF_TRY(error);

    for (size_t side = 0; side < side_count; side++)
        HF_TRY(count_unknown(flame, side, &sides[side], query));
    return side_count > 1 ? sort_union(flame) : NULL;
}

void hf_flame_deinit(hf_flame *flame)
{
    hf_vector_deinit(&flame->nodes);
    for (size_t side = 0; side < HF_FLAME_MAX_SIDES; side++)
        hf_call_tree_deinit(&flame->trees[side]);
}
