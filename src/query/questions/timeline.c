#include "query/timeline.h"

static hf_error *compute(hf_request *request, hf_timeline_outline *outline)
{
    outline->limit = request->limit;
    return hf_session_timeline(request->file, &outline->timeline);
}

HF_DEFINE_ANSWER(hf_timeline_outline, compute, NULL, hf_timeline_outline_json, NULL)

const hf_question hf_question_timeline = {
    .name = "timeline",
    .summary = "a timeline's lanes, counters and processes",
    .limit = {"of each", 4000, 4000},
    .answer = answer,
    .excerpts = {{HF_ABOUT_TIMELINE}},
    .shape = "Outline",
    .types =
        "type LaneKind = 'running' | 'sleep' | 'gc' | 'phase' | 'span' | 'note' | 'lost';"
        "interface Lane { process: number; number: number; start_ns: number; end_ns: number;"
        "  depths: Record<LaneKind, number>; too_deep: number }"
        "interface Counter { id: number; name: string; process: number; lane: number | null; least: number;"
        "  greatest: number }"
        "interface Outline { end_ns: number; row_count: number; lane_count: number; counter_count: number;"
        "  lanes: Lane[]; counters: Counter[]; processes: { pid: number; executable: string; first_row: number }[] }",
};
