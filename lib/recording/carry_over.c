#include "recording/carry_over.h"

#include "recording/event_codec.h"
#include "recording/event_writer.h"

typedef struct {
    uint64_t words;
    uint64_t samples;
    uint32_t domain;
    uint32_t depth;
    uint8_t heap;
    bool is_promoted;
    uint32_t locations[]; /* outermost first */
} live_block;

typedef struct hf_carried_stream {
    uint64_t process;
    hf_buffer definitions; /* whole chunks: its description, then its code and GC settings */
    hf_map live_blocks;    /* by id, a pointer */
    hf_u32_vector stack;
    uint32_t sequence;  /* of its next chunk of events, counted in this file */
    uint16_t code_type; /* if it has blocks */
    bool is_in_file;
} stream;

static live_block *block_at(uint64_t value)
{
    return (live_block *)(uintptr_t)value;
}

static void stream_deinit(stream *carried)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&carried->live_blocks, &position));)
        hf_free(block_at(entry->value));
    hf_map_deinit(&carried->live_blocks);
    hf_vector_deinit(&carried->stack);
    hf_buffer_deinit(&carried->definitions);
}

void hf_carry_over_deinit(hf_carry_over *carry)
{
    for (size_t index = 0; index < carry->streams.count; index++)
        stream_deinit(&carry->streams.items[index]);
    hf_vector_deinit(&carry->streams);
    hf_buffer_deinit(&carry->chunk);
}

static hf_error *follow_allocation(stream *carried, hf_cursor *payload, hf_allocation event)
{
    HF_TRY(hf_event_decode_stack(payload, &carried->stack, &event.stack));
    size_t stack_bytes = event.stack.depth * sizeof *event.stack.locations;
    live_block *block = hf_allocate(1, sizeof *block + stack_bytes);
    if (!block)
        return &hf_out_of_memory;
    *block = (live_block){event.words, event.samples, event.domain, event.stack.depth, (uint8_t)event.heap, false};
    if (stack_bytes > 0)
        memcpy(block->locations, event.stack.locations, stack_bytes);
    hf_error *error = hf_map_put(&carried->live_blocks, event.id, (uintptr_t)block);
    if (error)
        hf_free(block);
    return error;
}

static hf_error *follow_events(stream *carried, hf_cursor payload)
{
    hf_allocation_decoder decoder = {0};
    hf_allocation_decode_preamble(&decoder, &payload);
    carried->stack.count = 0;
    uint8_t tag;
    for (uint64_t time = 0; hf_event_decode_head(&payload, &tag, &time);) {
        if (tag >= HF_EVENT_FIRST_SIZED) {
            hf_cursor_string(&payload);
            continue;
        }
        hf_allocation event = hf_allocation_decode(&decoder, &payload, tag);
        const uint64_t *promoted = tag == HF_EVENT_PROMOTION ? hf_map_find(&carried->live_blocks, event.id) : NULL;
        uint64_t collected;
        if (tag <= HF_EVENT_EXTERNAL)
            HF_TRY(follow_allocation(carried, &payload, event));
        else if (promoted)
            block_at(*promoted)->is_promoted = true;
        else if (tag == HF_EVENT_COLLECTION && hf_map_remove(&carried->live_blocks, event.id, &collected))
            hf_free(block_at(collected));
    }
    return hf_cursor_error(&payload);
}

static void write_block(hf_event_writer *writer, uint64_t time, hf_map_entry entry, uintptr_t *keys)
{
    const live_block *live = block_at(entry.value);
    for (size_t index = 0; index < live->depth; index++)
        keys[index] = live->locations[live->depth - 1 - index];
    hf_sampled_block block = {live->words, live->samples, live->heap, live->domain, keys, live->depth};
    hf_event_writer_carried(writer, time, entry.key, &block);
    if (live->is_promoted)
        hf_event_writer_promotion(writer, time, entry.key);
}

static int compare_ids(const void *left, const void *right)
{
    return HF_COMPARE(((const hf_map_entry *)left)->key, ((const hf_map_entry *)right)->key);
}

static bool write_live_blocks(stream *carried, hf_chunk_output file, uint64_t time)
{
    hf_map_entry *entries = hf_array_new(hf_map_entry, carried->live_blocks.count);
    uintptr_t *keys = hf_array_new(uintptr_t, HF_MAX_STACK_DEPTH);
    size_t count = 0;
    size_t position = 0;
    for (const hf_map_entry *entry; entries && keys && (entry = hf_map_next(&carried->live_blocks, &position));)
        entries[count++] = *entry;
    hf_sort(entries, count, sizeof *entries, compare_ids);

    hf_event_writer writer;
    hf_event_writer_resume(&writer, file, carried->code_type);
    for (size_t index = 0; index < count; index++)
        write_block(&writer, time, entries[index], keys);
    hf_event_writer_flush(&writer);
    carried->sequence = writer.sequence;
    bool is_written = entries && keys && !writer.failed;
    hf_event_writer_deinit(&writer);
    hf_free(keys);
    hf_free(entries);
    return is_written;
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
    hf_chunk_output file = {append_counting, &(counted_file){carry, uncounted}, carried->process};

    hf_chunk_header header;
    for (size_t start = 0; start < carried->definitions.length; start += HF_CHUNK_HEADER_BYTES + header.length) {
        const uint8_t *chunk = carried->definitions.bytes + start;
        hf_chunk_header_parse(chunk, &header);
        copy_payload(&carry->chunk, chunk, header);
        if (header.type == HF_CHUNK_PROCESS)
            hf_description_continue(&carry->chunk, time - header.time);
        if (!hf_chunk_finish(&carry->chunk, &file, header.type, time, header.sequence))
            return false;
    }
    return write_live_blocks(carried, file, time);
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
    return type == HF_CHUNK_PROCESS || (type >= HF_CHUNK_GC_SETTINGS && type <= HF_CHUNK_STANDBY) ||
           (type >= HF_CHUNKS_ALLOCATIONS && type % 2 == 0);
}

static bool remember(stream *carried, const uint8_t *chunk, hf_chunk_header header)
{
    if (is_definition(header.type))
        hf_buffer_append(&carried->definitions, chunk, HF_CHUNK_HEADER_BYTES + header.length);
    if (header.type != HF_CHUNK_ALLOCATION_EVENTS && header.type != HF_CHUNK_NATIVE_EVENTS)
        return !carried->definitions.failed;

    carried->code_type = header.type - 1;
    hf_error *error = follow_events(carried, hf_cursor_over(chunk + HF_CHUNK_HEADER_BYTES, header.length, 0));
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
