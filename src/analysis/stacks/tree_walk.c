#include "analysis/stacks/tree_walk.h"

enum {
    PREFETCH_DISTANCE = 16,
    STACKS_AT_ONCE = 1024,
};

hf_error *hf_tree_walk_init(hf_tree_walk *walk)
{
    size_t count = hf_labels_count(walk->labels);
    walk->groups = hf_array_new(hf_tree_group, count);
    return walk->groups ? hf_vector_reserve(&walk->reached, count) : &hf_out_of_memory;
}

void hf_tree_walk_deinit(hf_tree_walk *walk)
{
    hf_vector_deinit(&walk->reached);
    hf_free(walk->groups);
    hf_vector_deinit(&walk->moved);
    hf_vector_deinit(&walk->pending);
}

hf_error *hf_tree_walk_start(const hf_tree_walk *walk, hf_tree_cursors *cursors)
{
    const hf_stack_column *column = walk->column;
    if (!walk->callers)
        return hf_vector_push(cursors, (hf_tree_cursor){0, 0, hf_column_total(column, 0)});

    /* Which stacks have samples is unpredictable, so each is written, and kept by moving the count past it. */
    for (size_t id = 0; id < column->stacks.count;) {
        HF_TRY(hf_vector_reserve(cursors, cursors->count + STACKS_AT_ONCE));
        size_t count = cursors->count;
        for (size_t end = HF_MIN(id + STACKS_AT_ONCE, column->stacks.count); id < end; id++) {
            uint64_t samples = hf_column_self(column, (hf_stack_id)id);
            uint32_t position = walk->labels->first[column->stacks.nodes[id].location + 1];
            cursors->items[count] = (hf_tree_cursor){(hf_stack_id)id, position, samples};
            count += samples > 0;
        }
        cursors->count = count;
    }
    return NULL;
}

hf_error *hf_tree_walk_start_at(const hf_tree_walk *walk, hf_label label, hf_tree_cursors *cursors)
{
    const hf_stack_column *column = walk->column;
    const hf_labels *labels = walk->labels;
    for (hf_stack_id id = 0; id < column->stacks.count;) {
        const hf_stack_node *node = &column->stacks.nodes[id];
        uint64_t samples = hf_column_total(column, id);
        uint32_t position = labels->first[node->location];
        uint32_t end = labels->first[node->location + 1];
        while (position < end && labels->labels.items[position] != label)
            position++;
        if (samples && position < end)
            HF_TRY(hf_vector_push(cursors, (hf_tree_cursor){id, position + !walk->callers, samples}));
        id = samples && position == end ? id + 1 : node->end;
    }
    return NULL;
}

static inline hf_tree_group *group_of(const hf_tree_walk *walk, hf_tree_cursor cursor)
{
    return &walk->groups[walk->labels->labels.items[hf_tree_walk_passed(walk, cursor)]];
}

static inline hf_error *arrive(hf_tree_walk *walk, hf_tree_cursor cursor, hf_label label)
{
    hf_tree_group *group = &walk->groups[label];
    if (group->count++ == 0)
        walk->reached.items[walk->reached.count++] = label;
    group->samples += cursor.samples;
    return hf_vector_push(&walk->moved, cursor);
}

/* The stack of a cursor that comes a little later. Cursors lie far apart, and waiting for memory is most of a step. */
static inline hf_stack_id upcoming(const hf_tree_cursors *cursors, size_t index)
{
    return cursors->items[HF_MIN(index + PREFETCH_DISTANCE, cursors->count - 1)].stack;
}

/* A cursor that runs out of frames in its location is left pending, to go on in the stack's children. */
static inline hf_error *advance_in_location(hf_tree_walk *walk, hf_tree_cursor cursor, hf_label folded)
{
    const hf_labels *labels = walk->labels;
    uint32_t end = labels->first[walk->column->stacks.nodes[cursor.stack].location + 1];
    while (cursor.position < end) {
        hf_label label = labels->labels.items[cursor.position++];
        if (label != folded)
            return arrive(walk, cursor, label);
    }
    return hf_vector_push(&walk->pending, cursor);
}

static hf_error *step_to_callees(hf_tree_walk *walk, const hf_tree_cursors *cursors, hf_label folded)
{
    const hf_stack_column *column = walk->column;
    const hf_stack_node *nodes = column->stacks.nodes;
    walk->pending.count = 0;
    for (size_t index = 0; index < cursors->count; index++) {
        HF_PREFETCH(&nodes[upcoming(cursors, index)]);
        HF_PREFETCH(&column->before[upcoming(cursors, index)]);
        HF_TRY(advance_in_location(walk, cursors->items[index], folded));
    }

    for (size_t index = 0; index < walk->pending.count; index++) {
        hf_stack_id parent = walk->pending.items[index].stack;
        walk->self_samples += hf_column_self(column, parent);
        for (hf_stack_id child = parent + 1; child < nodes[parent].end; child = nodes[child].end) {
            hf_tree_cursor cursor = {child, walk->labels->first[nodes[child].location], hf_column_total(column, child)};
            if (cursor.samples)
                HF_TRY(advance_in_location(walk, cursor, folded));
        }
    }
    return NULL;
}

/* The stacks that a cursor went through whole on its way out: the ancestors of `from`, as far out as `to`. Another
 * cursor that enters one of them must end up in the same place, so the two merge. This keeps the sets small, and a
 * long recursion from being walked once for each of its levels. */
typedef struct {
    hf_stack_id from;
    hf_stack_id to;
} trail;

static void merge_with_trail(hf_tree_walk *walk, trail previous, uint64_t samples)
{
    if (previous.to == 0) {
        walk->self_samples += samples;
        return;
    }
    hf_tree_cursor *arrived = &walk->moved.items[walk->moved.count - 1];
    arrived->samples += samples;
    group_of(walk, *arrived)->samples += samples;
}

static hf_error *advance_outwards(hf_tree_walk *walk, hf_tree_cursor cursor, hf_label folded, trail *previous)
{
    const hf_stack_node *nodes = walk->column->stacks.nodes;
    const hf_labels *labels = walk->labels;
    hf_stack_id from = cursor.stack;
    while (cursor.stack != 0) {
        while (cursor.position > labels->first[nodes[cursor.stack].location]) {
            hf_label label = labels->labels.items[--cursor.position];
            if (label != folded) {
                *previous = (trail){from, cursor.stack};
                return arrive(walk, cursor, label);
            }
        }
        cursor.stack = nodes[cursor.stack].parent;
        if (cursor.stack >= previous->to && cursor.stack < previous->from && previous->from < nodes[cursor.stack].end) {
            merge_with_trail(walk, *previous, cursor.samples);
            previous->from = from;
            return NULL;
        }
        cursor.position = labels->first[nodes[cursor.stack].location + 1];
    }
    walk->self_samples += cursor.samples;
    *previous = (trail){from, 0};
    return NULL;
}

hf_error *hf_tree_walk_step(hf_tree_walk *walk, const hf_tree_cursors *cursors, hf_label folded)
{
    for (size_t index = 0; index < walk->reached.count; index++)
        walk->groups[walk->reached.items[index]] = (hf_tree_group){0};
    walk->reached.count = 0;
    walk->moved.count = 0;
    walk->self_samples = 0;
    if (!walk->callers)
        return step_to_callees(walk, cursors, folded);

    trail previous = {0};
    for (size_t index = 0; index < cursors->count; index++) {
        const hf_stack_node *nodes = walk->column->stacks.nodes;
        HF_PREFETCH(&nodes[upcoming(cursors, index + PREFETCH_DISTANCE)]);
        HF_PREFETCH(&nodes[nodes[upcoming(cursors, index)].parent]);
        HF_TRY(advance_outwards(walk, cursors->items[index], folded, &previous));
    }
    return NULL;
}

void hf_tree_walk_distribute(hf_tree_walk *walk)
{
    for (size_t index = 0; index < walk->moved.count; index++) {
        hf_tree_group *group = group_of(walk, walk->moved.items[index]);
        if (group->destination)
            *group->destination++ = walk->moved.items[index];
    }
}

/* `cursors` is scratch space. */
static hf_error *follow_opposite(hf_tree_walk *opposite, hf_label label, const hf_tree_query *query,
                                 hf_tree_cursors *cursors, hf_tree_cursor *start)
{
    cursors->count = 0;
    HF_TRY(hf_vector_push(
        cursors,
        (hf_tree_cursor){start->stack, opposite->callers ? start->position - 1 : start->position + 1, start->samples}));
    for (size_t index = 0; index < query->opposite.count && start->samples; index++) {
        HF_TRY(hf_tree_walk_step(opposite, cursors, query->keep_recursion ? HF_NO_LABEL : label));
        label = hf_labels_find_given(opposite->labels, query->opposite.items[index]);
        start->samples = label == HF_NO_LABEL ? 0 : opposite->groups[label].samples;
        if (start->samples == 0)
            break;
        HF_TRY(hf_vector_reserve(cursors, opposite->groups[label].count));
        cursors->count = opposite->groups[label].count;
        opposite->groups[label].destination = cursors->items;
        hf_tree_walk_distribute(opposite);
    }
    return NULL;
}

hf_error *hf_tree_walk_narrow(const hf_tree_walk *walk, hf_label label, const hf_tree_query *query,
                              hf_tree_cursors *cursors)
{
    if (query->opposite.count == 0)
        return NULL;

    hf_tree_walk opposite = {walk->column, walk->labels, !walk->callers};
    hf_tree_cursors scratch = {0};
    hf_error *error = hf_tree_walk_init(&opposite);
    size_t kept = 0;
    for (size_t index = 0; !error && index < cursors->count; index++) {
        cursors->items[kept] = cursors->items[index];
        error = follow_opposite(&opposite, label, query, &scratch, &cursors->items[kept]);
        kept += cursors->items[kept].samples > 0;
    }
    cursors->count = kept;
    hf_vector_deinit(&scratch);
    hf_tree_walk_deinit(&opposite);
    return error;
}

static uint64_t samples_under(const hf_stack_column *column, const hf_labels *labels, const bool *matches)
{
    uint64_t samples = 0;
    for (hf_stack_id id = 0; id < column->stacks.count;) {
        const hf_stack_node *stack = &column->stacks.nodes[id];
        bool matched = false;
        for (uint32_t index = labels->first[stack->location]; index < labels->first[stack->location + 1]; index++)
            matched |= matches[labels->labels.items[index]];
        uint64_t total = hf_column_total(column, id);
        samples += matched ? total : 0;
        id = matched || total == 0 ? stack->end : id + 1;
    }
    return samples;
}

hf_error *hf_tree_walk_search(const hf_tree_walk *walk, const char *search, uint64_t *samples_out)
{
    hf_pattern *pattern;
    HF_TRY(hf_pattern_create(search, &pattern));
    bool *matches = hf_array_new(bool, hf_labels_count(walk->labels));
    hf_error *error = matches ? NULL : &hf_out_of_memory;
    for (hf_label label = 1; !error && label < hf_labels_count(walk->labels); label++)
        error = hf_pattern_match(pattern, hf_label_name(walk->labels, label), &matches[label]);
    if (!error)
        *samples_out = samples_under(walk->column, walk->labels, matches);
    hf_free(matches);
    hf_pattern_destroy(pattern);
    return error;
}
