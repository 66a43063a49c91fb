#include "query/timeline.h"

static const hf_option options[] = {
    {"first-row", "N", "the first row that is given by itself; the others are in bands", HF_TYPE_COUNT},
    {"rows", "N", "how many are given so", HF_TYPE_COUNT},
    {"first-lane", "N", "the first lane to give", HF_TYPE_COUNT},
    {"counter", "ID|none", "a counter to give; by default the program's first 4", .repeatable = true},
    {0},
};

static hf_error *choose_counters(const hf_settings *settings, const hf_timeline *timeline, hf_u32_vector *chosen)
{
    size_t position = 0;
    for (const char *text; (text = hf_settings_next(settings, "counter", &position));) {
        uint64_t id;
        if (strcmp(text, "none") == 0)
            return NULL;
        if (!hf_slice_to_count(hf_slice_of(text), &id) || id >= timeline->counters.count)
            return hf_error_create(HF_ERROR_ABSENT, "there is no counter %s", text);
        HF_TRY(hf_vector_push(chosen, (uint32_t)id));
    }
    if (chosen->count > 0)
        return NULL;
    for (uint32_t id = 0; id < timeline->counters.count && chosen->count < HF_DEFAULT_VIEW_COUNTERS; id++) {
        if (timeline->counters.items[id].lane == HF_NO_LANE)
            HF_TRY(hf_vector_push(chosen, id));
    }
    return NULL;
}

static hf_error *compute(hf_request *request, hf_timeline_screen *screen)
{
    hf_view_query *query = &screen->query;
    query->cells = request->limit;
    query->first_row = hf_request_count(request, "first-row", 0);
    query->row_count = hf_request_count(request, "rows", HF_MAX_VIEW_ROWS);
    query->first_lane = hf_request_count(request, "first-lane", 0);
    HF_TRY(hf_session_timeline(request->file, &screen->timeline));
    HF_TRY(hf_request_timeline_range(request, screen->timeline, &query->from, &query->to));
    HF_TRY(choose_counters(request->settings, screen->timeline, &query->counters));
    HF_TRY(hf_request_matches(request, &query->matches));
    return hf_view_compute(screen->timeline, query, &screen->view);
}

static void deinit(hf_timeline_screen *screen)
{
    hf_view_deinit(&screen->view);
    hf_vector_deinit(&screen->query.counters);
}

HF_DEFINE_ANSWER(hf_timeline_screen, compute, deinit, hf_timeline_screen_json, NULL)

const hf_question hf_question_timeline_view = {
    .name = "timeline/view",
    .summary = "what one screen shows of a timeline",
    .limit = {"cells across", 400, 1 << 24},
    .options = {hf_timeline_range_options, options, hf_task_search_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_TIMELINE}},
    .shape = "View",
    .types =
        "type Line = [start: number, end: number, name: number, task: number, state: number, role: number,"
        "  parentRow: number, mergedRow: number, matches: number];"
        "type LaneItem = [start: number, end: number, name: number, task?: number, row?: number, lineEnd?: number];"
        "type Group = [start: number, end: number, count: number, covered: number];"
        "type Arrow = [leaves: number, arrives: number, fromRow: number, toRow: number, kind: number];"
        "type Note = [time: number, row: number, name: number, task: number];"
        "type CounterStep = [time: number, last: number, least: number, greatest: number];"
        "interface RowStrip { kind: 'lines' | 'band' | 'failed' | 'unresolved' | 'matched'; row: number;"
        "  rows: number; items: Line[]; groups: Group[] }"
        "interface LaneStrip { kind: LaneKind; lane: number; depth: number; items: LaneItem[]; groups: Group[] }"
        "interface View { from_ns: number; to_ns: number; cell_ns: number; names: string[]; rows: RowStrip[];"
        "  lanes: LaneStrip[]; arrows: Arrow[]; notes: Note[]; counters: { id: number; steps: CounterStep[] }[];"
        "  hidden_arrows: number; hidden_notes: number }",
};
