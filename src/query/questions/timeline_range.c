#include "query/timeline.h"

static hf_error *compute(hf_request *request, hf_activity *activity)
{
    const hf_timeline *timeline;
    uint64_t from;
    uint64_t to;
    activity->limit = request->limit;
    HF_TRY(hf_session_timeline(request->file, &timeline));
    HF_TRY(hf_request_timeline_range(request, timeline, &from, &to));
    return hf_activity_compute(timeline, from, to, activity);
}

HF_DEFINE_ANSWER(hf_activity, compute, hf_activity_deinit, hf_activity_json, NULL)

const hf_question hf_question_timeline_range = {
    .name = "timeline/range",
    .summary = "what ran in a range of time, by name",
    .limit = {"rows", 100, 2000},
    .options = {hf_timeline_range_options},
    .answer = answer,
    .shape = "Activity",
    .types = "interface Activity { running_ns: number; sleep_ns: number; gc_ns: number; row_count: number;"
             "  rows: { kind: LaneKind; name: string; longest: Task | null; time_ns: number; count: number }[] }",
};
