#include "formats/recording/code_reader.h"

#include <inttypes.h>

#include "recording/records.h"

/* More numbers than this are not skipped for definitions that were lost. */
enum {
    MAX_LOST_DEFINITIONS = 1 << 16
};

void hf_code_reader_deinit(hf_code_reader *reader)
{
    hf_vector_deinit(&reader->names);
    hf_vector_deinit(&reader->locations);
}

/* A lost definition had bytes of its own, so all streams together cannot have lost more than the file has bytes. */
static hf_error *read_first_number(hf_recording *recording, hf_cursor *payload, hf_u32_vector *table)
{
    uint64_t first = hf_cursor_varint(payload);
    uint64_t bound = table->count + HF_MIN(hf_cursor_offset(payload), (uint64_t)MAX_LOST_DEFINITIONS);
    if (first == 0 || first < table->count || first > bound || first > hf_cursor_offset(payload))
        hf_cursor_fail(payload, "code is defined out of order");
    if (payload->problem)
        return NULL;

    recording->lost_definitions += first - table->count;
    if (recording->lost_definitions > hf_input_size(recording->input))
        return hf_error_create(HF_ERROR_DAMAGED,
                               "by byte %" PRIu64 " it skips more definitions of code than it has bytes",
                               hf_cursor_offset(payload));
    return hf_vector_extend(table, (size_t)first);
}

static hf_error *read_name(hf_code_reader *reader, hf_code *code, hf_cursor *payload)
{
    hf_slice text = hf_cursor_string(payload);
    if (text.length > HF_MAX_NAME_BYTES)
        hf_cursor_fail(payload, "a name is too long");
    if (payload->problem)
        return NULL;

    hf_string_id name;
    HF_TRY(hf_code_intern_name(code, text, &name));
    return hf_vector_push(&reader->names, name);
}

static hf_error *read_location(hf_code_reader *reader, hf_code *code, hf_cursor *payload)
{
    hf_frame frames[HF_MAX_INLINED_FRAMES];
    size_t count = (size_t)hf_cursor_varint_below(payload, HF_MAX_INLINED_FRAMES + 1);
    for (hf_frame *frame = frames; frame < frames + count; frame++) {
        frame->function = hf_code_reader_name(reader, hf_cursor_varint(payload));
        frame->file = hf_code_reader_name(reader, hf_cursor_varint(payload));
        frame->line = (uint32_t)hf_cursor_varint_below(payload, UINT64_C(1) << 32);
        frame->start_column = (uint32_t)hf_cursor_varint_below(payload, UINT64_C(1) << 32);
        frame->end_column = (uint32_t)hf_cursor_varint_below(payload, UINT64_C(1) << 32);
    }
    if (payload->problem)
        return NULL;

    hf_location_id location;
    HF_TRY(hf_code_intern_location(code, frames, count, &location));
    return hf_vector_push(&reader->locations, location);
}

hf_error *hf_code_reader_load(hf_code_reader *reader, hf_recording *recording, const hf_chunk_entry *chunk,
                              hf_buffer *storage)
{
    hf_code *code = &recording->source->profile.code;
    hf_cursor payload;
    HF_TRY(hf_recording_load(recording, chunk, storage, &payload));
    HF_TRY(read_first_number(recording, &payload, &reader->names));
    HF_TRY(read_first_number(recording, &payload, &reader->locations));
    while (hf_cursor_remaining(&payload)) {
        uint8_t kind = hf_cursor_u8(&payload);
        if (kind == HF_DEFINE_NAME)
            HF_TRY(read_name(reader, code, &payload));
        else if (kind == HF_DEFINE_LOCATION)
            HF_TRY(read_location(reader, code, &payload));
        else
            hf_cursor_string(&payload);
    }
    if (payload.problem)
        hf_recording_warn(recording, &payload, "the names of some frames");
    return NULL;
}
