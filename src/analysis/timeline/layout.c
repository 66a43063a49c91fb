#include "analysis/timeline/layout.h"

/* The rows of one process, as a binary tree whose leaves hold when each row is free again and whose inner nodes hold
 * the earliest of those. Node 1 is the root, and the leaves are the second half. */
typedef struct {
    hf_u64_vector free_at;
    uint32_t used;
} row_tree;

typedef struct {
    hf_timeline *timeline;
    hf_vector(row_tree) trees; /* by process */
    hf_track failures;
    hf_track unresolved;
} planner;

/* Keeps a leaf beyond the rows in use, so that a search always finds one. */
static hf_error *make_room(row_tree *tree)
{
    size_t leaves = tree->free_at.count / 2;
    if (tree->used < leaves)
        return NULL;

    size_t grown = HF_MAX(2 * leaves, 16);
    HF_TRY(hf_vector_extend(&tree->free_at, 2 * grown));
    uint64_t *nodes = tree->free_at.items;
    memcpy(nodes + grown, nodes + leaves, leaves * sizeof *nodes);
    for (size_t node = grown - 1; node > 0; node--)
        nodes[node] = HF_MIN(nodes[2 * node], nodes[2 * node + 1]);
    return NULL;
}

static uint32_t first_free_row(const row_tree *tree, uint32_t from, uint64_t time)
{
    const uint64_t *nodes = tree->free_at.items;
    size_t leaves = tree->free_at.count / 2;
    size_t node = leaves + from;
    while (nodes[node] > time) {
        while (node & 1)
            node /= 2;
        node++;
    }
    while (node < leaves)
        node = 2 * node + (nodes[2 * node] > time);
    return (uint32_t)(node - leaves);
}

static void occupy(row_tree *tree, uint32_t row, uint64_t until)
{
    uint64_t *nodes = tree->free_at.items;
    size_t node = tree->free_at.count / 2 + row;
    tree->used = HF_MAX(tree->used, row + 1);
    for (; node > 0 && nodes[node] != until; node /= 2) {
        nodes[node] = until;
        until = HF_MIN(until, nodes[node ^ 1]);
    }
}

static hf_error *place(planner *plan, hf_task_index index, uint64_t start, uint64_t end)
{
    hf_timeline *timeline = plan->timeline;
    const hf_task *task = hf_timeline_task(timeline, index);
    HF_TRY(hf_vector_extend(&plan->trees, (size_t)task->process + 1));
    row_tree *tree = &plan->trees.items[task->process];
    HF_TRY(make_room(tree));

    uint32_t from = task->parent == HF_NO_TASK_INDEX ? 0 : timeline->lines.items[task->parent].row;
    if (from > HF_MAX_ROW_DRIFT && hf_timeline_task(timeline, task->parent)->end < end &&
        first_free_row(tree, 0, start) < from - HF_MAX_ROW_DRIFT)
        from = 0;
    uint32_t row = first_free_row(tree, from, start);
    occupy(tree, row, end + 1);
    timeline->lines.items[index].row = row;
    return NULL;
}

static hf_error *enter(planner *plan, hf_task_index index, uint64_t start, uint64_t end)
{
    hf_timeline *timeline = plan->timeline;
    const hf_task *task = hf_timeline_task(timeline, index);
    hf_line *placed = &timeline->lines.items[index];
    placed->row += timeline->first_rows.items[task->process];

    if (hf_task_has_failed(task))
        HF_TRY(hf_track_add(&plan->failures, end, end, index, placed->row));
    if (placed->is_unresolved)
        HF_TRY(hf_track_add(&plan->unresolved, end, end, index, placed->row));
    return hf_bands_add_line(&timeline->rows, timeline->levels, placed->row, index, start, end);
}

/* Merges the lines that start with their tasks and those that start late, each of which are in order. */
static HF_ALWAYS_INLINE hf_error *each_line(planner *plan, hf_error *(*visit)(planner *plan, hf_task_index index,
                                                                              uint64_t start, uint64_t end))
{
    const hf_timeline *timeline = plan->timeline;
    const hf_track *late = &timeline->late_starts;
    const hf_task *tasks = timeline->tasks.tasks.items;
    size_t next_late = 0;
    for (size_t next = 0; next < timeline->lines.count || next_late < late->count;) {
        if (next < timeline->lines.count && timeline->lines.items[next].starts_late) {
            next++;
            continue;
        }
        bool is_late = next_late < late->count &&
                       (next == timeline->lines.count || late->items[next_late].start <= tasks[next].start);
        hf_task_index index = is_late ? late->items[next_late].task : (hf_task_index)next;
        uint64_t start = is_late ? late->items[next_late++].start : tasks[next++].start;
        HF_TRY(visit(plan, index, start, HF_MAX(start, tasks[index].end)));
    }
    return NULL;
}

/* What is pending lasts to the end, but for a continuation that never ran and an object that is no promise. */
static void finish_tasks(hf_timeline *timeline)
{
    hf_string_id promise;
    hf_strings_find(&timeline->source->profile.code.names, "promise", strlen("promise"), &promise);
    for (size_t index = 0; index < timeline->lines.count; index++) {
        hf_task *task = &timeline->tasks.tasks.items[index];
        hf_line *line = &timeline->lines.items[index];
        if (task->state != HF_TASK_PENDING)
            continue;
        line->is_unresolved = !task->is_object || (promise && task->kind == promise);
        if (line->is_span)
            task->end = HF_MAX(task->end, hf_timeline_task(timeline, task->parent)->end);
        else if (line->is_unresolved && !line->is_dormant)
            task->end = timeline->end_time;
    }
}

static hf_error *lay_out(planner *plan)
{
    hf_timeline *timeline = plan->timeline;
    hf_tasks_count(&timeline->tasks, &timeline->totals);
    finish_tasks(timeline);
    HF_TRY(each_line(plan, place));
    for (size_t process = 0; process < plan->trees.count; process++) {
        HF_TRY(hf_vector_push(&timeline->first_rows, timeline->row_count));
        timeline->row_count += plan->trees.items[process].used;
    }

    timeline->levels = hf_band_levels(timeline->row_count);
    HF_TRY(each_line(plan, enter));
    hf_vector_deinit(&timeline->late_starts);
    HF_TRY(hf_bands_of_marks(&timeline->failures, timeline->levels, &plan->failures));
    return hf_bands_of_marks(&timeline->unresolved, timeline->levels, &plan->unresolved);
}

hf_error *hf_timeline_lay_out(hf_timeline *timeline)
{
    planner plan = {.timeline = timeline};
    hf_error *error = lay_out(&plan);
    for (size_t process = 0; process < plan.trees.count; process++)
        hf_vector_deinit(&plan.trees.items[process].free_at);
    hf_vector_deinit(&plan.trees);
    hf_vector_deinit(&plan.failures);
    hf_vector_deinit(&plan.unresolved);
    return error;
}
