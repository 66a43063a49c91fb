#include "base/units.h"
#include "formats/timeline_output.h"
#include "render/timeline/answers.h"
#include "server/summary.h"
#include "server/timeline_parts.h"

enum {
    DEFAULT_COUNTERS = 4,
    MAX_CELLS = 1 << 24,
    WHOLLY_EXPORTED_EVENTS = 30000,
    EXPORTED_TASKS = 300,
};

static hf_error *parse_time(const hf_settings *settings, const char *name, uint64_t *time)
{
    const char *text = hf_settings_get(settings, name);
    if (text && (!hf_parse_duration(hf_slice_of(text), time) || *time > HF_LATEST_TIME))
        return hf_error_create(HF_ERROR_USAGE, "%s=%s: expected a time, such as 1.5s or 40ns", name, text);
    return NULL;
}

static hf_error *parse_range(const hf_settings *settings, const hf_timeline *timeline, uint64_t *from_out,
                             uint64_t *to_out)
{
    *from_out = 0;
    HF_TRY(parse_time(settings, "from", from_out));
    *to_out = HF_MAX(*from_out, HF_MIN(timeline->end_time, HF_LATEST_TIME));
    HF_TRY(parse_time(settings, "to", to_out));
    return *from_out <= *to_out ? NULL : hf_error_create(HF_ERROR_USAGE, "the range ends before it begins");
}

/* By default, the program's first few. */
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
    for (uint32_t id = 0; id < timeline->counters.count && chosen->count < DEFAULT_COUNTERS; id++) {
        if (timeline->counters.items[id].lane == HF_NO_LANE)
            HF_TRY(hf_vector_push(chosen, id));
    }
    return NULL;
}

static hf_error *parse_view(const hf_request *request, const hf_timeline *timeline, hf_view_query *query)
{
    const char *pattern = hf_settings_get(request->settings, "search");
    HF_TRY(parse_range(request->settings, timeline, &query->from, &query->to));
    HF_TRY(hf_settings_count(request->settings, "first-row", &query->first_row));
    HF_TRY(hf_settings_count(request->settings, "rows", &query->row_count));
    HF_TRY(hf_settings_count(request->settings, "first-lane", &query->first_lane));
    HF_TRY(choose_counters(request->settings, timeline, &query->counters));
    return pattern ? hf_viewed_matches(request->file, pattern, &query->matches) : NULL;
}

static hf_error *answer_outline(const hf_request *request, json_t **object_out)
{
    const hf_timeline *timeline;
    HF_TRY(hf_viewed_timeline(request->file, &timeline));
    *object_out = hf_timeline_outline_json(timeline, request->limit);
    return NULL;
}

static hf_error *answer_view(const hf_request *request, json_t **object_out)
{
    const hf_timeline *timeline;
    HF_TRY(hf_viewed_timeline(request->file, &timeline));

    hf_view_query query = {.cells = request->limit, .row_count = HF_MAX_VIEW_ROWS};
    hf_view view = {0};
    hf_error *error = parse_view(request, timeline, &query);
    if (!error)
        error = hf_view_compute(timeline, &query, &view);
    if (!error)
        *object_out = hf_view_json(timeline, &query, &view);
    hf_view_deinit(&view);
    hf_vector_deinit(&query.counters);
    return error;
}

static hf_error *answer_task(const hf_request *request, json_t **object_out)
{
    const hf_timeline *timeline;
    size_t task = 0;
    HF_TRY(hf_viewed_timeline(request->file, &timeline));
    HF_TRY(hf_settings_count(request->settings, "task", &task));
    if (task >= timeline->lines.count)
        return hf_error_create(HF_ERROR_ABSENT, "%s has no task %zu", request->file->source->name, task);

    hf_chain chain = {0};
    hf_error *error = hf_chain_compute(timeline, (hf_task_index)task, request->limit, &chain);
    if (!error)
        *object_out = hf_task_details_json(timeline, (hf_task_index)task, &chain);
    hf_vector_deinit(&chain.steps);
    return error;
}

/* `state` may be NULL. */
static hf_error *choose_tasks(const hf_timeline *timeline, const hf_task_matches *matches, const char *state,
                              hf_u32_vector *tasks)
{
    for (hf_task_index task = 0; task < timeline->lines.count; task++) {
        if ((!matches || matches->has.items[task]) &&
            (!state || hf_is_listed(hf_task_state_name(timeline, task), state)))
            HF_TRY(hf_vector_push(tasks, task));
    }
    return NULL;
}

static hf_error *answer_tasks(const hf_request *request, json_t **object_out)
{
    static const char *const choices[] = {"any", "failed", "unresolved", NULL};
    static const char *const states[] = {NULL, "failed cancelled", "unresolved"};
    const char *pattern = hf_settings_get(request->settings, "search");
    const hf_timeline *timeline;
    const hf_task_matches *matches = NULL;
    unsigned choice = 0;
    size_t offset = 0;
    HF_TRY(hf_viewed_timeline(request->file, &timeline));
    HF_TRY(hf_settings_choice(request->settings, "state", choices, &choice));
    HF_TRY(hf_settings_count(request->settings, "offset", &offset));
    if (pattern)
        HF_TRY(hf_viewed_matches(request->file, pattern, &matches));

    hf_u32_vector tasks = {0};
    hf_error *error = choose_tasks(timeline, matches, states[choice], &tasks);
    if (!error)
        *object_out = hf_task_list_json(timeline, &tasks, offset, request->limit);
    hf_vector_deinit(&tasks);
    return error;
}

static hf_error *answer_range(const hf_request *request, json_t **object_out)
{
    const hf_timeline *timeline;
    uint64_t from;
    uint64_t to;
    HF_TRY(hf_viewed_timeline(request->file, &timeline));
    HF_TRY(parse_range(request->settings, timeline, &from, &to));

    hf_activity rows = {0};
    hf_error *error = hf_activity_compute(timeline, from, to, &rows);
    if (!error)
        *object_out = hf_activity_json(timeline, &rows, request->limit);
    hf_vector_deinit(&rows);
    return error;
}

static hf_error *summarise_task(hf_page_summary *summary, json_int_t task)
{
    char number[24];
    snprintf(number, sizeof number, "%lld", (long long)task);
    return HF_SUMMARISE(summary, "timeline/task", NULL, {"task", number}, {"limit", "20"});
}

static hf_error *summarise_state(hf_page_summary *summary, const char *state)
{
    const json_t *answer;
    HF_TRY(HF_SUMMARISE(summary, "timeline/tasks", &answer, {"state", state}));
    const json_t *tasks = json_object_get(answer, "tasks");
    for (size_t index = 0; index < json_array_size(tasks); index++)
        HF_TRY(summarise_task(summary, json_integer_value(json_object_get(json_array_get(tasks, index), "task"))));
    return NULL;
}

static hf_error *summarise_timeline(hf_page_summary *summary, hf_viewed_file *file)
{
    if (!(file->source->profile.contents & HF_HAS_TIMELINE))
        return NULL;

    const hf_timeline *timeline;
    const json_t *view;
    HF_TRY(hf_viewed_timeline(file, &timeline));
    HF_TRY(HF_SUMMARISE(summary, "timeline", NULL, {0}));
    HF_TRY(HF_SUMMARISE(summary, "timeline/view", &view,
                        {"limit", timeline->totals.events <= WHOLLY_EXPORTED_EVENTS ? "all" : "4000"}));
    uint64_t cell = (uint64_t)json_integer_value(json_object_get(view, "cell_ns"));
    HF_TRY(summarise_state(summary, "failed"));
    HF_TRY(summarise_state(summary, "unresolved"));
    for (size_t task = 0; task < HF_MIN(timeline->lines.count, (size_t)EXPORTED_TASKS); task++)
        HF_TRY(summarise_task(summary, (json_int_t)task));
    return hf_page_summary_leave_out(
        summary,
        "The timeline is one picture of the whole run, in which things under %s apart are grouped however far you "
        "zoom, with its first %d rows and %d counters. It has no search and no figures for a range. The first %d "
        "tasks, and the first 100 failed and never resolved ones, have the last 20 steps of their chains of waits.",
        hf_format_duration(cell).text, HF_MAX_VIEW_ROWS, DEFAULT_COUNTERS, EXPORTED_TASKS);
}

static const hf_route timeline_routes[] = {
    {"timeline", "", answer_outline, 4000, 4000},
    {"timeline/view", "from to first-row rows first-lane counter search", answer_view, 400, MAX_CELLS},
    {"timeline/task", "task", answer_task, 200, 2000},
    {"timeline/tasks", "search state offset", answer_tasks, 100, 2000},
    {"timeline/range", "from to", answer_range, 100, 2000},
    {0},
};

const hf_route_group hf_route_group_timeline = {timeline_routes, summarise_timeline};
