#include "recording/carry_over.h"

#include "recording/live_samples.h"
#include "recording/records.h"

typedef struct hf_carried_stream {
    uint64_t process;
    hf_buffer definitions; /* whole chunks: its description, then its code and GC settings */
    hf_live_samples live;
    uint32_t sequence; /* of its next chunk of events, counted in this file */
    bool is_in_file;
} stream;

static void stream_deinit(stream *carried)
{
    hf_buffer_deinit(&carried->definitions);
    hf_live_samples_deinit(&carried->live);
}

void hf_carry_over_deinit(hf_carry_over *carry)
{
    for (size_t index = 0; index < carry->streams.count; index++)
        stream_deinit(&carry->streams.items[index]);
    hf_vector_deinit(&carry->streams);
    hf_buffer_deinit(&carry->chunk);
}

static stream *find_stream(const hf_carry_over *carry, uint64_t process)
{
    for (size_t index = 0; index < carry->streams.count; index++) {
        if (carry->streams.items[index].process == process)
            return &carry->streams.items[index];
    }
    return NULL;
}

static void copy_payload(hf_buffer *copy, const uint8_t *chunk, hf_chunk_header header)
{
    hf_chunk_begin(copy);
    hf_buffer_append(copy, chunk + HF_CHUNK_HEADER_BYTES, header.length);
}

/* Moves its wall clock on, and says that it continues. */
static void update_description(hf_buffer *description, uint64_t elapsed)
{
    hf_cursor cursor = hf_cursor_over(description->bytes, description->length, 0);
    hf_cursor_bytes(&cursor, HF_CHUNK_HEADER_BYTES);
    hf_cursor_varint(&cursor);
    hf_cursor_varint(&cursor);
    hf_cursor_u64(&cursor);
    hf_cursor_varint(&cursor);
    size_t clock = (size_t)hf_cursor_offset(&cursor);
    uint64_t unix_ns = hf_cursor_u64(&cursor);
    if (!cursor.problem)
        hf_store_u64(description->bytes + clock, unix_ns + elapsed);
    hf_buffer_varint(description, 1);
}

typedef struct {
    hf_carry_over *carry;
    hf_chunk_output file;
} counted_file;

static bool append_counting(void *context, const uint8_t *chunk, uint32_t length)
{
    const counted_file *counted = context;
    counted->carry->carried_bytes += length;
    return counted->file.append(counted->file.context, chunk, length);
}

static bool introduce(hf_carry_over *carry, stream *carried, hf_chunk_output uncounted, uint64_t time)
{
    if (carried->is_in_file)
        return true;
    carried->is_in_file = true;
    carried->sequence = 0;
    hf_chunk_output file = {append_counting, &(counted_file){carry, uncounted}, carried->process};

    hf_chunk_header header;
    for (size_t start = 0; start < carried->definitions.length; start += HF_CHUNK_HEADER_BYTES + header.length) {
        const uint8_t *chunk = carried->definitions.bytes + start;
        hf_chunk_header_parse(chunk, &header);
        copy_payload(&carry->chunk, chunk, header);
        if (header.type == HF_CHUNK_PROCESS)
            update_description(&carry->chunk, time - header.time);
        if (!hf_chunk_finish(&carry->chunk, &file, header.type, time, header.sequence))
            return false;
    }
    return hf_live_samples_write(&carried->live, &file, time, &carried->sequence);
}

bool hf_carry_over_introduce(hf_carry_over *carry, hf_chunk_output file, uint64_t process, uint64_t time)
{
    stream *carried = find_stream(carry, process);
    return !carried || introduce(carry, carried, file, time);
}

/* Outside the range of processes, a stream's code has an even type, and its events the next. */
static bool is_events(uint16_t type)
{
    return type >= HF_CHUNKS_ALLOCATIONS && type % 2 == 1;
}

static bool is_definition(uint16_t type)
{
    return type == HF_CHUNK_PROCESS || type == HF_CHUNK_GC_SETTINGS || (type >= HF_CHUNKS_ALLOCATIONS && type % 2 == 0);
}

static bool remember(stream *carried, const uint8_t *chunk, hf_chunk_header header)
{
    if (is_definition(header.type))
        hf_buffer_append(&carried->definitions, chunk, HF_CHUNK_HEADER_BYTES + header.length);
    if (header.type != HF_CHUNK_ALLOCATION_EVENTS)
        return !carried->definitions.failed;

    hf_error *error =
        hf_live_samples_follow(&carried->live, hf_cursor_over(chunk + HF_CHUNK_HEADER_BYTES, header.length, 0));
    hf_error_destroy(error);
    return !error;
}

bool hf_carry_over_append(hf_carry_over *carry, hf_chunk_output file, const uint8_t *chunk, uint32_t length)
{
    hf_chunk_header header;
    hf_chunk_header_parse(chunk, &header);
    if (header.type == HF_CHUNK_PROCESS &&
        hf_vector_push(&carry->streams, (stream){.process = header.process, .is_in_file = true}))
        return false;
    stream *carried = find_stream(carry, header.process);
    if (!carried)
        return file.append(file.context, chunk, length);
    if (!introduce(carry, carried, file, header.time) || !remember(carried, chunk, header))
        return false;

    if (header.type == HF_CHUNK_END) {
        stream_deinit(carried);
        *carried = carry->streams.items[--carry->streams.count];
    }
    if (!is_events(header.type))
        return file.append(file.context, chunk, length);
    file.process = header.process;
    copy_payload(&carry->chunk, chunk, header);
    return hf_chunk_finish(&carry->chunk, &file, header.type, header.time, carried->sequence++);
}

bool hf_carry_over_leave(hf_carry_over *carry, hf_chunk_output file, uint64_t time)
{
    carry->carried_bytes = 0;
    for (size_t index = 0; index < carry->streams.count; index++) {
        stream *carried = &carry->streams.items[index];
        file.process = carried->process;
        hf_chunk_begin(&carry->chunk);
        if (carried->is_in_file && !hf_chunk_finish(&carry->chunk, &file, HF_CHUNK_END, time, 0))
            return false;
        carried->is_in_file = false;
    }
    return true;
}
