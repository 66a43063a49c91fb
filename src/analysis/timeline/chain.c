#include "analysis/timeline/chain.h"

typedef struct {
    const hf_timeline *timeline;
    size_t arrows_left; /* only those before this one are earlier than the walk */
    hf_map next_causes; /* by task: where its list of causes was left, so that none is passed twice */
} walker;

/* What the main loop resolves is no candidate: a task that was never created only passes on what the world did. */
static bool is_candidate(const walker *walk, uint32_t number, uint64_t time)
{
    const hf_track_item *arrow = &walk->timeline->arrows.items[number - 1];
    return number <= walk->arrows_left && arrow->start <= time &&
           (arrow->name == HF_TIMELINE_READ || hf_timeline_task(walk->timeline, arrow->arrow.source)->created);
}

/* Completes a step that has its task and its end, and gives the next one's task. */
static hf_error *step_back(walker *walk, hf_chain_step *step, hf_task_index *next_out)
{
    const hf_timeline *timeline = walk->timeline;
    const uint64_t *left_at = hf_map_find(&walk->next_causes, step->task);
    uint32_t number = left_at ? (uint32_t)*left_at : timeline->lines.items[step->task].last_cause;
    while (number && !is_candidate(walk, number, step->to))
        number = timeline->arrows.items[number - 1].arrow.earlier_cause;

    if (number) {
        const hf_track_item *arrow = &timeline->arrows.items[number - 1];
        step->from = hf_arrow_departure(timeline, arrow);
        step->cause = (hf_timeline_kind)arrow->name;
        walk->arrows_left = number - 1;
        *next_out = arrow->arrow.source;
    } else {
        const hf_task *task = hf_timeline_task(timeline, step->task);
        step->from = HF_MIN(task->start, step->to);
        step->cause = task->parent == HF_NO_TASK_INDEX ? HF_TIMELINE_OTHER : HF_TIMELINE_CREATE;
        *next_out = task->parent;
    }
    return hf_map_put(&walk->next_causes, step->task, number);
}

static hf_error *walk_back(walker *walk, hf_task_index task, size_t limit, hf_chain *chain)
{
    uint64_t time = hf_timeline_task(walk->timeline, task)->end;
    while (task != HF_NO_TASK_INDEX && chain->steps.count < limit) {
        hf_chain_step step = {.task = task, .to = time};
        HF_TRY(step_back(walk, &step, &task));
        HF_TRY(hf_vector_push(&chain->steps, step));
        time = step.from;
    }
    chain->is_cut = task != HF_NO_TASK_INDEX;
    return NULL;
}

/* The latest of the waits that no read has ended, if it is for something that never ended. */
static hf_task_index still_awaited(const hf_timeline *timeline, hf_task_index task)
{
    const hf_line *line = &timeline->lines.items[task];
    uint32_t number = line->last_wait;
    for (unsigned left = line->waits; left > 0 && number; left--) {
        const hf_wait *wait = &timeline->waits.items[number - 1];
        hf_task_index awaited = hf_timeline_task(timeline, wait->awaited)->current;
        if (hf_timeline_task(timeline, awaited)->state == HF_TASK_PENDING)
            return awaited;
        number = wait->earlier;
    }
    return HF_NO_TASK_INDEX;
}

static bool has_come_before(const hf_chain *chain, hf_task_index task)
{
    for (size_t index = 0; index + 1 < chain->stuck_on.count; index++) {
        if (chain->stuck_on.items[index] == task)
            return true;
    }
    return task == chain->task;
}

static hf_error *find_stuck_on(hf_chain *chain, hf_task_index last, size_t limit)
{
    hf_task_index next = last == chain->task ? still_awaited(chain->timeline, last) : last;
    while (next != HF_NO_TASK_INDEX && chain->stuck_on.count < limit) {
        HF_TRY(hf_vector_push(&chain->stuck_on, next));
        next = has_come_before(chain, next) ? HF_NO_TASK_INDEX : still_awaited(chain->timeline, next);
    }
    return NULL;
}

hf_error *hf_chain_compute(const hf_timeline *timeline, hf_task_index task, size_t limit, hf_chain *chain)
{
    chain->timeline = timeline;
    chain->task = task;
    hf_task_index last = hf_timeline_task(timeline, task)->current;
    if (hf_timeline_task(timeline, last)->state == HF_TASK_PENDING)
        HF_TRY(find_stuck_on(chain, last, limit));

    walker walk = {timeline, timeline->arrows.count};
    hf_error *error = walk_back(&walk, last, limit, chain);
    hf_map_deinit(&walk.next_causes);
    return error;
}

void hf_chain_deinit(hf_chain *chain)
{
    hf_vector_deinit(&chain->steps);
    hf_vector_deinit(&chain->stuck_on);
}
