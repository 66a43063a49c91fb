#include "render/timeline/answers.h"

const char *const hf_lane_kind_names[HF_LANE_KIND_COUNT] = {"running", "sleep", "gc", "phase", "span", "note", "lost"};

static json_t *name_json(const hf_timeline *timeline, hf_string_id name)
{
    return hf_json_name(hf_code_name(&timeline->source->profile.code, name));
}

json_t *hf_task_name_json(const hf_timeline *timeline, hf_task_index index)
{
    const hf_code *code = &timeline->source->profile.code;
    const hf_task *task = hf_timeline_task(timeline, index);
    if (task->label)
        return name_json(timeline, task->label);

    hf_frame frame = hf_task_frame(code, task->location);
    hf_buffer text = {0};
    hf_buffer_append_text(&text, task->kind ? hf_code_name(code, task->kind) : "task");
    if (frame.file)
        hf_buffer_printf(&text, " %s:%u", hf_base_name(hf_code_name(code, frame.file)), (unsigned)frame.line);
    const char *whole = hf_buffer_text(&text);
    json_t *name = text.failed ? NULL : hf_json_name(whole);
    hf_buffer_deinit(&text);
    return name;
}

const char *hf_task_state_name(const hf_timeline *timeline, hf_task_index index)
{
    static const char *const names[] = {"pending", "resolved", "failed", "cancelled", "merged"};
    return timeline->lines.items[index].is_unresolved ? "unresolved" : names[hf_timeline_task(timeline, index)->state];
}

static json_t *lane_json(const hf_lane_history *lane)
{
    json_t *depths = json_object();
    for (unsigned kind = 0; kind < HF_LANE_KIND_COUNT; kind++)
        depths = hf_json_set(depths, hf_lane_kind_names[kind], json_integer((json_int_t)lane->tracks[kind].count));
    return json_pack("{s:I, s:I, s:I, s:I, s:o, s:I}", "start_ns", (json_int_t)lane->first_time, "end_ns",
                     (json_int_t)lane->last_time, "process", (json_int_t)lane->process, "number",
                     (json_int_t)lane->number, "depths", depths, "too_deep", (json_int_t)lane->too_deep);
}

static json_t *counter_json(const hf_timeline *timeline, size_t index)
{
    const hf_counter *counter = &timeline->counters.items[index];
    hf_extremes extremes = hf_counter_extremes(counter, 0, counter->readings.count);
    return json_pack("{s:I, s:o, s:I, s:o, s:f, s:f}", "id", (json_int_t)index, "name",
                     name_json(timeline, counter->name), "process", (json_int_t)counter->process, "lane",
                     counter->lane == HF_NO_LANE ? json_null() : json_integer(counter->lane), "least", extremes.least,
                     "greatest", extremes.greatest);
}

static json_t *process_json(const hf_timeline *timeline, size_t index)
{
    const hf_process *process = &timeline->source->profile.processes.items[index];
    uint32_t first_row = index < timeline->first_rows.count ? timeline->first_rows.items[index] : timeline->row_count;
    return json_pack("{s:I, s:o, s:I}", "pid", (json_int_t)process->pid, "executable",
                     name_json(timeline, process->executable), "first_row", (json_int_t)first_row);
}

json_t *hf_timeline_outline_json(const hf_timeline_outline *outline)
{
    const hf_timeline *timeline = outline->timeline;
    json_t *lanes = json_array();
    json_t *counters = json_array();
    json_t *processes = json_array();
    for (size_t index = 0; index < HF_MIN(outline->limit, timeline->lanes.count); index++)
        lanes = hf_json_append(lanes, lane_json(&timeline->lanes.items[index]));
    for (size_t index = 0; index < HF_MIN(outline->limit, timeline->counters.count); index++)
        counters = hf_json_append(counters, counter_json(timeline, index));
    for (size_t index = 0; index < HF_MIN(outline->limit, timeline->source->profile.processes.count); index++)
        processes = hf_json_append(processes, process_json(timeline, index));
    return json_pack("{s:I, s:I, s:I, s:I, s:o, s:o, s:o}", "end_ns", (json_int_t)timeline->end_time, "row_count",
                     (json_int_t)timeline->row_count, "lane_count", (json_int_t)timeline->lanes.count, "counter_count",
                     (json_int_t)timeline->counters.count, "lanes", lanes, "counters", counters, "processes",
                     processes);
}

static json_t *task_json(const hf_timeline *timeline, hf_task_index index)
{
    if (index == HF_NO_TASK_INDEX)
        return json_null();
    const hf_task *task = hf_timeline_task(timeline, index);
    return json_pack("{s:I, s:o, s:s, s:I, s:I, s:I}", "task", (json_int_t)index, "name",
                     hf_task_name_json(timeline, index), "state", hf_task_state_name(timeline, index), "row",
                     (json_int_t)timeline->lines.items[index].row, "start_ns", (json_int_t)task->start, "end_ns",
                     (json_int_t)task->end);
}

static json_t *step_json(const hf_timeline *timeline, const hf_chain_step *step)
{
    static const char *const causes[HF_TIMELINE_KIND_COUNT] = {
        [HF_TIMELINE_CREATE] = "create", [HF_TIMELINE_READ] = "read",     [HF_TIMELINE_RESOLVE] = "resolve",
        [HF_TIMELINE_FAIL] = "fail",     [HF_TIMELINE_CANCEL] = "cancel", [HF_TIMELINE_SIGNAL] = "signal",
    };
    json_t *object = hf_json_set(task_json(timeline, step->task), "from_ns", json_integer((json_int_t)step->from));
    object = hf_json_set(object, "to_ns", json_integer((json_int_t)step->to));
    return hf_json_set(object, "cause", causes[step->cause] ? json_string(causes[step->cause]) : json_null());
}

json_t *hf_task_details_json(const hf_chain *chain)
{
    const hf_timeline *timeline = chain->timeline;
    hf_task_index index = chain->task;
    const hf_task *task = hf_timeline_task(timeline, index);
    hf_frame frame = hf_task_frame(&timeline->source->profile.code, task->location);
    json_t *steps = json_array();
    for (size_t step = 0; step < chain->steps.count; step++)
        steps = hf_json_append(steps, step_json(timeline, &chain->steps.items[step]));

    json_t *stuck_on = json_array();
    for (size_t step = 0; step < chain->stuck_on.count; step++)
        stuck_on = hf_json_append(stuck_on, task_json(timeline, chain->stuck_on.items[step]));

    json_t *object = hf_json_set(task_json(timeline, index), "chain", steps);
    object = hf_json_set(object, "stuck_on", stuck_on);
    object = hf_json_set(object, "chain_is_cut", json_boolean(chain->is_cut));
    object = hf_json_set(object, "id", json_sprintf("%llu", (unsigned long long)task->id));
    object = hf_json_set(object, "process", json_integer(task->process));
    object = hf_json_set(object, "kind",
                         timeline->lines.items[index].is_span ? json_string("span") : name_json(timeline, task->kind));
    object = hf_json_set(object, "failure", name_json(timeline, task->failure));
    object = hf_json_set(object, "function", name_json(timeline, frame.function));
    object = hf_json_set(object, "file", name_json(timeline, frame.file));
    object = hf_json_set(object, "line", json_integer(frame.line));
    object = hf_json_set(object, "created", json_boolean(task->created));
    object = hf_json_set(object, "parent", task_json(timeline, task->parent));
    return hf_json_set(object, "ended_by", task_json(timeline, task->ended_by));
}

json_t *hf_task_list_json(const hf_task_list *list)
{
    json_t *tasks = json_array();
    for (size_t index = list->offset; index < list->tasks.count && index - list->offset < list->limit; index++)
        tasks = hf_json_append(tasks, task_json(list->timeline, list->tasks.items[index].task));
    return json_pack("{s:I, s:o}", "count", (json_int_t)list->tasks.count, "tasks", tasks);
}

static json_t *activity_row_json(const hf_timeline *timeline, const hf_activity_row *row)
{
    bool is_run = row->kind == HF_LANE_RUNNING;
    return json_pack("{s:s, s:o, s:o, s:I, s:I}", "kind", hf_lane_kind_names[row->kind], "name",
                     is_run ? hf_task_name_json(timeline, row->task) : name_json(timeline, row->name), "longest",
                     task_json(timeline, row->task), "time_ns", (json_int_t)row->time, "count", (json_int_t)row->count);
}

json_t *hf_activity_json(const hf_activity *activity)
{
    uint64_t times[HF_LANE_KIND_COUNT] = {0};
    json_t *list = json_array();
    for (size_t index = 0; index < activity->rows.count; index++) {
        times[activity->rows.items[index].kind] += activity->rows.items[index].time;
        if (index < activity->limit)
            list = hf_json_append(list, activity_row_json(activity->timeline, &activity->rows.items[index]));
    }
    return json_pack("{s:o, s:I, s:I, s:I, s:I}", "rows", list, "row_count", (json_int_t)activity->rows.count,
                     "running_ns", (json_int_t)times[HF_LANE_RUNNING], "sleep_ns", (json_int_t)times[HF_LANE_SLEEP],
                     "gc_ns", (json_int_t)times[HF_LANE_PAUSE]);
}
