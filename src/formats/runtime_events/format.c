/* The PID.events file that OCaml 5 leaves with OCAML_RUNTIME_EVENTS_PRESERVE: a ring for each domain, merged by time.
 */
#include "formats/format.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/queue.h"
#include "base/units.h"
#include "formats/runtime_events/decoder.h"

enum {
    WINDOW_BYTES = 16 * 1024, /* holds the longest record */
    MAX_RINGS = 4096,
    LATEST_VERSION = 504,
};

typedef struct {
    uint64_t ring_count;
    uint64_t ring_header_bytes;
    uint64_t ring_words;
    uint64_t headers_offset;
    uint64_t data_offset;
    uint64_t names_offset; /* 0 in OCaml 5.0 */
} file_header;

typedef struct {
    hf_input *input;
    file_header header;
    unsigned version;
    uint64_t start;
    hf_buffer names_storage;
    hf_cursor names;
} events_file;

typedef struct {
    uint32_t lane;
    uint64_t position; /* in words; like the tail, it only grows */
    uint64_t tail;
    bool overwritten; /* events before the current one were lost */
    hf_buffer storage;
    hf_cursor window;

    bool at_record;
    hf_ring_record record;
    uint64_t clock;
    hf_cursor payload;
} ring;

static bool parse_header(hf_cursor bytes, file_header *header)
{
    uint64_t version = hf_cursor_u64(&bytes);
    header->ring_count = hf_cursor_u64(&bytes);
    header->ring_header_bytes = hf_cursor_u64(&bytes);
    uint64_t ring_bytes = hf_cursor_u64(&bytes);
    header->ring_words = hf_cursor_u64(&bytes);
    header->headers_offset = hf_cursor_u64(&bytes);
    header->data_offset = hf_cursor_u64(&bytes);
    header->names_offset = header->headers_offset > 56 ? hf_cursor_u64(&bytes) : 0;
    return !bytes.problem && version == 1 && header->ring_count >= 1 && header->ring_count <= MAX_RINGS &&
           header->ring_header_bytes >= 16 && header->ring_header_bytes <= 4096 && header->ring_words >= 2 &&
           header->ring_words <= UINT32_MAX && ring_bytes == header->ring_words * 8 && header->headers_offset <= 4096 &&
           header->data_offset <= UINT32_MAX;
}

static bool recognise(hf_cursor start)
{
    file_header header;
    return parse_header(start, &header);
}

static hf_error *stop_ring(const hf_source *source, ring *reader, const char *problem, uint64_t offset)
{
    hf_warn(source->warnings, "%s: %s at byte %" PRIu64 "; lost the last %s of ring %" PRIu32, source->name, problem,
            offset, hf_format_size((double)(reader->tail - reader->position) * 8).text, reader->lane);
    reader->position = reader->tail;
    return NULL;
}

/* Moves to the next record that is not padding, if there is one. */
static hf_error *advance(const hf_source *source, ring *reader)
{
    const events_file *file = source->state;
    uint64_t ring_words = file->header.ring_words;
    reader->at_record = false;
    while (!reader->at_record && reader->position < reader->tail) {
        uint64_t index = reader->position % ring_words;
        uint64_t offset = file->header.data_offset + (reader->lane * ring_words + index) * 8;
        if (offset != hf_cursor_offset(&reader->window) ||
            hf_cursor_remaining(&reader->window) < (size_t)HF_RING_MAX_RECORD_WORDS * 8)
            HF_TRY(hf_input_view(file->input, offset, WINDOW_BYTES, &reader->storage, &reader->window));

        hf_ring_record record = hf_ring_record_of(hf_cursor_u64(&reader->window));
        bool is_padding = hf_ring_record_is_padding(record);
        if (record.words < (is_padding ? 1U : 2U) || record.words > ring_words - index)
            hf_cursor_fail(&reader->window, "a record has an impossible length");
        reader->payload = hf_cursor_part(&reader->window, ((uint64_t)record.words - 1) * 8);
        if (reader->window.problem)
            return stop_ring(source, reader, reader->window.problem, offset);
        reader->record = record;
        reader->clock = hf_cursor_u64(&reader->payload);
        reader->position += record.words;
        reader->at_record = !is_padding;
    }
    return NULL;
}

static hf_error *start_ring(const hf_source *source, uint32_t lane, ring *reader)
{
    const events_file *file = source->state;
    uint64_t offset = file->header.headers_offset + lane * file->header.ring_header_bytes;
    hf_cursor header;
    HF_TRY(hf_input_view(file->input, offset, 16, &reader->storage, &header));
    reader->lane = lane;
    reader->position = hf_cursor_u64(&header);
    reader->tail = hf_cursor_u64(&header);
    reader->overwritten = reader->position > 0;
    reader->window = hf_cursor_over(NULL, 0, 0);
    if (header.problem || reader->tail >> 62 || reader->tail - reader->position > file->header.ring_words)
        return hf_error_create(HF_ERROR_DAMAGED, "the header of ring %" PRIu32 " at byte %" PRIu64 " is cut or damaged",
                               lane, offset);
    return advance(source, reader);
}

static hf_slice user_event_name(const events_file *file, hf_ring_record record)
{
    hf_cursor names = file->names;
    hf_cursor_bytes(&names, (uint64_t)record.id * HF_RING_NAME_BYTES);
    hf_cursor entry = hf_cursor_part(&names, HF_RING_NAME_BYTES);
    hf_slice name = hf_cursor_c_string(&entry);
    return name.length ? name : hf_slice_of("unnamed event");
}

typedef struct {
    hf_timeline_output output;
    hf_ring_decoder decoder;
    ring *rings;
    hf_queue waiting;
} merger;

static hf_error *emit_next(merger *merge)
{
    hf_source *source = merge->output.source;
    ring *reader = &merge->rings[hf_queue_pop(&merge->waiting).value];
    if (reader->overwritten) {
        hf_timeline_aside(&merge->output, reader->clock, reader->lane);
        HF_TRY(hf_ring_decode_loss(&merge->decoder, &merge->output));
        reader->overwritten = false;
    }
    hf_slice name = reader->record.is_user ? user_event_name(source->state, reader->record) : HF_NO_NAME;
    hf_timeline_record(&merge->output, reader->clock, reader->lane);
    HF_TRY(hf_ring_decode(&merge->decoder, &merge->output, reader->record, name, reader->payload));
    HF_TRY(advance(source, reader));
    return reader->at_record ? hf_queue_push(&merge->waiting, reader->clock, reader->lane) : NULL;
}

static hf_error *merge_rings(merger *merge, uint32_t ring_count)
{
    for (uint32_t lane = 0; lane < ring_count; lane++) {
        HF_TRY(start_ring(merge->output.source, lane, &merge->rings[lane]));
        if (merge->rings[lane].at_record)
            HF_TRY(hf_queue_push(&merge->waiting, merge->rings[lane].clock, lane));
    }
    while (merge->waiting.count)
        HF_TRY(emit_next(merge));
    return NULL;
}

static hf_error *read_events(hf_source *source, const hf_sink *sink)
{
    const events_file *file = source->state;
    if (!sink->timeline)
        return NULL;

    uint32_t ring_count = (uint32_t)file->header.ring_count;
    merger merge = {{source, sink, file->start}, {file->version}, hf_array_new(ring, ring_count), {0}};
    if (!merge.rings)
        return &hf_out_of_memory;
    hf_error *error = merge_rings(&merge, ring_count);
    for (uint32_t lane = 0; lane < ring_count; lane++)
        hf_buffer_deinit(&merge.rings[lane].storage);
    hf_free(merge.rings);
    hf_vector_deinit(&merge.waiting);
    hf_ring_decoder_deinit(&merge.decoder);
    return error;
}

/* The file does not say who wrote it, and phases were renumbered in 5.3. But every minor collection ends
 * minor_remembered_set_promote and at once minor_remembered_set: 36 and 35 before, 40 and 39 since. */
static hf_error *survey_ring(hf_source *source, uint32_t lane, ring *reader, bool *has_phases)
{
    events_file *file = source->state;
    HF_TRY(start_ring(source, lane, reader));
    if (reader->at_record)
        file->start = HF_MIN(file->start, reader->clock);
    if (reader->overwritten)
        hf_warn(source->warnings, "%s: the oldest events were overwritten; OCAMLRUNPARAM=e=N sets the rings' size",
                source->name);

    for (unsigned previous = 0; !file->version && reader->at_record;) {
        unsigned ended =
            !reader->record.is_user && reader->record.type == HF_RING_PHASE_END ? reader->record.id + 1 : 0;
        *has_phases |= ended != 0;
        if (previous == 36 + 1 && ended == 35 + 1)
            file->version = 502;
        if (previous == 40 + 1 && ended == 39 + 1)
            file->version = LATEST_VERSION;
        previous = ended;
        HF_TRY(advance(source, reader));
    }
    return NULL;
}

static hf_error *survey(hf_source *source)
{
    events_file *file = source->state;
    ring reader = {0};
    bool has_phases = false;
    hf_error *error = NULL;
    file->start = UINT64_MAX;
    file->version = file->header.names_offset ? 0 : 500;
    for (uint32_t lane = 0; !error && lane < file->header.ring_count; lane++)
        error = survey_ring(source, lane, &reader, &has_phases);
    hf_buffer_deinit(&reader.storage);

    if (!file->version && has_phases)
        hf_warn(source->warnings, "%s: it does not show which OCaml wrote it; GC phases are named as in 5.3",
                source->name);
    if (!file->version)
        file->version = LATEST_VERSION;
    return error;
}

static hf_error *open_file(hf_source *source, hf_input *input)
{
    events_file *file = source->state;
    file->input = input;
    source->read = read_events;
    source->profile.contents = HF_HAS_TIMELINE;
    HF_TRY(hf_vector_push(&source->profile.processes, (hf_process){0}));

    hf_cursor start;
    HF_TRY(hf_input_view(input, 0, 64, &file->names_storage, &start));
    if (!parse_header(start, &file->header))
        return hf_error_create(HF_ERROR_DAMAGED, "its header changed while it was read");
    size_t names_bytes = file->header.names_offset ? (size_t)HF_RING_NAME_COUNT * HF_RING_NAME_BYTES : 0;
    HF_TRY(hf_input_view(input, file->header.names_offset, names_bytes, &file->names_storage, &file->names));
    if (hf_cursor_remaining(&file->names) < names_bytes)
        hf_warn(source->warnings, "%s: the file ends early, at byte %" PRIu64 "; user events may have lost their names",
                source->name, hf_input_size(input));
    return survey(source);
}

static void close_file(hf_source *source)
{
    events_file *file = source->state;
    hf_buffer_deinit(&file->names_storage);
}

const hf_format hf_format_runtime_events = {
    .name = "runtime_events",
    .description = "OCaml's Runtime_events rings",
    .state_size = sizeof(events_file),
    .recognise = recognise,
    .open = open_file,
    .close = close_file,
};
