/* A timeline in the Common Trace Format 1.8: a stream of events in time order, and the metadata that describes it.
 *
 * Each record of the input is one event, so the counts agree. What a record implies is listed in its field `also`. */
#include "export/exporter.h"

#include <inttypes.h>

#include "model/timeline.h"

/* How our metadata starts. */
#define SIGNATURE "/* CTF 1.8 */\n/* Written by holdfast. */\n"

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

static hf_error *write_metadata_file(const hf_source *source, hf_file *output)
{
    uint64_t start = source->profile.start_unix_ns;
    if (start == 0)
        hf_warn(source->warnings,
                "%s: it does not say when it was recorded, so the export starts in 1970; babeltrace2's "
                "--clock-offset moves it",
                source->name);

    hf_buffer text = {0};
    hf_buffer_printf(&text,
                     SIGNATURE "\n"
                               "trace { major = 1; minor = 8; byte_order = le; packet.header := struct { "
                               "integer { size = 32; align = 8; } magic; }; };\n"
                               "env { tracer_name = \"holdfast\"; };\n"
                               "clock { name = wall; freq = 1000000000; offset_s = %" PRIu64 "; offset = %" PRIu64
                               "; absolute = true; };\n\n",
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

static hf_error *write_stream_file(const hf_export *job, hf_source *source, const hf_process_set *processes,
                                   hf_file *output)
{
    (void)job;
    writer write = {.profile = &source->profile, .processes = processes, .output = output};
    hf_error *error = source->read(source, &(hf_sink){.context = &write, .timeline = write_event});
    if (!error)
        error = finish_event(&write, true);
    hf_buffer_deinit(&write.events);
    hf_buffer_deinit(&write.implied);
    return error;
}

typedef struct {
    const char *directory;
    hf_buffer metadata_path;
    hf_buffer stream_path;
    hf_file *metadata;
    hf_file *stream;
    bool has_entries;
} trace_files;

static hf_error *not_ours(const trace_files *files)
{
    return hf_error_create(HF_ERROR_USAGE,
                           "%s: a CTF trace is a directory; name a new or empty one, or an earlier export",
                           files->directory);
}

/* Readers take every other file of the directory for a stream. */
static hf_error *check_entry(void *context, const char *name)
{
    trace_files *files = context;
    files->has_entries = true;
    return strcmp(name, "metadata") == 0 || strcmp(name, "events") == 0 ? NULL : not_ours(files);
}

static hf_error *check_directory(trace_files *files)
{
    HF_TRY(hf_directory_list(files->directory, check_entry, files));
    const char *metadata_path = hf_buffer_text(&files->metadata_path);
    if (!files->has_entries)
        return NULL;
    if (hf_path_kind_of(metadata_path) != HF_PATH_FILE)
        return not_ours(files);

    hf_file *earlier;
    char start[sizeof SIGNATURE] = "";
    size_t length;
    HF_TRY(hf_file_open(metadata_path, &earlier));
    hf_error *error = hf_file_read(earlier, start, sizeof start - 1, &length);
    hf_file_close(earlier);
    return error || strcmp(start, SIGNATURE) == 0 ? error : not_ours(files);
}

static hf_error *write_files(const hf_export *job, hf_source *source, hf_path_kind found, trace_files *files)
{
    hf_buffer_printf(&files->metadata_path, "%s/metadata", files->directory);
    hf_buffer_printf(&files->stream_path, "%s/events", files->directory);
    if (files->metadata_path.failed || files->stream_path.failed)
        return &hf_out_of_memory;
    if (strcmp(files->directory, "-") == 0 || (found != HF_PATH_ABSENT && found != HF_PATH_DIRECTORY))
        return not_ours(files);
    HF_TRY(found == HF_PATH_ABSENT ? hf_directory_create(files->directory) : check_directory(files));

    HF_TRY(hf_file_create(hf_buffer_text(&files->stream_path), &files->stream));
    HF_TRY(hf_export_timeline(job, source, write_stream_file, files->stream));
    HF_TRY(hf_file_create(hf_buffer_text(&files->metadata_path), &files->metadata));
    HF_TRY(write_metadata_file(source, files->metadata));
    HF_TRY(hf_file_commit(files->stream));
    return hf_file_commit(files->metadata);
}

static hf_error *export_ctf(hf_export *job)
{
    hf_source *source;
    HF_TRY(hf_export_open(job, &source));
    trace_files files = {.directory = job->path};
    hf_path_kind found = hf_path_kind_of(job->path);
    hf_error *error = write_files(job, source, found, &files);
    hf_file_close(files.stream);
    hf_file_close(files.metadata);
    hf_buffer_deinit(&files.metadata_path);
    hf_buffer_deinit(&files.stream_path);
    if (error && found == HF_PATH_ABSENT)
        hf_directory_remove(job->path);
    return error;
}

const hf_exporter hf_exporter_ctf = {
    .name = "ctf",
    .summary = "the timeline as a directory in CTF 1.8, for babeltrace2",
    .options = {hf_process_options},
    .write = export_ctf,
};
