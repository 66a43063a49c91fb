#include "formats/fxt/records.h"

#include <inttypes.h>

#include "base/memory.h"

enum {
    RECORD_INITIALISATION = 1,
    RECORD_STRING = 2,
    RECORD_THREAD = 3,
    RECORD_EVENT = 4,
    RECORD_USER_OBJECT = 6,
    RECORD_SCHEDULING = 8,
    RECORD_LARGE = 15,

    SCHEDULING_WAKE_UP = 2,
};

enum {
    ARGUMENT_INT32 = 1,
    ARGUMENT_UINT32 = 2,
    ARGUMENT_INT64 = 3,
    ARGUMENT_UINT64 = 4,
    ARGUMENT_DOUBLE = 5,
    ARGUMENT_STRING = 6,
    ARGUMENT_POINTER = 7,
};

enum {
    INLINE_STRING = 0x8000,
    MAX_RECORD_BYTES = 4095 * 8,
    WINDOW_BYTES = 256 * 1024,
};

typedef struct {
    hf_source *source;
    hf_fxt_trace *trace;
    hf_buffer storage;
    uint64_t ticks_per_second;
    hf_error *error; /* from interning a string */
    hf_string_id strings[INLINE_STRING];
    uint64_t threads[256];
} parser;

static unsigned bits(uint64_t word, unsigned first, unsigned count)
{
    return (unsigned)(word >> first & ((UINT64_C(1) << count) - 1));
}

static hf_string_id read_text(parser *parse, hf_cursor *body, unsigned length)
{
    const uint8_t *bytes = hf_cursor_bytes(body, ((uint64_t)length + 7) & ~UINT64_C(7));
    hf_string_id id = 0;
    if (bytes && !parse->error)
        parse->error = hf_code_intern_name(&parse->source->profile.code, (hf_slice){(const char *)bytes, length}, &id);
    return id;
}

static hf_string_id read_string(parser *parse, hf_cursor *body, unsigned reference)
{
    return reference & INLINE_STRING ? read_text(parse, body, reference - INLINE_STRING) : parse->strings[reference];
}

/* Reference 0 means that the process and the thread follow. */
static uint64_t read_thread(parser *parse, hf_cursor *body, unsigned reference)
{
    if (reference)
        return parse->threads[reference];
    parse->trace->pid = hf_cursor_u64(body) & INT64_MAX;
    return hf_cursor_u64(body);
}

static uint64_t read_time(const parser *parse, hf_cursor *body)
{
    uint64_t ticks = hf_cursor_u64(body);
    uint64_t fraction = (uint64_t)((double)(ticks % parse->ticks_per_second) * (1e9 / (double)parse->ticks_per_second));
    return ticks / parse->ticks_per_second * 1000000000 + fraction;
}

static void read_arguments(parser *parse, hf_cursor *body, unsigned count, hf_fxt_record *record)
{
    for (unsigned numbers = 0; count > 0; count--) {
        uint64_t header = hf_cursor_u64(body);
        hf_cursor argument = hf_cursor_part(body, ((uint64_t)bits(header, 4, 12) - 1) * 8);
        unsigned type = bits(header, 0, 4);
        read_string(parse, &argument, bits(header, 16, 16));
        if (type == ARGUMENT_STRING && !record->text)
            record->text = read_string(parse, &argument, bits(header, 32, 16));
        if (type == ARGUMENT_DOUBLE && numbers++ == 0)
            record->value = hf_cursor_f64(&argument);
        if (type == 0 || type == ARGUMENT_DOUBLE || type == ARGUMENT_STRING || type > ARGUMENT_POINTER)
            continue;

        uint64_t number = type <= ARGUMENT_UINT32 ? header >> 32 : hf_cursor_u64(&argument);
        if (numbers == 0) {
            record->id = number;
            record->value = type == ARGUMENT_INT32 ? (int32_t)number : (double)(int64_t)number;
        }
        if (numbers++ == 1)
            record->second = number;
    }
}

static void read_event(parser *parse, uint64_t header, hf_cursor *body, hf_fxt_record *record)
{
    record->kind = (hf_fxt_kind)bits(header, 16, 4);
    record->time = read_time(parse, body);
    record->thread = read_thread(parse, body, bits(header, 24, 8));
    record->category = read_string(parse, body, bits(header, 32, 16));
    record->name = read_string(parse, body, bits(header, 48, 16));
    read_arguments(parse, body, bits(header, 20, 4), record);
    if (record->kind == HF_FXT_COMPLETE) {
        uint64_t end = read_time(parse, body);
        record->second = end > record->time ? end - record->time : 0;
        record->time += record->second;
    }
}

/* Whether it gave a record. */
static bool read_body(parser *parse, uint64_t header, hf_cursor *body, hf_fxt_record *record)
{
    const hf_fxt_trace *trace = parse->trace;
    switch (bits(header, 0, 4)) {
    case RECORD_INITIALISATION:
        parse->ticks_per_second = hf_cursor_u64(body);
        if (parse->ticks_per_second == 0)
            hf_cursor_fail(body, "the clock has no rate");
        return false;
    case RECORD_STRING:
        parse->strings[bits(header, 16, 15)] = read_text(parse, body, bits(header, 32, 15));
        parse->strings[0] = 0;
        return false;
    case RECORD_THREAD:
        parse->threads[bits(header, 16, 8)] = read_thread(parse, body, 0);
        return false;
    case RECORD_EVENT:
        read_event(parse, header, body, record);
        return true;
    case RECORD_USER_OBJECT:
        /* It has no time of its own. */
        record->kind = HF_FXT_NAME;
        record->time = trace->records.count ? trace->records.items[trace->records.count - 1].time : 0;
        record->id = hf_cursor_u64(body);
        record->thread = read_thread(parse, body, bits(header, 16, 8));
        record->text = read_string(parse, body, bits(header, 24, 16));
        return trace->records.count > 0;
    case RECORD_SCHEDULING:
        if (bits(header, 60, 4) != SCHEDULING_WAKE_UP)
            return false;
        record->kind = HF_FXT_WAKE_UP;
        record->time = read_time(parse, body);
        record->id = hf_cursor_u64(body);
        record->second = bits(header, 20, 16);
        return true;
    default:
        return false;
    }
}

static hf_error *read_records(parser *parse, hf_input *input)
{
    hf_cursor window = hf_cursor_over(NULL, 0, 0);
    for (uint64_t offset = 0; offset < hf_input_size(input);) {
        if (offset != hf_cursor_offset(&window) ||
            (hf_cursor_remaining(&window) < MAX_RECORD_BYTES && window.end_offset < hf_input_size(input)))
            HF_TRY(hf_input_view(input, offset, WINDOW_BYTES, &parse->storage, &window));
        uint64_t header = hf_cursor_u64(&window);
        bool is_large = bits(header, 0, 4) == RECORD_LARGE;
        uint64_t length = (uint64_t)bits(header, 4, is_large ? 32 : 12) * 8;
        if (length == 0 || length > hf_input_size(input) - offset)
            hf_cursor_fail(&window, length ? "the file ends inside a record" : "a record has no length");

        hf_cursor body = hf_cursor_part(&window, is_large ? 0 : length - 8);
        hf_fxt_record record = {.order = parse->trace->records.count};
        bool kept = !body.problem && read_body(parse, header, &body, &record);
        HF_TRY(parse->error);
        if (body.problem) {
            hf_warn(parse->source->warnings, "%s: %s at byte %" PRIu64 "; lost the last %" PRIu64 " bytes",
                    parse->source->name, body.problem, offset, hf_input_size(input) - offset);
            return NULL;
        }
        if (kept)
            HF_TRY(hf_vector_push(&parse->trace->records, record));
        offset += length;
    }
    return NULL;
}

static int compare_records(const void *left, const void *right)
{
    const hf_fxt_record *a = left;
    const hf_fxt_record *b = right;
    return a->time != b->time ? HF_COMPARE(a->time, b->time) : HF_COMPARE(a->order, b->order);
}

hf_error *hf_fxt_read(hf_source *source, hf_input *input, hf_fxt_trace *trace)
{
    parser *parse = hf_new(parser);
    if (!parse)
        return &hf_out_of_memory;
    parse->source = source;
    parse->trace = trace;
    parse->ticks_per_second = 1000000000;

    hf_error *error = read_records(parse, input);
    hf_buffer_deinit(&parse->storage);
    hf_free(parse);
    hf_vector_sort(&trace->records, compare_records);
    return error;
}
