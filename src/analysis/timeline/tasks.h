/* Follows a timeline's events to learn its tasks: who made each, and how it ended. A zeroed table is empty. */
#ifndef HF_ANALYSIS_TIMELINE_TASKS_H
#define HF_ANALYSIS_TIMELINE_TASKS_H

#include "model/profile.h"
#include "model/timeline.h"

/* Tasks are numbered in the order of their first events. */
typedef uint32_t hf_task_index;

#define HF_NO_TASK_INDEX UINT32_MAX

typedef enum {
    HF_TASK_PENDING,
    HF_TASK_RESOLVED,
    HF_TASK_FAILED,
    HF_TASK_CANCELLED,
    HF_TASK_MERGED,
} hf_task_state;

typedef struct {
    uint64_t id;
    uint64_t start;
    uint64_t end; /* of a pending task, its last event */
    uint32_t process;
    hf_task_index parent;
    hf_task_index ended_by; /* who resolved or failed it, or what it became */
    hf_task_index current;  /* a shortcut along the chain of merges, at last to its end; or the task itself */
    hf_string_id kind;
    hf_string_id label; /* the first */
    hf_string_id failure;
    hf_location_id location;
    uint8_t state; /* an hf_task_state */
    bool created;  /* otherwise it is older than the timeline, or its creation was not recorded */
    bool is_object;
    bool should_resolve;
    bool is_stood_for; /* by a labelled task that merged into it, which is listed in its place */
} hf_task;

/* Tasks by id, numbered from 1. Inputs mostly count their ids up, so those near the first are in an array. */
typedef struct {
    uint64_t count;
    uint64_t first_near_id;
    hf_u32_vector near_ids;
    hf_map far_ids;
} hf_task_numbers;

typedef struct {
    hf_vector(hf_task) tasks;
    hf_vector(hf_task_numbers) numbers; /* by process */
} hf_tasks;

void hf_tasks_deinit(hf_tasks *tasks);

/* The latest task with this id, or HF_NO_TASK_INDEX. */
hf_task_index hf_tasks_find(const hf_tasks *tasks, uint32_t process, uint64_t id);

static inline bool hf_is_should_resolve(const hf_code *code, hf_string_id label)
{
    hf_slice text = {hf_code_name(code, label), hf_strings_length(&code->names, label)};
    return hf_slice_equals(text, HF_LABEL_SHOULD_RESOLVE);
}

/* An event's `task` and `other`, each followed through earlier merges, or HF_NO_TASK_INDEX. */
typedef struct {
    hf_task_index task;
    hf_task_index other;
} hf_task_pair;

hf_error *hf_tasks_apply(hf_tasks *tasks, const hf_code *code, const hf_timeline_event *event,
                         hf_task_pair *pair_out) HF_MUST_USE;

static inline bool hf_task_has_failed(const hf_task *task)
{
    return task->state == HF_TASK_FAILED || task->state == HF_TASK_CANCELLED;
}

/* Counts the tasks, and the outcome of those that merged once. */
void hf_tasks_count(const hf_tasks *tasks, hf_timeline_totals *totals);

/* Call after the last event. Fails the tasks that should have resolved, and gives each labelled task that merged
 * the end and the outcome of what it became. */
hf_error *hf_tasks_finish(hf_tasks *tasks, hf_code *code, uint64_t end_time) HF_MUST_USE;

#endif
