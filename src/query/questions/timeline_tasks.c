#include "query/timeline.h"

static const hf_option options[] = {
    {"state", "STATE", "any (the default), failed or unresolved", HF_TYPE_CHOICE,
     HF_CHOICES("any", "failed", "unresolved")},
    {"offset", "N", "how many tasks to skip", HF_TYPE_COUNT},
    {0},
};

static hf_error *compute(hf_request *request, hf_task_list *list)
{
    static const char *const states[] = {NULL, "failed cancelled", "unresolved"};
    const char *state = states[hf_request_choice(request, "state")];
    const hf_task_matches *matches;
    list->offset = hf_request_count(request, "offset", 0);
    list->limit = request->limit;
    HF_TRY(hf_session_timeline(request->file, &list->timeline));
    HF_TRY(hf_request_matches(request, &matches));
    for (hf_task_index task = 0; task < list->timeline->lines.count; task++) {
        if ((!matches || matches->has.items[task]) &&
            (!state || hf_is_listed(hf_task_state_name(list->timeline, task), state)))
            HF_TRY(hf_vector_push(&list->tasks, task));
    }
    return NULL;
}

static void deinit(hf_task_list *list)
{
    hf_vector_deinit(&list->tasks);
}

HF_DEFINE_ANSWER(hf_task_list, compute, deinit, hf_task_list_json, NULL)

const hf_question hf_question_timeline_tasks = {
    .name = "timeline/tasks",
    .summary = "the tasks that match, failed or were never resolved",
    .limit = {"tasks", 100, 2000},
    .options = {hf_task_search_options, options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_FILE, .for_each = "state"}},
    .shape = "{ count: number; tasks: Task[] }",
    .types =
        "type State = 'pending' | 'resolved' | 'failed' | 'cancelled' | 'merged' | 'unresolved';"
        "interface Task { task: number; name: string; state: State; row: number; start_ns: number; end_ns: number }",
};
