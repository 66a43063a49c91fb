/* A timeline in Chrome's trace event format, for Perfetto and for Tracy's importer.
 *
 * Both draw only slices that nest within a thread. So each task is a slice on a made-up thread that no other task needs
 * meanwhile, with its runs inside it and its spans on the next thread; flow arrows join the slices. */
#include "export/exporter.h"

#include <inttypes.h>

#include "analysis/timeline/spans.h"
#include "analysis/timeline/tasks.h"
#include "base/queue.h"
#include "export/output.h"

/* Thread numbers: two for each lane, then two for each row of tasks. */
enum {
    FIRST_ROW_THREAD = 1 + 2 * HF_MAX_LANES
};

/* Microseconds with three decimals, from nanoseconds. */
#define MICROSECONDS "%" PRIu64 ".%03u"
#define IN_MICROSECONDS(time) (time) / 1000, (unsigned)((time) % 1000)

typedef struct {
    uint32_t process;
    uint64_t thread;
} track;

typedef struct {
    hf_task_index task;
    uint64_t since;
} run;

typedef struct {
    hf_source *source;
    const hf_process_set *processes;
    hf_output json;
    bool has_events;
    bool names_values;
    hf_map named_tracks;

    hf_tasks whole; /* from the first reading */
    hf_u32_vector rows;
    uint64_t end_time;

    hf_tasks so_far;
    hf_spans spans;
    hf_vector(run) runs; /* by lane */
    uint64_t arrow_count;
} writer;

/* Leaves the object open. */
static void begin_event(writer *write, const char *phase, const char *category, const char *name, track where,
                        uint64_t time)
{
    hf_buffer_printf(
        &write->json.pending,
        "%s\n{\"ph\":\"%s\",\"cat\":\"%s\",\"name\":%s,\"pid\":%" PRIu32 ",\"tid\":%" PRIu64 ",\"ts\":" MICROSECONDS,
        write->has_events ? "," : "", phase, category, name, where.process + 1, where.thread, IN_MICROSECONDS(time));
    write->has_events = true;
}

static void begin_slice(writer *write, const char *category, const char *name, track where, uint64_t start,
                        uint64_t end)
{
    begin_event(write, "X", category, name, where, start);
    hf_buffer_printf(&write->json.pending, ",\"dur\":" MICROSECONDS, IN_MICROSECONDS(end - start));
}

static void end_event(writer *write, const char *rest)
{
    hf_buffer_printf(&write->json.pending, "%s}", rest);
}

static track named_track(writer *write, uint32_t process, uint64_t thread, const char *name, uint32_t number)
{
    track where = {process, thread};
    uint64_t *named = hf_map_slot(&write->named_tracks, hf_pair(process, (uint32_t)thread));
    write->json.pending.failed |= !named;
    if (named && !*named) {
        *named = 1;
        begin_event(write, "M", "__metadata", "\"thread_name\"", where, 0);
        hf_buffer_printf(&write->json.pending, ",\"args\":{\"name\":\"%s %" PRIu32 "\"}}", name, number);
    }
    return where;
}

static track lane_track(writer *write, uint32_t process, uint32_t lane, bool of_runtime)
{
    return named_track(write, process, 1 + 2 * (uint64_t)lane + of_runtime,
                       of_runtime ? "GC and sleep of domain" : "domain", lane);
}

static track task_track(writer *write, hf_task_index task, bool for_spans)
{
    uint32_t row = write->rows.items[task];
    return named_track(write, write->whole.tasks.items[task].process, FIRST_ROW_THREAD + 2 * (uint64_t)row + for_spans,
                       for_spans ? "spans of tasks" : "tasks", row);
}

static hf_error *learn_task(void *context, const hf_timeline_event *event)
{
    writer *write = context;
    hf_task_pair pair;
    if (!hf_process_set_has(write->processes, event->process))
        return NULL;
    write->end_time = event->time;
    return hf_tasks_apply(&write->whole, &write->source->profile.code, event, &pair);
}

/* A slice is a nanosecond longer than its task, so that an arrow at the task's end still lies inside it. */
static hf_error *write_task(writer *write, hf_task_index index)
{
    static const char *const states[] = {"pending", "resolved", "failed", "cancelled", "merged"};
    const hf_task *task = &write->whole.tasks.items[index];
    hf_output *json = &write->json;
    hf_string_id name = task->label ? task->label : task->kind;
    begin_slice(write, task->is_object ? "object" : "task", name ? hf_output_name(json, name).text : "\"task\"",
                task_track(write, index, false), task->start, task->end + 1);
    hf_buffer_printf(&json->pending, ",\"args\":{\"id\":\"%" PRIu64 "\",\"kind\":%s,\"state\":\"%s\"", task->id,
                     hf_output_name(json, task->kind).text, states[task->state]);
    if (task->failure)
        hf_buffer_printf(&json->pending, ",\"failure\":%s", hf_output_name(json, task->failure).text);

    hf_frames frames = hf_code_frames(json->code, task->location);
    if (frames.count) {
        const hf_frame *frame = &frames.items[frames.count - 1];
        hf_buffer_printf(&json->pending, ",\"function\":%s,\"file\":%s,\"line\":%" PRIu32,
                         hf_output_name(json, frame->function).text, hf_output_name(json, frame->file).text,
                         frame->line);
    }
    end_event(write, "}");
    return hf_output_flush(json, false);
}

/* Tasks come in the order of their starts, and each takes the lowest free row. */
static hf_error *write_tasks(writer *write, hf_queue *busy, hf_queue *free_rows)
{
    for (hf_task_index index = 0; index < write->whole.tasks.count; index++) {
        const hf_task *task = &write->whole.tasks.items[index];
        while (busy->count && busy->items[0].priority < task->start)
            HF_TRY(hf_queue_push(free_rows, hf_queue_pop(busy).value, 0));
        uint32_t row = (uint32_t)(free_rows->count ? hf_queue_pop(free_rows).priority : busy->count);
        HF_TRY(hf_queue_push(busy, task->end + 1, row));
        HF_TRY(hf_vector_push(&write->rows, row));
        HF_TRY(write_task(write, index));
    }
    return NULL;
}

static uint64_t within_life(const writer *write, hf_task_index index, uint64_t time)
{
    const hf_task *task = &write->whole.tasks.items[index];
    return HF_MIN(HF_MAX(time, task->start), task->end);
}

static void write_arrow(writer *write, const char *name, hf_task_index from, hf_task_index to, uint64_t time)
{
    if (from == HF_NO_TASK_INDEX || to == HF_NO_TASK_INDEX || from == to)
        return;
    uint64_t arrival = within_life(write, to, time);
    write->arrow_count++;
    begin_event(write, "s", "arrow", name, task_track(write, from, false), within_life(write, from, arrival));
    hf_buffer_printf(&write->json.pending, ",\"id\":%" PRIu64 "}", write->arrow_count);
    begin_event(write, "f", "arrow", name, task_track(write, to, false), arrival);
    hf_buffer_printf(&write->json.pending, ",\"id\":%" PRIu64 ",\"bp\":\"e\"}", write->arrow_count);
}

static void switch_task(writer *write, run *current, hf_task_index next, uint64_t time)
{
    if (current->task != HF_NO_TASK_INDEX && current->task != next) {
        begin_slice(write, "run", "\"running\"", task_track(write, current->task, false),
                    within_life(write, current->task, current->since), within_life(write, current->task, time));
        end_event(write, "");
    }
    if (current->task != next)
        *current = (run){next, time};
}

static void write_span(writer *write, const hf_span *span, hf_task_index task, uint64_t end)
{
    static const char *const categories[HF_SPAN_KIND_COUNT] = {"span", "sleep", "gc", "gc"};
    const hf_lane *lane = &write->spans.lanes.items[span->lane];
    track where = task == HF_NO_TASK_INDEX ? lane_track(write, lane->process, lane->number, span->kind != HF_SPAN_USER)
                                           : task_track(write, task, true);
    begin_slice(write, categories[span->kind], hf_output_name(&write->json, span->name).text, where, span->start, end);
    end_event(write, "");
}

/* Perfetto tells counters apart by their names and ids, but Tracy by the key of the value alone. */
static void write_counter(writer *write, const hf_timeline_event *event)
{
    const char *name = hf_output_name(&write->json, event->name).text;
    hf_buffer *text = &write->json.pending;
    begin_event(write, "C", "counter", name, lane_track(write, event->process, event->lane, false), event->time);
    if (event->of_runtime)
        hf_buffer_printf(text, ",\"id\":%" PRIu32, event->lane);

    const char *key = write->names_values && *name ? name : "\"value\"";
    hf_buffer_printf(text, ",\"args\":{%.*s", (int)strlen(key) - 1, key);
    if (write->names_values && event->of_runtime)
        hf_buffer_printf(text, ", domain %" PRIu32, event->lane);
    if (write->names_values && write->source->profile.processes.count > 1)
        hf_buffer_printf(text, ", process %s", hf_process_selector(&write->source->profile, event->process).text);
    hf_buffer_printf(text, "\":%.17g}}", event->value);
}

static void write_point(writer *write, const hf_timeline_event *event, hf_task_index task)
{
    const char *name =
        event->kind == HF_TIMELINE_LOST ? "\"events were lost\"" : hf_output_name(&write->json, event->name).text;
    if (event->kind == HF_TIMELINE_COUNTER) {
        write_counter(write, event);
        return;
    }
    track where = task == HF_NO_TASK_INDEX ? lane_track(write, event->process, event->lane, false)
                                           : task_track(write, task, false);
    begin_event(write, "i", "note", name, where,
                task == HF_NO_TASK_INDEX ? event->time : within_life(write, task, event->time));
    end_event(write, ",\"s\":\"t\"");
}

static void write_for_kind(writer *write, const hf_timeline_event *event, hf_task_pair pair, run *current)
{
    switch (event->kind) {
    case HF_TIMELINE_SWITCH:
        switch_task(write, current, pair.task, event->time);
        break;
    case HF_TIMELINE_READ:
        write_arrow(write, "\"read\"", pair.other, pair.task, event->time);
        break;
    case HF_TIMELINE_RESOLVE:
    case HF_TIMELINE_FAIL:
    case HF_TIMELINE_CANCEL:
        write_arrow(write, "\"resolve\"", pair.task, pair.other, event->time);
        break;
    case HF_TIMELINE_SIGNAL:
        write_arrow(write, "\"signal\"", pair.task, pair.other, event->time);
        break;
    case HF_TIMELINE_MERGE:
        write_arrow(write, "\"becomes\"", pair.task, pair.other, event->time);
        break;
    case HF_TIMELINE_NOTE:
    case HF_TIMELINE_COUNTER:
    case HF_TIMELINE_LOST:
        write_point(write, event, pair.task);
        break;
    default:
        break;
    }
}

static hf_error *write_event(void *context, const hf_timeline_event *event)
{
    writer *write = context;
    if (!hf_process_set_has(write->processes, event->process))
        return NULL;

    hf_task_pair pair;
    uint32_t lane;
    hf_span span;
    bool ended;
    HF_TRY(hf_tasks_apply(&write->so_far, &write->source->profile.code, event, &pair));
    if (write->so_far.tasks.count > write->whole.tasks.count)
        return hf_error_create(HF_ERROR_DAMAGED, "the file changed while it was read");
    HF_TRY(hf_spans_lane(&write->spans, event, &lane));
    HF_TRY(hf_spans_apply(&write->spans, event, lane, &span, &ended));
    if (lane == write->runs.count)
        HF_TRY(hf_vector_push(&write->runs, (run){HF_NO_TASK_INDEX, 0}));

    if (ended)
        write_span(write, &span, pair.task, span.end);
    write_for_kind(write, event, pair, &write->runs.items[lane]);
    return hf_output_flush(&write->json, false);
}

static void write_unfinished(writer *write)
{
    size_t position = 0;
    for (const hf_span *span; (span = hf_spans_next_open(&write->spans, &position));) {
        const hf_lane *lane = &write->spans.lanes.items[span->lane];
        hf_task_index task = hf_tasks_find(&write->so_far, lane->process, span->task);
        bool has_task = task != HF_NO_TASK_INDEX;
        write_span(write, span, task,
                   has_task ? HF_MAX(span->start, write->whole.tasks.items[task].end) : write->end_time);
    }
    for (size_t lane = 0; lane < write->runs.count; lane++)
        switch_task(write, &write->runs.items[lane], HF_NO_TASK_INDEX, write->end_time);
}

static hf_error *write_all(writer *write, hf_queue *busy, hf_queue *free_rows)
{
    hf_source *source = write->source;
    HF_TRY(source->read(source, &(hf_sink){.context = write, .timeline = learn_task}));
    HF_TRY(hf_tasks_finish(&write->whole, &source->profile.code, write->end_time));

    hf_buffer_append_text(&write->json.pending, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    for (uint32_t index = 0; index < source->profile.processes.count; index++) {
        const hf_process *process = &source->profile.processes.items[index];
        if (!process->command_line || !hf_process_set_has(write->processes, index))
            continue;
        begin_event(write, "M", "__metadata", "\"process_name\"", (track){index, 0}, 0);
        hf_buffer_printf(&write->json.pending, ",\"args\":{\"name\":%s}}",
                         hf_output_name(&write->json, process->command_line).text);
    }
    HF_TRY(write_tasks(write, busy, free_rows));
    HF_TRY(source->read(source, &(hf_sink){.context = write, .timeline = write_event}));
    write_unfinished(write);
    hf_buffer_append_text(&write->json.pending, "\n]}\n");
    return hf_output_flush(&write->json, true);
}

/* Reads the source twice. */
static hf_error *write_trace(const hf_export *job, hf_source *source, const hf_process_set *processes, hf_file *output)
{
    writer write = {.source = source, .processes = processes, .json = {output, &source->profile.code}};
    write.names_values = hf_request_text(&job->request, "name-counters") != NULL;
    hf_queue busy = {0};
    hf_queue free_rows = {0};
    hf_error *error = write_all(&write, &busy, &free_rows);
    hf_vector_deinit(&busy);
    hf_vector_deinit(&free_rows);
    hf_output_deinit(&write.json);
    hf_map_deinit(&write.named_tracks);
    hf_tasks_deinit(&write.whole);
    hf_tasks_deinit(&write.so_far);
    hf_spans_deinit(&write.spans);
    hf_vector_deinit(&write.rows);
    hf_vector_deinit(&write.runs);
    return error;
}

static hf_error *export_chrome(hf_export *job)
{
    hf_source *source;
    HF_TRY(hf_export_create(job));
    HF_TRY(hf_export_open(job, &source));
    return hf_export_timeline(job, source, write_trace, job->output);
}

static const hf_option options[] = {
    {"name-counters", NULL, "with chrome, put each counter's value under its name, as Tracy needs"},
    {0},
};

const hf_exporter hf_exporter_chrome = {
    .name = "chrome",
    .summary = "the timeline as Chrome's JSON, for Perfetto and Tracy's importer",
    .options = {options, hf_process_options},
    .write = export_chrome,
};
