/* mirage-profile's traces: a ring of CTF packets, of which the oldest may lie anywhere. */
#include "formats/format.h"

#include <inttypes.h>

#include "formats/timeline_output.h"

enum {
    HEADER_BYTES = 30,
    MAX_PACKETS = 1 << 16,
};

enum {
    OP_CREATES,
    OP_READ,
    OP_FULFILLS,
    OP_FAILS,
    OP_BECOMES,
    OP_LABEL,
    OP_INCREASE,
    OP_SWITCH,
    OP_GC,
    OP_SIGNAL,
    OP_TRY_READ,
    OP_COUNTER,
    OP_READ_LATER,
    OP_SIGNAL_LATER,
};

/* CTF's magic number, which memtrace has too, and the format's UUID. */
static const char signature[] = "\xc1\x1f\xfc\xc1\x05\x88\x3b\x8d\x52\x1a\x48\x7b\xb3\x97\x45\x6a\xb1\x50\x68\x0c";

typedef struct {
    uint64_t offset; /* of the events */
    uint32_t length;
    uint16_t sequence;
} packet;

typedef struct {
    hf_input *input;
    hf_vector(packet) packets; /* those with events */
    size_t oldest;
} trace;

typedef struct {
    hf_timeline_output output;
    bool started;
    hf_u64_vector counters; /* by name */
} reading;

static bool recognise(hf_cursor start)
{
    const uint8_t *bytes = hf_cursor_bytes(&start, sizeof signature - 1);
    return bytes && memcmp(bytes, signature, sizeof signature - 1) == 0;
}

static hf_slice kind_name(uint8_t kind)
{
    static const char *const names[] = {
        "wait",   "task",          "bind",      "try",        "choose",     "pick",
        "join",   "map",           "condition", "on_success", "on_failure", "on_termination",
        "on_any", "ignore_result", "async",     "promise",    "semaphore",  "switch",
    };
    return hf_slice_of(kind < HF_COUNT(names) ? names[kind] : "unknown");
}

typedef struct {
    uint8_t op;
    uint64_t first;
    uint64_t second;
    hf_slice text;
} record;

static void parse_record(hf_cursor *cursor, record *parsed)
{
    parsed->op = hf_cursor_u8(cursor);
    parsed->second = HF_NO_TASK;
    parsed->text = HF_NO_NAME;
    if (parsed->op > OP_SIGNAL_LATER)
        hf_cursor_fail(cursor, "an event is of no known kind");
    parsed->first = hf_cursor_u64(cursor);
    if (parsed->op != OP_LABEL && parsed->op != OP_SWITCH && parsed->op != OP_GC)
        parsed->second = hf_cursor_u64(cursor);
    if (parsed->op == OP_CREATES)
        parsed->text = kind_name(hf_cursor_u8(cursor));
    if (parsed->op == OP_FAILS || parsed->op == OP_LABEL || parsed->op == OP_INCREASE || parsed->op == OP_COUNTER)
        parsed->text = hf_cursor_c_string(cursor);
}

static hf_error *emit_counter(reading *read, const record *event)
{
    hf_string_id name = 0;
    if (event->text.length)
        HF_TRY(hf_timeline_name(&read->output, event->text, &name));
    HF_TRY(hf_vector_extend(&read->counters, (size_t)name + 1));
    uint64_t *total = &read->counters.items[name];
    *total = event->second + (event->op == OP_INCREASE ? *total : 0);
    hf_timeline_event counter = {.kind = HF_TIMELINE_COUNTER,
                                 .task = event->first,
                                 .other = HF_NO_TASK,
                                 .name = name,
                                 .value = (double)(int64_t)*total};
    return hf_timeline_emit_in_place(&read->output, &counter, HF_NO_NAME);
}

/* The id -1, which means idle, is HF_NO_TASK. */
static hf_error *emit_record(reading *read, const record *event)
{
    static const hf_timeline_kind kinds[] = {
        [OP_CREATES] = HF_TIMELINE_CREATE, [OP_READ] = HF_TIMELINE_READ,     [OP_FULFILLS] = HF_TIMELINE_RESOLVE,
        [OP_FAILS] = HF_TIMELINE_FAIL,     [OP_BECOMES] = HF_TIMELINE_MERGE, [OP_LABEL] = HF_TIMELINE_LABEL,
        [OP_SWITCH] = HF_TIMELINE_SWITCH,  [OP_TRY_READ] = HF_TIMELINE_WAIT, [OP_READ_LATER] = HF_TIMELINE_READ,
    };
    hf_timeline_output *output = &read->output;
    if (event->op == OP_INCREASE || event->op == OP_COUNTER)
        return emit_counter(read, event);
    if (event->op == OP_GC) {
        hf_timeline_event pause = {.kind = HF_TIMELINE_SPAN,
                                   .task = HF_NO_TASK,
                                   .other = HF_NO_TASK,
                                   .span = HF_SPAN_GC_PAUSE,
                                   .duration = event->first};
        return hf_timeline_emit(output, pause, hf_slice_of("gc"));
    }

    if (event->op == OP_SIGNAL || event->op == OP_SIGNAL_LATER)
        HF_TRY(hf_timeline_emit_tasks(output, HF_TIMELINE_SIGNAL, event->second, event->first, HF_NO_NAME));
    else
        HF_TRY(hf_timeline_emit_tasks(output, kinds[event->op], event->first, event->second, event->text));
    if (event->op == OP_SIGNAL || (event->op == OP_READ && event->second != HF_NO_TASK))
        return hf_timeline_emit_tasks(output, HF_TIMELINE_SWITCH, event->first, HF_NO_TASK, HF_NO_NAME);
    return NULL;
}

static hf_error *read_packet(reading *read, hf_cursor events)
{
    const hf_source *source = read->output.source;
    while (hf_cursor_remaining(&events)) {
        uint64_t clock = hf_cursor_u64(&events);
        record event;
        parse_record(&events, &event);
        if (events.problem)
            break;
        if (!read->started)
            read->output.start = clock;
        read->started = true;
        if (clock < read->output.start + read->output.time)
            hf_warn(source->warnings, "%s: its clock goes backwards; such events take the time of the one before",
                    source->name);
        hf_timeline_record(&read->output, clock, 0);
        HF_TRY(emit_record(read, &event));
    }
    if (events.problem)
        hf_warn(source->warnings, "%s: %s at byte %" PRIu64 "; lost the rest of that packet", source->name,
                events.problem, events.problem_offset);
    return NULL;
}

static hf_error *read_events(hf_source *source, const hf_sink *sink)
{
    const trace *file = source->state;
    reading read = {.output = {source, sink}};
    hf_buffer storage = {0};
    hf_error *error = NULL;
    for (size_t index = 0; sink->timeline && !error && index < file->packets.count; index++) {
        const packet *next = &file->packets.items[(file->oldest + index) % file->packets.count];
        hf_cursor events;
        error = hf_input_view(file->input, next->offset, next->length, &storage, &events);
        if (!error)
            error = read_packet(&read, events);
    }
    hf_buffer_deinit(&storage);
    hf_vector_deinit(&read.counters);
    return error;
}

/* Moves `*offset` to the next packet, or to the end after damage. */
static hf_error *index_packet(hf_source *source, uint64_t *offset, hf_buffer *storage)
{
    trace *file = source->state;
    uint64_t remaining = hf_input_size(file->input) - *offset;
    hf_cursor header;
    HF_TRY(hf_input_view(file->input, *offset, HEADER_BYTES, storage, &header));
    bool signed_right = recognise(hf_cursor_part(&header, sizeof signature - 1));
    uint32_t size = hf_cursor_u32(&header) / 8;
    uint16_t sequence = hf_cursor_u16(&header);
    uint32_t content = hf_cursor_u32(&header) / 8;
    if (header.problem || !signed_right || content < HEADER_BYTES || content > size) {
        if (*offset == 0)
            return hf_error_create(HF_ERROR_DAMAGED, "the header of its first packet is damaged");
        hf_warn(source->warnings, "%s: no sound packet header at byte %" PRIu64 "; lost the last %" PRIu64 " bytes",
                source->name, *offset, remaining);
        *offset += remaining;
        return NULL;
    }

    if (size > remaining)
        hf_warn(source->warnings, "%s: the file ends inside a packet at byte %" PRIu64, source->name,
                *offset + remaining);
    if (file->packets.count == MAX_PACKETS)
        return hf_error_create(HF_ERROR_LIMIT, "it has over %d packets", MAX_PACKETS);
    if (content > HEADER_BYTES)
        HF_TRY(hf_vector_push(&file->packets, (packet){*offset + HEADER_BYTES, content - HEADER_BYTES, sequence}));
    *offset += HF_MIN(size, remaining);
    return NULL;
}

static hf_error *open_trace(hf_source *source, hf_input *input)
{
    trace *file = source->state;
    file->input = input;
    source->read = read_events;
    source->profile.contents = HF_HAS_TIMELINE;

    hf_buffer storage = {0};
    hf_error *error = hf_vector_push(&source->profile.processes, (hf_process){0});
    for (uint64_t offset = 0; !error && offset < hf_input_size(input);)
        error = index_packet(source, &offset, &storage);
    hf_buffer_deinit(&storage);

    /* The oldest packet is the first whose sequence number steps back. */
    for (size_t index = 1; !file->oldest && index < file->packets.count; index++) {
        if ((uint16_t)(file->packets.items[index].sequence - file->packets.items[index - 1].sequence) > 0x8000)
            file->oldest = index;
    }
    return error;
}

static void close_trace(hf_source *source)
{
    trace *file = source->state;
    hf_vector_deinit(&file->packets);
}

const hf_format hf_format_mirage = {
    .name = "mirage",
    .description = "mirage-profile traces",
    .state_size = sizeof(trace),
    .recognise = recognise,
    .open = open_trace,
    .close = close_trace,
};
