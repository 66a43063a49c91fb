#include "formats/memtrace/packet.h"

/* In the year 2255. Up to here a time fits in nanoseconds. */
#define MAX_TIME (UINT64_C(1) << 53)

static const char *header_problem(const hf_memtrace_header *header, uint32_t size_in_bits, uint64_t header_bytes)
{
    if (size_in_bits % 8 != 0 || header->size < header_bytes || header->size > HF_MEMTRACE_MAX_PACKET_BYTES)
        return "a packet has an impossible size";
    if (header->first_time > MAX_TIME || header->last_time > MAX_TIME)
        return "a packet has an impossible time";
    if (header->end_id - header->first_id > header->size || header->end_id < header->first_id)
        return "a packet has an impossible number of allocations";
    return NULL;
}

hf_memtrace_header hf_memtrace_header_read(hf_cursor *cursor)
{
    hf_memtrace_header header = {0};
    uint64_t start = hf_cursor_offset(cursor);
    uint32_t magic = hf_cursor_u32(cursor);
    uint32_t size_in_bits = hf_cursor_u32(cursor);
    header.size = size_in_bits / 8;
    header.first_time = hf_cursor_u64(cursor);
    header.last_time = hf_cursor_u64(cursor);
    hf_cursor_u32(cursor); /* the time that flushing took, which no writer fills in */
    header.version = hf_cursor_u16(cursor);
    header.pid = hf_cursor_u64(cursor);
    header.domain = header.version >= 3 ? hf_cursor_u16(cursor) : 0;
    header.check_bucket = hf_cursor_u16(cursor);
    header.check_next = hf_cursor_u16(cursor);
    header.check_code = hf_cursor_u64(cursor);
    header.first_id = hf_cursor_u64(cursor);
    header.end_id = hf_cursor_u64(cursor);

    const char *problem = magic == HF_MEMTRACE_MAGIC
                              ? header_problem(&header, size_in_bits, hf_cursor_offset(cursor) - start)
                              : "no packet starts";
    if (problem)
        hf_cursor_fail(cursor, problem);
    return header;
}

hf_error *hf_memtrace_packet_load(hf_input *input, const hf_memtrace_packet *packet, hf_buffer *storage,
                                  hf_memtrace_header *header_out, hf_cursor *events_out)
{
    HF_TRY(hf_input_view(input, packet->offset, packet->size, storage, events_out));
    *header_out = hf_memtrace_header_read(events_out);
    if (events_out->problem || header_out->size != packet->size)
        return hf_error_create(HF_ERROR_DAMAGED, "the file changed while it was being read");
    return NULL;
}

unsigned hf_memtrace_location_begin(hf_cursor *cursor, uint64_t *code_out)
{
    if (hf_cursor_u32(cursor) >> HF_MEMTRACE_TIME_BITS != HF_MEMTRACE_LOCATION)
        hf_cursor_fail(cursor, "another kind of event is among the locations");
    *code_out = hf_cursor_u64(cursor);
    return hf_cursor_u8(cursor);
}

hf_memtrace_frame hf_memtrace_frame_read(hf_cursor *cursor)
{
    uint64_t bits = hf_cursor_u32(cursor);
    bits |= (uint64_t)hf_cursor_u16(cursor) << 32;
    return (hf_memtrace_frame){
        .line = (uint32_t)(bits & HF_MEMTRACE_MAX_LINE),
        .start_column = (uint32_t)(bits >> HF_MEMTRACE_START_COLUMN_SHIFT & HF_MEMTRACE_MAX_START_COLUMN),
        .end_column = (uint32_t)(bits >> HF_MEMTRACE_END_COLUMN_SHIFT & HF_MEMTRACE_MAX_END_COLUMN),
        .file_index = (unsigned)(bits >> HF_MEMTRACE_FILE_SHIFT & HF_NAME_IS_NEW),
        .function_index = (unsigned)(bits >> HF_MEMTRACE_FUNCTION_SHIFT & HF_NAME_IS_NEW),
    };
}
