#include "export/ctf.h"

#include <inttypes.h>

#include "model/timeline.h"

#define CTF_MAGIC UINT32_C(0xc1fc1fc1)

enum {
    PACKET_HEADER_BYTES = 4 + 4 * 8,
    PACKET_BYTES = 1 << 20,
};

/* A letter for each field, as `fields` below spells them out. */
static const struct {
    const char *name;
    const char *fields;
} classes[HF_TIMELINE_KIND_COUNT] = {
    {"create", "tonl"}, {"create_object", "tonl"},
    {"switch", "t"},    {"wait", "ton"},
    {"read", "to"},     {"resolve", "to"},
    {"fail", "ton"},    {"cancel", "to"},
    {"merge", "to"},    {"signal", "to"},
    {"label", "tn"},    {"note", "tn"},
    {"begin", "tsn"},   {"end", "tsn"},
    {"span", "tsnd"},   {"counter", "nv"},
    {"lost", ""},       {"other", "n"},
};

static const char *field_declaration(char letter)
{
    switch (letter) {
    case 't':
        return "int64_t task;";
    case 'o':
        return "int64_t other;";
    case 'n':
        return "string name;";
    case 'l':
        return "string file; uint32_t line;";
    case 's':
        return "enum : uint8_t { user, sleep, gc_pause, gc_phase } span;";
    case 'd':
        return "uint64_t duration_ns;";
    default:
        return "floating_point { exp_dig = 11; mant_dig = 53; align = 8; } value;";
    }
}

static void append_declarations(hf_buffer *text)
{
    static const unsigned widths[] = {8, 32, 64};
    for (size_t index = 0; index < HF_COUNT(widths); index++)
        hf_buffer_printf(text, "typealias integer { size = %u; align = 8; signed = false; } := uint%u_t;\n",
                         widths[index], widths[index]);
    hf_buffer_append_text(
        text, "typealias integer { size = 64; align = 8; signed = true; } := int64_t;\n"
              "typealias integer { size = 64; align = 8; signed = false; map = clock.wall.value; } := time_t;\n"
              "typealias enum : uint8_t {");
    for (size_t kind = 0; kind < HF_TIMELINE_KIND_COUNT; kind++)
        hf_buffer_printf(text, "%s \"%s\"", kind ? "," : "", classes[kind].name);
    hf_buffer_append_text(
        text, " } := kind_t;\n"
              "struct implied { kind_t kind; uint32_t lane; int64_t task; int64_t other; string name; };\n\n"
              "stream {\n"
              "  packet.context := struct { time_t timestamp_begin; time_t timestamp_end; uint64_t content_size; "
              "uint64_t packet_size; };\n"
              "  event.header := struct { uint8_t id; time_t timestamp; };\n"
              "  event.context := struct { uint64_t pid; uint32_t lane; };\n"
              "};\n\n");
}

hf_error *hf_ctf_write_metadata(const hf_source *source, hf_file *output)
{
    uint64_t start = source->profile.start_unix_ns;
    if (start == 0)
        hf_warn(source->warnings,
                "%s: it does not say when it was recorded, so the export starts in 1970; babeltrace2's "
                "--clock-offset moves it",
                source->name);

    hf_buffer text = {0};
    hf_buffer_printf(&text,
                     HF_CTF_SIGNATURE "\n"
                                      "trace { major = 1; minor = 8; byte_order = le; packet.header := struct { "
                                      "integer { size = 32; align = 8; } magic; }; };\n"
                                      "env { tracer_name = \"holdfast\"; };\n"
                                      "clock { name = wall; freq = 1000000000; offset_s = %" PRIu64
                                      "; offset = %" PRIu64 "; absolute = true; };\n\n",
                     start / 1000000000, start % 1000000000);
    append_declarations(&text);
    for (size_t kind = 0; kind < HF_TIMELINE_KIND_COUNT; kind++) {
        hf_buffer_printf(&text, "event {\n  name = \"%s\";\n  id = %zu;\n  fields := struct {", classes[kind].name,
                         kind);
        for (const char *letter = classes[kind].fields; *letter; letter++)
            hf_buffer_printf(&text, " %s", field_declaration(*letter));
        hf_buffer_append_text(&text, " uint32_t also_count; struct implied also[also_count]; };\n};\n");
    }
    hf_error *error = text.failed ? &hf_out_of_memory : hf_file_write(output, text.bytes, text.length);
    hf_buffer_deinit(&text);
    return error;
}

typedef struct {
    const hf_profile *profile;
    const hf_process_set *processes;
    hf_file *output;
    hf_buffer events; /* of the packet; the last one still lacks its `also` */
    uint64_t first_time;
    uint64_t last_time;
    hf_buffer implied;
    uint32_t implied_count;
} writer;

static void append_name(const writer *write, hf_buffer *buffer, hf_string_id name)
{
    const char *text = hf_code_name(&write->profile->code, name);
    hf_buffer_append(buffer, text, strlen(text) + 1);
}

static void append_field(writer *write, char letter, const hf_timeline_event *event)
{
    hf_buffer *events = &write->events;
    if (letter == 't' || letter == 'o') {
        hf_buffer_u64(events, letter == 't' ? event->task : event->other);
    } else if (letter == 'n') {
        append_name(write, events, event->name);
    } else if (letter == 'l') {
        hf_frames frames = hf_code_frames(&write->profile->code, event->location);
        append_name(write, events, frames.count ? frames.items[frames.count - 1].file : 0);
        hf_buffer_u32(events, frames.count ? frames.items[frames.count - 1].line : 0);
    } else if (letter == 's') {
        hf_buffer_u8(events, (uint8_t)event->span);
    } else if (letter == 'd') {
        hf_buffer_u64(events, event->duration);
    } else {
        hf_buffer_f64(events, event->value);
    }
}

/* What is implied before the very first event waits for that one. */
static hf_error *finish_event(writer *write, bool is_last)
{
    hf_buffer *events = &write->events;
    HF_TRY(hf_buffer_error(&write->implied));
    if (events->length == 0)
        return hf_buffer_error(events);
    hf_buffer_u32(events, write->implied_count);
    hf_buffer_append(events, write->implied.bytes, write->implied.length);
    write->implied.length = 0;
    write->implied_count = 0;
    HF_TRY(hf_buffer_error(events));
    if (!is_last && events->length < PACKET_BYTES)
        return NULL;

    uint8_t header[PACKET_HEADER_BYTES];
    uint64_t bits = (sizeof header + (uint64_t)events->length) * 8;
    uint8_t *next = hf_store_u64(hf_store_u32(header, CTF_MAGIC), write->first_time);
    hf_store_u64(hf_store_u64(hf_store_u64(next, write->last_time), bits), bits);
    size_t length = events->length;
    events->length = 0;
    HF_TRY(hf_file_write(write->output, header, sizeof header));
    return hf_file_write(write->output, events->bytes, length);
}

static hf_error *write_event(void *context, const hf_timeline_event *event)
{
    writer *write = context;
    if (!hf_process_set_has(write->processes, event->process))
        return NULL;
    if (event->implied) {
        hf_buffer_u8(&write->implied, (uint8_t)event->kind);
        hf_buffer_u32(&write->implied, event->lane);
        hf_buffer_u64(&write->implied, event->task);
        hf_buffer_u64(&write->implied, event->other);
        append_name(write, &write->implied, event->name);
        write->implied_count++;
        return NULL;
    }

    HF_TRY(finish_event(write, false));
    if (write->events.length == 0)
        write->first_time = event->time;
    write->last_time = event->time;
    hf_buffer_u8(&write->events, (uint8_t)event->kind);
    hf_buffer_u64(&write->events, event->time);
    hf_buffer_u64(&write->events, write->profile->processes.items[event->process].pid);
    hf_buffer_u32(&write->events, event->lane);
    for (const char *letter = classes[event->kind].fields; *letter; letter++)
        append_field(write, *letter, event);
    return NULL;
}

hf_error *hf_ctf_write_stream(hf_source *source, const hf_process_set *processes, hf_file *output)
{
    writer write = {.profile = &source->profile, .processes = processes, .output = output};
    hf_error *error = source->read(source, &(hf_sink){.context = &write, .timeline = write_event});
    if (!error)
        error = finish_event(&write, true);
    hf_buffer_deinit(&write.events);
    hf_buffer_deinit(&write.implied);
    return error;
}
