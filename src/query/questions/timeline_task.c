#include "query/timeline.h"

static const hf_option options[] = {
    {"task", "N", "the task's number; 0 by default", HF_TYPE_COUNT},
    {0},
};

static hf_error *compute(hf_request *request, hf_chain *chain)
{
    const hf_timeline *timeline;
    size_t task = hf_request_count(request, "task", 0);
    HF_TRY(hf_session_timeline(request->file, &timeline));
    if (task >= timeline->lines.count)
        return hf_error_create(HF_ERROR_ABSENT, "%s has no task %zu", request->file->source->name, task);
    return hf_chain_compute(timeline, (hf_task_index)task, request->limit, chain);
}

HF_DEFINE_ANSWER(hf_chain, compute, hf_chain_deinit, hf_task_details_json, NULL)

const hf_question hf_question_timeline_task = {
    .name = "timeline/task",
    .summary = "one task, and the chain of waits that ended it",
    .limit = {"steps", 200, 2000},
    .options = {options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_TASK, {{"limit", "20"}}}},
    .shape = "TaskDetails",
    .types = "interface Step extends Task { from_ns: number; to_ns: number;"
             "  cause: 'create' | 'read' | 'resolve' | 'fail' | 'cancel' | 'signal' | null }"
             "interface TaskDetails extends Task { id: string; process: number; kind: string; failure: string;"
             "  function: string; file: string; line: number; created: boolean; parent: Task | null;"
             "  ended_by: Task | null; chain: Step[]; chain_is_cut: boolean; stuck_on: Task[] }",
};
