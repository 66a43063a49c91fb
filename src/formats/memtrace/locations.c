/* Gives each code its frames. */
#include <inttypes.h>

#include "formats/memtrace/trace.h"

typedef struct {
    hf_memtrace_trace *trace;
    hf_code *code;
    hf_buffer storage;
    hf_cursor cursor;
    hf_name_lists lists;
} location_reader;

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

static hf_error *read_frame(location_reader *reader, hf_frame *frame_out)
{
    hf_memtrace_frame stored = hf_memtrace_frame_read(&reader->cursor);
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
    for (unsigned i = 0; i < count; i++)
        HF_TRY(read_frame(reader, &frames[i]));
    if (reader->cursor.problem || hf_map_find(&reader->trace->locations, code))
        return NULL;

    hf_location_id location;
    HF_TRY(hf_code_intern_location(reader->code, frames, count, &location));
    return hf_map_put(&reader->trace->locations, code, location);
}

static hf_error *read_packets(location_reader *reader, const hf_memtrace_packets *packets)
{
    const hf_source *source = reader->trace->source;
    for (size_t i = 0; i < packets->count; i++) {
        hf_memtrace_header header;
        HF_TRY(hf_memtrace_packet_load(reader->trace->input, &packets->items[i], &reader->storage, &header,
                                       &reader->cursor));
        while (hf_cursor_remaining(&reader->cursor) > 0)
            HF_TRY(read_location(reader));
        if (reader->cursor.problem) {
            hf_warn(source->warnings, "%s: %s at byte %" PRIu64 "; code first seen after it shows as " HF_NAME_DAMAGED,
                    source->name, reader->cursor.problem, reader->cursor.problem_offset);
            break;
        }
    }
    return NULL;
}

static hf_error *read_domain(hf_memtrace_trace *trace, const hf_memtrace_packets *packets)
{
    location_reader reader = {.trace = trace, .code = &trace->source->profile.code};
    hf_error *error = read_packets(&reader, packets);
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
