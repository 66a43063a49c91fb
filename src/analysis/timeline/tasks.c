#include "analysis/timeline/tasks.h"

enum {
    /* The array of ids starts this far before the first, and grows by this much more for each task. */
    IDS_BEFORE_FIRST = 256,
    IDS_PER_TASK = 8,
};

void hf_tasks_deinit(hf_tasks *tasks)
{
    for (size_t process = 0; process < tasks->numbers.count; process++) {
        hf_vector_deinit(&tasks->numbers.items[process].near_ids);
        hf_map_deinit(&tasks->numbers.items[process].far_ids);
    }
    hf_vector_deinit(&tasks->numbers);
    hf_vector_deinit(&tasks->tasks);
}

static HF_ALWAYS_INLINE hf_task_index find_index(const hf_tasks *tasks, uint32_t process, uint64_t id)
{
    if (process >= tasks->numbers.count)
        return HF_NO_TASK_INDEX;
    const hf_task_numbers *numbers = &tasks->numbers.items[process];
    uint64_t place = id - numbers->first_near_id;
    if (place < numbers->near_ids.count && numbers->near_ids.items[place])
        return numbers->near_ids.items[place] - 1;
    const uint64_t *number = hf_map_find(&numbers->far_ids, id);
    return number ? (hf_task_index)(*number - 1) : HF_NO_TASK_INDEX;
}

hf_task_index hf_tasks_find(const hf_tasks *tasks, uint32_t process, uint64_t id)
{
    return find_index(tasks, process, id);
}

static hf_error *set_number(hf_task_numbers *numbers, uint64_t id, uint32_t number)
{
    if (numbers->count++ == 0)
        numbers->first_near_id = id - HF_MIN(id, (uint64_t)IDS_BEFORE_FIRST);
    uint64_t place = id - numbers->first_near_id;
    if (place > IDS_BEFORE_FIRST + IDS_PER_TASK * numbers->count)
        return hf_map_put(&numbers->far_ids, id, number);
    if (place >= numbers->near_ids.count)
        HF_TRY(hf_vector_extend(&numbers->near_ids, (size_t)place + IDS_BEFORE_FIRST));
    numbers->near_ids.items[place] = number;
    return NULL;
}

static hf_error *add_task(hf_tasks *tasks, const hf_timeline_event *event, uint64_t id, hf_task_index *index_out)
{
    if (tasks->tasks.count == HF_NO_TASK_INDEX)
        return hf_error_create(HF_ERROR_LIMIT, "the timeline has over 2^32 tasks");
    *index_out = (hf_task_index)tasks->tasks.count;
    HF_TRY(hf_vector_push(&tasks->tasks, (hf_task){.id = id,
                                                   .start = event->time,
                                                   .end = event->time,
                                                   .process = event->process,
                                                   .parent = HF_NO_TASK_INDEX,
                                                   .ended_by = HF_NO_TASK_INDEX,
                                                   .current = *index_out}));
    HF_TRY(hf_vector_extend(&tasks->numbers, (size_t)event->process + 1));
    return set_number(&tasks->numbers.items[event->process], id, *index_out + 1);
}

/* Halves the chain as it goes: a recursive loop merges each turn into the next. */
static hf_task_index follow_merges(hf_task *items, hf_task_index index)
{
    while (items[index].current != index) {
        items[index].current = items[items[index].current].current;
        index = items[index].current;
    }
    return index;
}

/* `is_new` starts another task under an id that was used before. */
static HF_ALWAYS_INLINE hf_error *find_task(hf_tasks *tasks, const hf_timeline_event *event, uint64_t id, bool is_new,
                                            hf_task_index *index_out)
{
    *index_out = HF_NO_TASK_INDEX;
    if (id == HF_NO_TASK)
        return NULL;

    hf_task_index index = find_index(tasks, event->process, id);
    if (index == HF_NO_TASK_INDEX || (is_new && tasks->tasks.items[index].created))
        return add_task(tasks, event, id, index_out);
    *index_out = follow_merges(tasks->tasks.items, index);
    hf_task *task = &tasks->tasks.items[*index_out];
    if (task->state == HF_TASK_PENDING)
        task->end = event->time;
    return NULL;
}

static void create(hf_task *task, const hf_timeline_event *event, hf_task_pair pair)
{
    /* A parent is always older, so the tasks form a forest. */
    task->parent = pair.task < pair.other ? pair.task : HF_NO_TASK_INDEX;
    task->kind = event->name;
    task->location = event->location;
    task->created = true;
    task->is_object = event->kind == HF_TIMELINE_CREATE_OBJECT;
}

/* A failure stands, though the task may go on until it is resolved, as a switch does. */
static void settle(hf_task *task, hf_task_state state, const hf_timeline_event *event, hf_task_index by)
{
    task->end = event->time;
    if (task->state != HF_TASK_PENDING && (task->state != HF_TASK_RESOLVED || state == HF_TASK_RESOLVED))
        return;
    task->state = (uint8_t)state;
    task->ended_by = by;
    task->failure = event->name;
}

static void label(hf_task *task, const hf_code *code, hf_string_id name)
{
    if (hf_is_should_resolve(code, name))
        task->should_resolve = true;
    else if (!task->label)
        task->label = name;
}

hf_error *hf_tasks_apply(hf_tasks *tasks, const hf_code *code, const hf_timeline_event *event, hf_task_pair *pair_out)
{
    bool creates = event->kind == HF_TIMELINE_CREATE || event->kind == HF_TIMELINE_CREATE_OBJECT;
    HF_TRY(find_task(tasks, event, event->task, false, &pair_out->task));
    HF_TRY(find_task(tasks, event, event->other, creates, &pair_out->other));
    hf_task *task = pair_out->task == HF_NO_TASK_INDEX ? NULL : &tasks->tasks.items[pair_out->task];
    hf_task *other = pair_out->other == HF_NO_TASK_INDEX ? NULL : &tasks->tasks.items[pair_out->other];

    if (event->kind == HF_TIMELINE_LABEL && task)
        label(task, code, event->name);
    if (!other)
        return NULL;
    if (creates && !other->created)
        create(other, event, *pair_out);
    if (event->kind == HF_TIMELINE_RESOLVE)
        settle(other, HF_TASK_RESOLVED, event, pair_out->task);
    if (event->kind == HF_TIMELINE_FAIL)
        settle(other, HF_TASK_FAILED, event, pair_out->task);
    if (event->kind == HF_TIMELINE_CANCEL)
        settle(other, HF_TASK_CANCELLED, event, pair_out->task);
    if (event->kind == HF_TIMELINE_MERGE && task && task != other) {
        settle(task, HF_TASK_MERGED, event, pair_out->other);
        task->current = pair_out->other;
        other->should_resolve |= task->should_resolve;
    }
    return NULL;
}

static void end_with_merged(hf_task *items, hf_task_index index)
{
    hf_task *task = &items[index];
    task->current = follow_merges(items, index);
    if (!task->label)
        return;
    hf_task *last = &items[task->current];
    task->end = HF_MAX(task->end, last->end);
    task->state = last->state;
    task->failure = last->failure;
    task->ended_by = task->current;
    last->is_stood_for = !last->label;
}

hf_error *hf_tasks_finish(hf_tasks *tasks, hf_code *code, uint64_t end_time)
{
    for (size_t index = 0; index < tasks->tasks.count; index++) {
        hf_task *task = &tasks->tasks.items[index];
        if (!task->should_resolve || task->state != HF_TASK_PENDING)
            continue;
        task->state = HF_TASK_FAILED;
        task->end = end_time;
        HF_TRY(hf_code_intern_name(code, hf_slice_of("should have resolved"), &task->failure));
    }
    for (hf_task_index index = 0; index < tasks->tasks.count; index++) {
        if (tasks->tasks.items[index].state == HF_TASK_MERGED)
            end_with_merged(tasks->tasks.items, index);
    }
    return NULL;
}

void hf_tasks_count(const hf_tasks *tasks, hf_timeline_totals *totals)
{
    for (size_t index = 0; index < tasks->tasks.count; index++) {
        const hf_task *task = &tasks->tasks.items[index];
        bool is_last = task->current == index;
        totals->tasks += !task->is_object;
        totals->failed += is_last && hf_task_has_failed(task);
        totals->unresolved += is_last && !task->is_object && task->state == HF_TASK_PENDING;
    }
}
