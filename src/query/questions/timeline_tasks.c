#include "query/timeline.h"

enum {
    ANY,
    FAILED,
    UNRESOLVED,
    LABELLED,
};

static const hf_option options[] = {
    {"state", "STATE", "any (the default), failed, unresolved or labelled", HF_TYPE_CHOICE,
     HF_CHOICES("any", "failed", "unresolved", "labelled")},
    {"order", "BY", "start (the default) or duration, the longest first", HF_TYPE_CHOICE,
     HF_CHOICES("start", "duration")},
    {"offset", "N", "how many tasks to skip", HF_TYPE_COUNT},
    {0},
};

static bool is_in_state(const hf_timeline *timeline, hf_task_index index, size_t state)
{
    const hf_task *task = hf_timeline_task(timeline, index);
    if (state == FAILED)
        return hf_task_has_failed(task) && !task->is_stood_for;
    if (state == UNRESOLVED)
        return timeline->lines.items[index].is_unresolved && !task->is_stood_for;
    return state == ANY || task->label;
}

static int compare_durations(const void *left, const void *right)
{
    const hf_listed_task *first = left;
    const hf_listed_task *second = right;
    return first->duration != second->duration ? HF_COMPARE(second->duration, first->duration)
                                               : HF_COMPARE(first->task, second->task);
}

static hf_error *compute(hf_request *request, hf_task_list *list)
{
    size_t state = hf_request_choice(request, "state");
    const hf_task_matches *matches;
    list->offset = hf_request_count(request, "offset", 0);
    list->limit = request->limit;
    HF_TRY(hf_session_timeline(request->file, &list->timeline));
    HF_TRY(hf_request_matches(request, &matches));
    for (hf_task_index index = 0; index < list->timeline->lines.count; index++) {
        const hf_task *task = hf_timeline_task(list->timeline, index);
        if ((!matches || matches->has.items[index]) && is_in_state(list->timeline, index, state))
            HF_TRY(hf_vector_push(&list->tasks, (hf_listed_task){index, task->end - task->start}));
    }
    if (hf_request_choice(request, "order"))
        hf_vector_sort(&list->tasks, compare_durations);
    return NULL;
}

static void deinit(hf_task_list *list)
{
    hf_vector_deinit(&list->tasks);
}

HF_DEFINE_ANSWER(hf_task_list, compute, deinit, hf_task_list_json, NULL)

const hf_question hf_question_timeline_tasks = {
    .name = "timeline/tasks",
    .summary = "the tasks that match, have a label, failed or were never resolved",
    .limit = {"tasks", 100, 2000},
    .options = {hf_task_search_options, options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_FILE, {{"order", "duration"}}, .for_each = "state"}},
    .shape = "{ count: number; tasks: Task[] }",
    .types =
        "type State = 'pending' | 'resolved' | 'failed' | 'cancelled' | 'merged' | 'unresolved';"
        "interface Task { task: number; name: string; state: State; row: number; start_ns: number; end_ns: number }",
};
