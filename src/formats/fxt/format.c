/* Fuchsia traces as eio-trace writes them, where thread 4 N + 1 is ring N and thread 4 N + 2 is fiber N. In another
 * writer's trace, such as olly's, each thread is a lane. */
#include "formats/format.h"

#include "formats/eio.h"
#include "formats/fxt/records.h"
#include "formats/runtime_events/names.h"

typedef struct {
    hf_timeline_output output;
    bool by_eio_trace;
    hf_eio eio;
    hf_map lanes; /* by thread */
} reading;

static bool recognise(hf_cursor start)
{
    return hf_cursor_u64(&start) == HF_FXT_MAGIC;
}

static hf_slice text_of(const reading *read, hf_string_id id)
{
    return hf_slice_of(hf_code_name(&read->output.source->profile.code, id));
}

static hf_error *find_lane(reading *read, const hf_fxt_record *record, uint32_t *lane_out)
{
    if (record->kind == HF_FXT_WAKE_UP) {
        *lane_out = (uint32_t)record->second;
        return hf_map_put(&read->lanes, record->id * 4 + 2, *lane_out);
    }
    const uint64_t *known = hf_map_find(&read->lanes, record->thread);
    uint64_t lane = known ? *known : read->lanes.count;
    if (read->by_eio_trace && !known)
        lane = record->thread % 4 == 1 ? record->thread / 4 : 0;
    if (lane >= HF_MAX_LANES)
        return hf_error_create(HF_ERROR_LIMIT, "it has over %d threads", HF_MAX_LANES);
    *lane_out = (uint32_t)lane;
    return known || read->by_eio_trace ? NULL : hf_map_put(&read->lanes, record->thread, lane);
}

static bool parse_eio(const reading *read, const hf_fxt_record *record, hf_eio_event *event)
{
    static const struct {
        const char *category;
        const char *name; /* NULL if it is the event's text */
        hf_fxt_kind record_kind;
        hf_eio_kind kind;
    } meanings[] = {
        {"", "", HF_FXT_WAKE_UP, HF_EIO_FIBER},
        {"", "", HF_FXT_NAME, HF_EIO_NAME},
        {"eio.suspend", NULL, HF_FXT_BEGIN, HF_EIO_SUSPEND_FIBER},
        {"eio.span", NULL, HF_FXT_BEGIN, HF_EIO_ENTER_SPAN},
        {"eio.span", NULL, HF_FXT_END, HF_EIO_EXIT_SPAN},
        {"eio", "cc", HF_FXT_BEGIN, HF_EIO_CREATE_CONTEXT},
        {"eio", "cc", HF_FXT_END, HF_EIO_EXIT_CONTEXT},
        {"eio", "suspend-domain", HF_FXT_BEGIN, HF_EIO_SLEEP},
        {"eio", "suspend-domain", HF_FXT_END, HF_EIO_WAKE},
        {"eio", "create-fiber", HF_FXT_INSTANT, HF_EIO_CREATE_FIBER},
        {"eio", "exit-fiber", HF_FXT_INSTANT, HF_EIO_EXIT_FIBER},
        {"eio", "domain-spawn", HF_FXT_INSTANT, HF_EIO_DOMAIN_SPAWN},
        {"eio", "error", HF_FXT_INSTANT, HF_EIO_ERROR},
        {"eio", "log", HF_FXT_INSTANT, HF_EIO_LOG},
    };
    for (size_t index = 0; read->by_eio_trace && index < HF_COUNT(meanings); index++) {
        const char *name = meanings[index].name;
        if (record->kind == meanings[index].record_kind &&
            hf_slice_equals(text_of(read, record->category), meanings[index].category) &&
            (!name || hf_slice_equals(text_of(read, record->name), name))) {
            *event = (hf_eio_event){meanings[index].kind, record->id, record->second,
                                    text_of(read, name ? record->text : record->name)};
            return true;
        }
    }
    return false;
}

static hf_error *emit_plain(reading *read, const hf_fxt_record *record)
{
    static const hf_timeline_kind kinds[] = {HF_TIMELINE_NOTE, HF_TIMELINE_COUNTER, HF_TIMELINE_BEGIN, HF_TIMELINE_END,
                                             HF_TIMELINE_SPAN};
    hf_slice category = text_of(read, record->category);
    hf_slice name = text_of(read, record->name);
    hf_timeline_event event = {.kind = HF_TIMELINE_OTHER, .task = HF_NO_TASK, .other = HF_NO_TASK};
    if (record->kind < HF_COUNT(kinds) && !hf_slice_equals(category, "eio.suspend"))
        event.kind = kinds[record->kind];
    if (hf_slice_equals(category, "gc") || hf_slice_equals(category, "PERF"))
        event.span = hf_runtime_phase_kind(name);
    if (record->kind == HF_FXT_COMPLETE)
        event.duration = record->second;
    if (record->kind == HF_FXT_COUNTER && record->value > -1e300 && record->value < 1e300)
        event.value = record->value;
    return hf_timeline_emit(&read->output, event, name);
}

static hf_error *emit_record(reading *read, const hf_fxt_record *record)
{
    uint32_t lane = 0;
    if (record->kind >= HF_FXT_WAKE_UP && !read->by_eio_trace)
        return NULL;
    HF_TRY(find_lane(read, record, &lane));
    if (record->kind >= HF_FXT_WAKE_UP)
        hf_timeline_aside(&read->output, record->time, lane);
    else
        hf_timeline_record(&read->output, record->time, lane);

    hf_eio_event event;
    return parse_eio(read, record, &event) ? hf_eio_emit(&read->eio, &read->output, &event) : emit_plain(read, record);
}

static hf_error *read_events(hf_source *source, const hf_sink *sink)
{
    const hf_fxt_trace *trace = source->state;
    if (!sink->timeline || trace->records.count == 0)
        return NULL;

    hf_string_id category;
    reading read = {.output = {source, sink, trace->records.items[0].time}};
    read.by_eio_trace = hf_strings_find(&source->profile.code.names, "eio", 3, &category);
    hf_error *error = NULL;
    for (size_t index = 0; !error && index < trace->records.count; index++)
        error = emit_record(&read, &trace->records.items[index]);
    hf_eio_deinit(&read.eio);
    hf_map_deinit(&read.lanes);
    return error;
}

static hf_error *open_trace(hf_source *source, hf_input *input)
{
    hf_fxt_trace *trace = source->state;
    source->read = read_events;
    source->profile.contents = HF_HAS_TIMELINE;
    HF_TRY(hf_fxt_read(source, input, trace));
    return hf_vector_push(&source->profile.processes, (hf_process){.pid = trace->pid});
}

static void close_trace(hf_source *source)
{
    hf_fxt_trace *trace = source->state;
    hf_vector_deinit(&trace->records);
}

const hf_format hf_format_fxt = {
    .name = "fxt",
    .description = "eio-trace's files",
    .state_size = sizeof(hf_fxt_trace),
    .recognise = recognise,
    .open = open_trace,
    .close = close_trace,
};
