#include "recording/event_writer.h"

#include "base/memory.h"
#include "os/os.h"

enum {
    FLUSH_BYTES = 64 * 1024,
    EVENT_ROOM = 8 * HF_VARINT_MAX_BYTES, /* all of an event but its locations */
    LOCATION_ROOM = 5,
    MAX_TEXT_BYTES = 1 << 20,
    DESCRIPTION_TEXTS = 6,
};

hf_process_description hf_describe_own_process(void)
{
    hf_identity identity = hf_own_identity();
    return (hf_process_description){
        .pid = hf_process_id(),
        .unix_ns = hf_unix_ns(),
        .word_size = 8 * sizeof(void *),
        .executable = identity.executable,
        .command_line = identity.command_line,
        .host = identity.host,
    };
}

static void append_text(hf_buffer *chunk, const char *text)
{
    hf_buffer_string(chunk, text, text ? HF_MIN(strlen(text), (size_t)MAX_TEXT_BYTES) : 0);
}

static void finish_record(hf_event_writer *writer, uint16_t type, uint64_t time)
{
    writer->failed = writer->failed || !hf_chunk_finish(&writer->chunk, &writer->output, type, time, 0);
    writer->chunk.length = 0;
}

static void start(hf_event_writer *writer, hf_chunk_output output, unsigned code_type)
{
    *writer = (hf_event_writer){.output = output, .code_type = (uint16_t)code_type};
    writer->previous_stack = hf_array_new(uintptr_t, HF_MAX_STACK_DEPTH);
    writer->failed = !writer->previous_stack;
}

void hf_event_writer_init(hf_event_writer *writer, hf_chunk_output output, hf_code_resolver resolver, uint64_t time,
                          const hf_process_description *process)
{
    start(writer, output, process->observes ? process->observes : HF_CHUNK_ALLOCATION_CODE);
    writer->code.resolver = resolver;
    writer->earliest_time = time;
    writer->first_id = process->first_id;
    writer->next_id = process->first_id;

    hf_buffer *chunk = &writer->chunk;
    hf_chunk_begin(chunk);
    hf_buffer_varint(chunk, process->pid);
    hf_buffer_varint(chunk, process->parent_pid);
    hf_buffer_u64(chunk, process->forked_from);
    hf_buffer_varint(chunk, process->first_id);
    hf_buffer_u64(chunk, process->unix_ns);
    hf_buffer_f64(chunk, process->sample_rate);
    hf_buffer_varint(chunk, process->word_size);
    append_text(chunk, process->executable);
    append_text(chunk, process->command_line);
    append_text(chunk, process->host);
    append_text(chunk, process->runtime);
    append_text(chunk, process->gc_settings);
    append_text(chunk, process->context);
    hf_buffer_varint(chunk, process->observes);
    hf_buffer_varint(chunk, process->cpu_period_ns);
    hf_buffer_varint(chunk, 0); /* it continues nothing */
    hf_buffer_varint(chunk, process->samples_independently);
    if (process->observes == HF_CHUNKS_NATIVE)
        hf_buffer_f64(chunk, process->native_rate);
    finish_record(writer, HF_CHUNK_PROCESS, time);
}

/* Moves its wall clock on, and says that it continues. */
void hf_description_continue(hf_buffer *chunk, uint64_t elapsed_ns)
{
    hf_cursor cursor = hf_cursor_over(chunk->bytes, chunk->length, 0);
    hf_cursor_bytes(&cursor, HF_CHUNK_HEADER_BYTES);
    hf_cursor_varint(&cursor);
    hf_cursor_varint(&cursor);
    hf_cursor_u64(&cursor);
    hf_cursor_varint(&cursor);
    size_t clock = (size_t)hf_cursor_offset(&cursor);
    uint64_t unix_ns = hf_cursor_u64(&cursor);
    hf_cursor_f64(&cursor);
    hf_cursor_varint(&cursor);
    for (int text = 0; text < DESCRIPTION_TEXTS; text++)
        hf_cursor_string(&cursor);
    hf_cursor_varint(&cursor);
    hf_cursor_varint(&cursor);
    if (cursor.problem || !hf_cursor_remaining(&cursor))
        return;
    hf_store_u64(chunk->bytes + clock, unix_ns + elapsed_ns);
    chunk->bytes[hf_cursor_offset(&cursor)] = 1;
}

void hf_event_writer_resume(hf_event_writer *writer, hf_chunk_output output, unsigned code_type)
{
    start(writer, output, code_type);
    writer->has_numbers_as_keys = true;
}

void hf_event_writer_deinit(hf_event_writer *writer)
{
    hf_code_writer_deinit(&writer->code);
    hf_buffer_deinit(&writer->chunk);
    hf_free(writer->previous_stack);
    *writer = (hf_event_writer){.failed = true};
}

void hf_event_writer_flush(hf_event_writer *writer)
{
    if (writer->failed || writer->chunk.length == 0)
        return;
    writer->failed = !hf_code_writer_flush(&writer->code, &writer->output, writer->code_type, writer->chunk_time) ||
                     !hf_chunk_finish(&writer->chunk, &writer->output, writer->code_type + 1, writer->chunk_time,
                                      writer->sequence++);
}

/* A chunk needs no earlier one but for its code, so that one damaged chunk loses only its own events. */
static void begin_events(hf_event_writer *writer, uint64_t time)
{
    hf_chunk_begin(&writer->chunk);
    if (writer->code_type == HF_CHUNK_ALLOCATION_CODE || writer->code_type == HF_CHUNK_NATIVE_CODE)
        hf_buffer_varint(&writer->chunk, writer->next_id);
    writer->chunk_time = time;
    writer->last_time = time;
    writer->previous_depth = 0;
    writer->domain = 0;
}

uint8_t *hf_event_room(hf_event_writer *writer, uint64_t *time, size_t locations)
{
    if (writer->chunk.length + writer->code.chunk.length >= FLUSH_BYTES)
        hf_event_writer_flush(writer);
    if (writer->failed)
        return NULL;

    *time = HF_MAX(*time, writer->earliest_time);
    writer->earliest_time = *time;
    if (writer->chunk.length == 0)
        begin_events(writer, *time);
    uint8_t *next =
        hf_buffer_room(&writer->chunk, EVENT_ROOM + HF_MIN(locations, (size_t)HF_MAX_STACK_DEPTH) * LOCATION_ROOM);
    writer->failed = !next;
    return next;
}

uint8_t *hf_event_store_head(hf_event_writer *writer, uint8_t *next, unsigned tag, uint64_t time)
{
    *next++ = (uint8_t)tag;
    next = hf_store_varint(next, time - writer->last_time);
    writer->last_time = time;
    return next;
}

void hf_event_commit(hf_event_writer *writer, const uint8_t *end)
{
    writer->chunk.length = (size_t)(end - writer->chunk.bytes);
}

size_t hf_stack_replace(uintptr_t *previous, size_t *previous_depth, const uintptr_t *stack, size_t depth, size_t limit,
                        size_t outer)
{
    size_t kept = HF_MIN(depth, limit);
    size_t comparable = HF_MIN(kept, *previous_depth);
    size_t plain = depth > limit ? outer : depth;
    size_t shared = 0;
    for (size_t end = HF_MIN(comparable, plain); shared < end && previous[shared] == stack[depth - 1 - shared];)
        shared++;
    for (size_t position = shared; position < kept; position++) {
        uintptr_t key = position == plain ? HF_ELIDED_KEY : stack[(position < plain ? depth : kept) - 1 - position];
        shared += shared == position && position < comparable && previous[position] == key;
        previous[position] = key;
    }
    *previous_depth = kept;
    return shared;
}

uint8_t *hf_event_store_stack(hf_event_writer *writer, uint8_t *next, const uintptr_t *stack, size_t depth)
{
    size_t earlier_depth = writer->previous_depth;
    size_t shared = hf_stack_replace(writer->previous_stack, &writer->previous_depth, stack, depth, HF_MAX_STACK_DEPTH,
                                     HF_MAX_STACK_DEPTH / 2);
    next = hf_store_varint(next, earlier_depth - shared);
    next = hf_store_varint(next, writer->previous_depth - shared);
    for (size_t position = shared; position < writer->previous_depth; position++) {
        uintptr_t key = writer->previous_stack[position];
        uint32_t number = writer->has_numbers_as_keys ? (uint32_t)key : hf_code_writer_number(&writer->code, key);
        if (HF_UNLIKELY(number == 0))
            writer->failed = true;
        next = hf_store_varint(next, number);
    }
    return next;
}

static void store_allocation(hf_event_writer *writer, uint8_t *next, uint64_t time, const hf_sampled_block *block)
{
    if (block->domain != writer->domain) {
        writer->domain = block->domain;
        next = hf_store_varint(hf_event_store_head(writer, next, HF_EVENT_DOMAIN, time), block->domain);
    }
    next = hf_event_store_head(writer, next, HF_EVENT_MINOR + block->heap, time);
    next = hf_store_varint(next, block->words);
    next = hf_store_varint(next, block->samples);
    hf_event_commit(writer, hf_event_store_stack(writer, next, block->stack, block->depth));
}

uint64_t hf_event_writer_allocation(hf_event_writer *writer, uint64_t time, const hf_sampled_block *block)
{
    uint8_t *next = hf_event_room(writer, &time, block->depth);
    if (next)
        store_allocation(writer, next, time, block);
    return writer->next_id++;
}

void hf_event_writer_carried(hf_event_writer *writer, uint64_t time, uint64_t id, const hf_sampled_block *block)
{
    uint8_t *next = hf_event_room(writer, &time, block->depth);
    if (!next)
        return;
    next = hf_event_store_head(writer, next, HF_EVENT_CARRIED, time);
    store_allocation(writer, hf_store_varint(next, id - writer->next_id), time, block);
    writer->next_id = id + 1;
}

static void write_block_event(hf_event_writer *writer, unsigned tag, uint64_t time, uint64_t id)
{
    uint8_t *next = id >= writer->first_id && id < writer->next_id ? hf_event_room(writer, &time, 0) : NULL;
    if (next)
        hf_event_commit(writer,
                        hf_store_varint(hf_event_store_head(writer, next, tag, time), writer->next_id - 1 - id));
}

void hf_event_writer_promotion(hf_event_writer *writer, uint64_t time, uint64_t id)
{
    write_block_event(writer, HF_EVENT_PROMOTION, time, id);
}

void hf_event_writer_collection(hf_event_writer *writer, uint64_t time, uint64_t id)
{
    write_block_event(writer, HF_EVENT_COLLECTION, time, id);
}

void hf_event_write_sized(hf_event_writer *writer, uint64_t time, unsigned tag, const void *body, size_t length)
{
    uint8_t *next = hf_event_room(writer, &time, 0);
    if (!next)
        return;
    hf_event_commit(writer, hf_event_store_head(writer, next, tag, time));
    hf_buffer_string(&writer->chunk, body, length);
}

void hf_event_writer_gauge(hf_event_writer *writer, uint64_t time, uint64_t heap_bytes, uint64_t resident_bytes)
{
    uint8_t body[2 * HF_VARINT_MAX_BYTES];
    const uint8_t *end = hf_store_varint(hf_store_varint(body, heap_bytes), resident_bytes);
    hf_event_write_sized(writer, time, HF_EVENT_GAUGE, body, (size_t)(end - body));
}

uint64_t hf_event_writer_boundary(hf_event_writer *writer, uint64_t time)
{
    hf_event_writer_flush(writer);
    time = HF_MAX(time, writer->earliest_time);
    writer->earliest_time = time + 1;
    return time;
}

void hf_event_writer_reopen_boundary(hf_event_writer *writer, uint64_t time)
{
    if (writer->earliest_time == time + 1 && writer->last_time <= time)
        writer->earliest_time = time;
}

static void write_text_record(hf_event_writer *writer, uint16_t type, uint64_t time, hf_slice text)
{
    time = hf_event_writer_boundary(writer, time);
    if (writer->failed)
        return;
    hf_chunk_begin(&writer->chunk);
    hf_buffer_string(&writer->chunk, text.text, HF_MIN(text.length, (size_t)HF_MAX_NAME_BYTES));
    finish_record(writer, type, time);
}

void hf_event_writer_mark(hf_event_writer *writer, uint64_t time, hf_slice name)
{
    write_text_record(writer, HF_CHUNK_MARK, time, name);
}

void hf_event_writer_note(hf_event_writer *writer, uint64_t time, const char *text)
{
    write_text_record(writer, HF_CHUNK_NOTE, time, hf_slice_of(text));
}

void hf_event_writer_gc_settings(hf_event_writer *writer, uint64_t time, const char *text)
{
    write_text_record(writer, HF_CHUNK_GC_SETTINGS, time, hf_slice_of(text));
}

void hf_event_writer_channel(hf_event_writer *writer, uint64_t time, const char *path)
{
    write_text_record(writer, HF_CHUNK_CHANNEL, time, hf_slice_of(path));
}

void hf_event_writer_standby(hf_event_writer *writer, uint64_t time)
{
    write_text_record(writer, HF_CHUNK_STANDBY, time, hf_slice_of(""));
}

void hf_event_writer_end(hf_event_writer *writer, uint64_t time)
{
    time = hf_event_writer_boundary(writer, time);
    if (writer->failed)
        return;
    hf_chunk_begin(&writer->chunk);
    finish_record(writer, HF_CHUNK_END, time);
}
