/* Gives each code its frames. */
#include <inttypes.h>

#include "formats/memtrace/repair.h"
#include "formats/memtrace/trace.h"

enum {
    VERSION_WITH_OVERFLOW = 2,
    ENOUGH_CLAMPED_FRAMES = 3,
};

typedef struct {
    hf_memtrace_trace *trace;
    hf_code *code;
    hf_buffer storage;
    hf_cursor cursor;
    hf_name_lists lists;
    hf_corrections corrections;
    size_t next_correction;

    /* Frames with the greatest end column, by whether an overflow can have made them. */
    size_t clamped_soundly;
    size_t clamped_doubtfully;
} location_reader;

static hf_memtrace_frame read_corrected_frame(location_reader *reader)
{
    uint64_t offset = hf_cursor_offset(&reader->cursor);
    hf_memtrace_frame frame = hf_memtrace_frame_read(&reader->cursor);
    if (reader->next_correction < reader->corrections.count &&
        reader->corrections.items[reader->next_correction].offset == offset) {
        frame.file_index = reader->corrections.items[reader->next_correction++].file_index;
        frame.end_column = HF_MEMTRACE_MAX_END_COLUMN;
    }
    return frame;
}

static void count_if_clamped(location_reader *reader, const hf_memtrace_frame *frame)
{
    if (frame->end_column != HF_MEMTRACE_MAX_END_COLUMN)
        return;
    if ((frame->file_index & HF_OVERFLOW_BITS) == HF_OVERFLOW_BITS)
        reader->clamped_doubtfully++;
    else
        reader->clamped_soundly++;
}

/* A writer with the fault sets both overflow bits for a huge column, and hardly ever stores 1023 without them. */
static bool may_have_overflowed(const location_reader *reader)
{
    bool clamps =
        reader->clamped_soundly >= ENOUGH_CLAMPED_FRAMES && reader->clamped_soundly > reader->clamped_doubtfully;
    return reader->trace->version == VERSION_WITH_OVERFLOW && !clamps;
}

static hf_error *read_new_name(location_reader *reader, const hf_name_list *list, unsigned index,
                               hf_string_id *name_out)
{
    *name_out = 0;
    if (!hf_name_list_allows(list, index))
        hf_cursor_fail(&reader->cursor, "a frame refers to a name that was never given");
    if (index != HF_NAME_IS_NEW)
        return NULL;
    return hf_code_intern_name(reader->code, hf_cursor_c_string(&reader->cursor), name_out);
}

static hf_error *read_frame(location_reader *reader, bool is_repeat, hf_frame *frame_out)
{
    hf_memtrace_frame stored = read_corrected_frame(reader);
    if (!is_repeat)
        count_if_clamped(reader, &stored);
    *frame_out = (hf_frame){.line = stored.line, .start_column = stored.start_column, .end_column = stored.end_column};

    hf_string_id new_name;
    HF_TRY(read_new_name(reader, &reader->lists.files, stored.file_index, &new_name));
    if (reader->cursor.problem)
        return NULL;
    hf_name_list *functions = hf_name_lists_use_file(&reader->lists, stored.file_index, new_name);
    frame_out->file = reader->lists.files.names[0];

    HF_TRY(read_new_name(reader, functions, stored.function_index, &new_name));
    if (!reader->cursor.problem)
        frame_out->function = hf_name_list_use(functions, stored.function_index, new_name);
    return NULL;
}

static hf_error *read_location(location_reader *reader)
{
    uint64_t code;
    hf_frame frames[HF_MEMTRACE_MAX_FRAMES];
    unsigned count = hf_memtrace_location_begin(&reader->cursor, &code);
    bool is_repeat = hf_map_find(&reader->trace->locations, code) != NULL;
    for (unsigned i = 0; i < count; i++)
        HF_TRY(read_frame(reader, is_repeat, &frames[i]));
    if (reader->cursor.problem || is_repeat)
        return NULL;

    hf_location_id location;
    HF_TRY(hf_code_intern_location(reader->code, frames, count, &location));
    return hf_map_put(&reader->trace->locations, code, location);
}

/* Stops at the first problem, which it leaves in the cursor. */
static hf_error *read_packets(location_reader *reader, const hf_memtrace_packets *packets)
{
    for (size_t i = 0; i < packets->count && !reader->cursor.problem; i++) {
        hf_memtrace_header header;
        HF_TRY(hf_memtrace_packet_load(reader->trace->input, &packets->items[i], &reader->storage, &header,
                                       &reader->cursor));
        while (hf_cursor_remaining(&reader->cursor) > 0)
            HF_TRY(read_location(reader));
    }
    return NULL;
}

/* The version that can overflow has one domain, so all the locations that are known came from this reader. */
static hf_error *read_again_if_repairable(location_reader *reader, const hf_memtrace_packets *packets)
{
    hf_memtrace_trace *trace = reader->trace;
    HF_TRY(hf_memtrace_find_corrections(trace->input, packets, &reader->corrections));
    if (reader->corrections.count == 0)
        return NULL;

    hf_warn(trace->source->warnings,
            "%s: repaired %zu location%s spoilt by memtrace 0.2.3's column overflow, the first at byte %" PRIu64
            "; sizes and times are exact, but a few names may be wrong",
            trace->source->name, reader->corrections.count, reader->corrections.count == 1 ? "" : "s",
            reader->corrections.items[0].offset);
    hf_map_deinit(&trace->locations);
    hf_strings_deinit(&reader->code->locations);
    reader->lists = (hf_name_lists){0};
    reader->cursor = (hf_cursor){0};
    return read_packets(reader, packets);
}

static hf_error *read_domain(hf_memtrace_trace *trace, const hf_memtrace_packets *packets)
{
    location_reader reader = {.trace = trace, .code = &trace->source->profile.code};
    hf_error *error = read_packets(&reader, packets);
    if (!error && may_have_overflowed(&reader))
        error = read_again_if_repairable(&reader, packets);
    if (!error && reader.cursor.problem)
        hf_warn(trace->source->warnings,
                "%s: %s at byte %" PRIu64 "; code first seen after it shows as " HF_NAME_DAMAGED, trace->source->name,
                reader.cursor.problem, reader.cursor.problem_offset);
    hf_vector_deinit(&reader.corrections);
    hf_buffer_deinit(&reader.storage);
    return error;
}

hf_error *hf_memtrace_read_locations(hf_memtrace_trace *trace)
{
    for (size_t domain = 0; domain < trace->domains.count; domain++)
        HF_TRY(read_domain(trace, &trace->domains.items[domain].location_packets));
    return hf_code_intern_function(&trace->source->profile.code, hf_slice_of(HF_NAME_DAMAGED),
                                   &trace->damaged_location);
}
