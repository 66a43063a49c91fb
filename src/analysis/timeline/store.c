#include "analysis/timeline/store.h"

#include <math.h>

#include "analysis/timeline/layout.h"

typedef enum {
    KIND_UNSEEN,
    KIND_CONTINUATION,
    KIND_OTHER,
} kind_class;

typedef struct {
    hf_timeline *timeline;
    hf_code *code;
    uint64_t first_time;
    uint64_t lane_key; /* of the last event, as is the next */
    uint32_t lane;
    hf_spans spans;
    hf_map user_counters;            /* by process and name */
    hf_map runtime_counters;         /* by lane and name */
    hf_vector(uint8_t) kind_classes; /* by name */
} loader;

void hf_timeline_deinit(hf_timeline *timeline)
{
    hf_tasks_deinit(&timeline->tasks);
    hf_vector_deinit(&timeline->lines);
    hf_vector_deinit(&timeline->waits);
    hf_vector_deinit(&timeline->late_starts);
    hf_vector_deinit(&timeline->arrows);
    hf_vector_deinit(&timeline->notes);
    hf_vector_deinit(&timeline->first_rows);
    hf_bands_deinit(&timeline->rows);
    hf_bands_deinit(&timeline->failures);
    hf_bands_deinit(&timeline->unresolved);
    for (size_t index = 0; index < timeline->lanes.count; index++)
        hf_lane_history_deinit(&timeline->lanes.items[index]);
    hf_vector_deinit(&timeline->lanes);
    for (size_t index = 0; index < timeline->counters.count; index++)
        hf_counter_deinit(&timeline->counters.items[index]);
    hf_vector_deinit(&timeline->counters);
}

static kind_class classify(const char *kind)
{
    static const char *const continuations[] = {"bind", "map", "try", "catch", "finalize", "on_", "ignore_result"};
    for (size_t index = 0; index < HF_COUNT(continuations); index++) {
        if (hf_slice_starts_with(hf_slice_of(kind), continuations[index]))
            return KIND_CONTINUATION;
    }
    return KIND_OTHER;
}

static hf_error *note_creation(loader *load, hf_task_index task, hf_string_id kind)
{
    HF_TRY(hf_vector_extend(&load->kind_classes, (size_t)kind + 1));
    uint8_t *known = &load->kind_classes.items[kind];
    if (*known == KIND_UNSEEN)
        *known = (uint8_t)classify(hf_code_name(load->code, kind));
    hf_line *line = &load->timeline->lines.items[task];
    line->is_dormant = *known == KIND_CONTINUATION && !line->starts_late;
    return NULL;
}

static HF_ALWAYS_INLINE hf_error *add_arrow(hf_timeline *timeline, const hf_timeline_event *event, hf_task_index source,
                                            hf_task_index target, bool is_cause)
{
    if (source == HF_NO_TASK_INDEX || target == HF_NO_TASK_INDEX || source == target)
        return NULL;
    if (timeline->arrows.count == UINT32_MAX)
        return hf_error_create(HF_ERROR_LIMIT, "the timeline has over 2^32 arrows");

    hf_line *line = &timeline->lines.items[target];
    hf_track_item arrow = {.start = event->time, .arrow = {source, line->last_cause}, target, event->kind};
    HF_TRY(hf_vector_push(&timeline->arrows, arrow));
    if (is_cause)
        line->last_cause = (uint32_t)timeline->arrows.count;
    return NULL;
}

/* A join or a pick may read all its parts at its end, in any order. The one that it waited for is the last to be
 * ready, other than those that a pick has cancelled. */
static bool outranks_last_cause(const hf_timeline *timeline, const hf_line *reader, hf_task_index index)
{
    if (!reader->last_cause)
        return true;
    const hf_track_item *last = &timeline->arrows.items[reader->last_cause - 1];
    const hf_task *source = hf_timeline_task(timeline, index);
    if (source->end > last->start)
        return true;

    bool is_cancelled = source->state == HF_TASK_CANCELLED;
    bool was_cancelled = hf_timeline_task(timeline, last->arrow.source)->state == HF_TASK_CANCELLED;
    return is_cancelled == was_cancelled ? source->end >= hf_arrow_departure(timeline, last) : was_cancelled;
}

static hf_error *add_wait(hf_timeline *timeline, hf_task_pair pair)
{
    if (pair.task == HF_NO_TASK_INDEX || pair.other == HF_NO_TASK_INDEX)
        return NULL;
    if (timeline->waits.count == UINT32_MAX)
        return hf_error_create(HF_ERROR_LIMIT, "the timeline has over 2^32 waits");

    hf_line *line = &timeline->lines.items[pair.task];
    HF_TRY(hf_vector_push(&timeline->waits, (hf_wait){pair.other, line->last_wait}));
    line->last_wait = (uint32_t)timeline->waits.count;
    line->waits += line->waits < UINT16_MAX;
    return NULL;
}

/* Reading what is already there holds nothing up, so it is no cause. */
static hf_error *add_read(hf_timeline *timeline, const hf_timeline_event *event, hf_task_pair pair,
                          const hf_lane_history *lane)
{
    if (pair.task == HF_NO_TASK_INDEX || pair.other == HF_NO_TASK_INDEX)
        return NULL;

    hf_line *line = &timeline->lines.items[pair.task];
    bool wakes = line->waits > 0 || !lane->is_running || lane->running != pair.task;
    line->waits -= line->waits > 0;
    if (line->is_dormant) {
        line->starts_late = true;
        HF_TRY(hf_vector_push(&timeline->late_starts, (hf_track_item){.start = event->time, .task = pair.task}));
    }
    return add_arrow(timeline, event, pair.other, pair.task, wakes && outranks_last_cause(timeline, line, pair.other));
}

static hf_error *add_note(hf_timeline *timeline, const hf_timeline_event *event, hf_task_index task,
                          hf_lane_history *lane)
{
    hf_track_item note = {.start = event->time, .end = event->time, .task = task, .name = event->name};
    if (task == HF_NO_TASK_INDEX)
        return hf_lane_add(lane, HF_LANE_NOTE, 0, note);
    return hf_vector_push(&timeline->notes, note);
}

/* A task's first label is its name, and later ones say what it is doing. */
static bool is_later_label(const loader *load, const hf_timeline_event *event, hf_task_index index)
{
    return index != HF_NO_TASK_INDEX && event->name != hf_timeline_task(load->timeline, index)->label &&
           !hf_is_should_resolve(load->code, event->name);
}

static hf_error *add_reading(loader *load, const hf_timeline_event *event, uint32_t lane)
{
    hf_timeline *timeline = load->timeline;
    if (!isfinite(event->value))
        return NULL;
    uint64_t *number = event->of_runtime ? hf_map_slot(&load->runtime_counters, hf_pair(lane, event->name))
                                         : hf_map_slot(&load->user_counters, hf_pair(event->process, event->name));
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0) {
        hf_counter counter = {event->name, event->process, event->of_runtime ? event->lane : HF_NO_LANE};
        HF_TRY(hf_vector_push(&timeline->counters, counter));
        *number = timeline->counters.count;
    }
    hf_track *readings = &timeline->counters.items[*number - 1].readings;
    return hf_vector_push(readings, (hf_track_item){.start = event->time, .value = event->value});
}

static hf_error *add_span_line(hf_timeline *timeline, const hf_timeline_event *event, hf_task_index owner)
{
    hf_task span = {.id = event->task,
                    .start = event->time - (event->kind == HF_TIMELINE_SPAN ? event->duration : 0),
                    .end = event->time,
                    .process = event->process,
                    .parent = owner,
                    .ended_by = HF_NO_TASK_INDEX,
                    .current = (hf_task_index)timeline->tasks.tasks.count,
                    .label = event->name,
                    .state = event->kind == HF_TIMELINE_SPAN ? HF_TASK_RESOLVED : HF_TASK_PENDING,
                    .created = true,
                    .is_object = true};
    if (span.current == HF_NO_TASK_INDEX)
        return hf_error_create(HF_ERROR_LIMIT, "the timeline has over 2^32 tasks and spans");
    HF_TRY(hf_vector_push(&timeline->tasks.tasks, span));
    return hf_vector_push(&timeline->lines, (hf_line){.is_span = true});
}

/* The pairer gives back a span's start, so the event that it sees has the line's number in place of the time. */
static hf_error *follow_task_span(loader *load, const hf_timeline_event *event, uint32_t lane, hf_task_index owner)
{
    hf_timeline *timeline = load->timeline;
    hf_timeline_event numbered = *event;
    numbered.time = timeline->tasks.tasks.count;
    if (event->kind != HF_TIMELINE_END)
        HF_TRY(add_span_line(timeline, event, owner));
    if (event->kind == HF_TIMELINE_SPAN)
        return NULL;

    hf_span span;
    bool ended;
    HF_TRY(hf_spans_apply(&load->spans, &numbered, lane, &span, &ended));
    if (ended) {
        timeline->tasks.tasks.items[span.start].end = event->time;
        timeline->tasks.tasks.items[span.start].state = HF_TASK_RESOLVED;
    }
    return NULL;
}

static hf_error *follow_lane_span(loader *load, const hf_timeline_event *event, uint32_t lane)
{
    hf_lane_history *history = &load->timeline->lanes.items[lane];
    hf_span span;
    bool ended;
    HF_TRY(hf_spans_apply(&load->spans, event, lane, &span, &ended));
    if (event->kind == HF_TIMELINE_LOST)
        return hf_lane_lose(history, event->time);
    if (event->kind != HF_TIMELINE_END)
        hf_lane_open_span(history, event->span);
    return ended ? hf_lane_close_span(history, &span) : NULL;
}

static hf_error *apply_event(loader *load, const hf_timeline_event *event, hf_task_pair pair, uint32_t lane)
{
    hf_timeline *timeline = load->timeline;
    hf_lane_history *history = &timeline->lanes.items[lane];
    switch (event->kind) {
    case HF_TIMELINE_CREATE:
        return pair.other == HF_NO_TASK_INDEX ? NULL : note_creation(load, pair.other, event->name);
    case HF_TIMELINE_SWITCH:
        return hf_lane_switch(history, pair.task, event->time);
    case HF_TIMELINE_WAIT:
        return add_wait(timeline, pair);
    case HF_TIMELINE_READ:
        return add_read(timeline, event, pair, history);
    case HF_TIMELINE_RESOLVE:
    case HF_TIMELINE_FAIL:
    case HF_TIMELINE_CANCEL:
    case HF_TIMELINE_SIGNAL:
        return add_arrow(timeline, event, pair.task, pair.other, true);
    case HF_TIMELINE_LABEL:
        return is_later_label(load, event, pair.task) ? add_note(timeline, event, pair.task, history) : NULL;
    case HF_TIMELINE_NOTE:
        return add_note(timeline, event, pair.task, history);
    case HF_TIMELINE_BEGIN:
    case HF_TIMELINE_END:
    case HF_TIMELINE_SPAN:
        if (pair.task != HF_NO_TASK_INDEX)
            return follow_task_span(load, event, lane, pair.task);
        return follow_lane_span(load, event, lane);
    case HF_TIMELINE_LOST:
        timeline->totals.gaps++;
        return follow_lane_span(load, event, lane);
    case HF_TIMELINE_COUNTER:
        return add_reading(load, event, lane);
    default:
        return NULL;
    }
}

static hf_error *enter_lane(loader *load, const hf_timeline_event *event)
{
    load->first_time = HF_MIN(load->first_time, event->time);
    load->lane_key = hf_pair(event->process, event->lane);
    HF_TRY(hf_spans_lane(&load->spans, event, &load->lane));
    if (load->lane < load->timeline->lanes.count)
        return NULL;
    return hf_vector_push(&load->timeline->lanes, (hf_lane_history){event->process, event->lane, event->time});
}

static hf_error *load_event(void *context, const hf_timeline_event *event)
{
    loader *load = context;
    hf_timeline *timeline = load->timeline;
    timeline->end_time = event->time;
    timeline->totals.events += !event->implied;

    if (hf_pair(event->process, event->lane) != load->lane_key)
        HF_TRY(enter_lane(load, event));
    uint32_t lane = load->lane;
    hf_task_pair pair;
    HF_TRY(hf_tasks_apply(&timeline->tasks, load->code, event, &pair));
    while (timeline->lines.count < timeline->tasks.tasks.count)
        HF_TRY(hf_vector_push(&timeline->lines, (hf_line){0}));

    HF_TRY(apply_event(load, event, pair, lane));
    timeline->lanes.items[lane].last_time = event->time;
    if (pair.task != HF_NO_TASK_INDEX && event->kind != HF_TIMELINE_WAIT)
        timeline->lines.items[pair.task].is_dormant = false;
    return NULL;
}

static int compare_depths(const void *left, const void *right)
{
    return ((const hf_open_span *)right)->span.depth - ((const hf_open_span *)left)->span.depth;
}

/* A lane's spans that never ended last until its last event. Sorting spoils the pairer, which has done its work. */
static hf_error *close_open_spans(loader *load)
{
    hf_vector_sort(&load->spans.slots, compare_depths);
    size_t position = 0;
    for (const hf_span *open; (open = hf_spans_next_open(&load->spans, &position));) {
        hf_lane_history *lane = &load->timeline->lanes.items[open->lane];
        hf_span span = *open;
        span.end = lane->last_time;
        if (span.task == HF_NO_TASK)
            HF_TRY(hf_lane_close_span(lane, &span));
    }
    return NULL;
}

static int compare_lanes(const void *left, const void *right)
{
    const hf_lane_history *first = left;
    const hf_lane_history *second = right;
    return HF_COMPARE(hf_pair(first->process, first->number), hf_pair(second->process, second->number));
}

static hf_error *load_all(loader *load)
{
    hf_timeline *timeline = load->timeline;
    HF_TRY(timeline->source->read(timeline->source, &(hf_sink){.context = load, .timeline = load_event}));
    HF_TRY(hf_tasks_finish(&timeline->tasks, load->code, timeline->end_time));
    HF_TRY(close_open_spans(load));

    timeline->totals.duration = timeline->end_time - HF_MIN(load->first_time, timeline->end_time);
    timeline->totals.lanes = timeline->lanes.count;
    hf_vector_sort(&timeline->lanes, compare_lanes);
    for (size_t index = 0; index < timeline->lanes.count; index++)
        HF_TRY(hf_lane_finish(&timeline->lanes.items[index]));
    for (size_t index = 0; index < timeline->counters.count; index++)
        HF_TRY(hf_counter_index(&timeline->counters.items[index]));
    return hf_timeline_lay_out(timeline);
}

hf_error *hf_timeline_load(hf_source *source, hf_timeline *timeline)
{
    timeline->source = source;
    loader load = {
        .timeline = timeline, .code = &source->profile.code, .first_time = UINT64_MAX, .lane_key = UINT64_MAX};
    hf_error *error = load_all(&load);
    hf_spans_deinit(&load.spans);
    hf_map_deinit(&load.user_counters);
    hf_map_deinit(&load.runtime_counters);
    hf_vector_deinit(&load.kind_classes);
    return error;
}
