#include "recording/event_writer.h"

#include "base/memory.h"
#include "os/os.h"

enum {
    FLUSH_BYTES = 64 * 1024,
    EVENT_ROOM = 8 * HF_VARINT_MAX_BYTES, /* all of an event but its locations */
    LOCATION_ROOM = 5,
    MAX_TEXT_BYTES = 1 << 20,
};

hf_process_description hf_describe_own_process(void)
{
    hf_identity identity = hf_own_identity();
    return (hf_process_description){
        .pid = hf_process_id(),
        .parent_pid = identity.parent_pid,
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

void hf_event_writer_init(hf_event_writer *writer, hf_chunk_output output, hf_code_resolver resolver, uint64_t time,
                          const hf_process_description *process)
{
    *writer = (hf_event_writer){
        .output = output,
        .code = {.resolver = resolver},
        .earliest_time = time,
        .first_id = process->first_id,
        .next_id = process->first_id,
        .code_type = (uint16_t)(process->observes ? process->observes : HF_CHUNK_ALLOCATION_CODE),
        .previous_stack = hf_array_new(uintptr_t, HF_MAX_STACK_DEPTH),
    };
    writer->failed = !writer->previous_stack;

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
    finish_record(writer, HF_CHUNK_PROCESS, time);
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
    if (writer->code_type == HF_CHUNK_ALLOCATION_CODE)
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

/* The key at `position` from the outer end of the stack as it is written. */
static uintptr_t written_key(const uintptr_t *stack, size_t depth, size_t position)
{
    if (depth <= HF_MAX_STACK_DEPTH || position < HF_MAX_STACK_DEPTH / 2)
        return stack[depth - 1 - position];
    return position == HF_MAX_STACK_DEPTH / 2 ? HF_ELIDED_KEY : stack[HF_MAX_STACK_DEPTH - 1 - position];
}

uint8_t *hf_event_store_stack(hf_event_writer *writer, uint8_t *next, const uintptr_t *stack, size_t depth)
{
    size_t written = HF_MIN(depth, (size_t)HF_MAX_STACK_DEPTH);
    uintptr_t *previous = writer->previous_stack;
    size_t comparable = HF_MIN(written, writer->previous_depth);
    size_t plain = HF_MIN(comparable, (size_t)HF_MAX_STACK_DEPTH / 2);
    size_t shared = 0;
    while (shared < plain && previous[shared] == stack[depth - 1 - shared])
        shared++;
    while (shared < comparable && previous[shared] == written_key(stack, depth, shared))
        shared++;

    next = hf_store_varint(next, writer->previous_depth - shared);
    next = hf_store_varint(next, written - shared);
    for (size_t position = shared; position < written; position++) {
        previous[position] = written_key(stack, depth, position);
        uint32_t number = hf_code_writer_number(&writer->code, previous[position]);
        if (HF_UNLIKELY(number == 0))
            writer->failed = true;
        next = hf_store_varint(next, number);
    }
    writer->previous_depth = written;
    return next;
}

uint64_t hf_event_writer_allocation(hf_event_writer *writer, uint64_t time, const hf_sampled_block *block)
{
    uint8_t *next = hf_event_room(writer, &time, block->depth);
    if (!next)
        return writer->next_id++;

    if (block->domain != writer->domain) {
        writer->domain = block->domain;
        next = hf_store_varint(hf_event_store_head(writer, next, HF_EVENT_DOMAIN, time), block->domain);
    }
    next = hf_event_store_head(writer, next, HF_EVENT_MINOR + block->heap, time);
    next = hf_store_varint(next, block->words);
    next = hf_store_varint(next, block->samples);
    hf_event_commit(writer, hf_event_store_stack(writer, next, block->stack, block->depth));
    return writer->next_id++;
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

void hf_event_writer_end(hf_event_writer *writer, uint64_t time)
{
    time = hf_event_writer_boundary(writer, time);
    if (writer->failed)
        return;
    hf_chunk_begin(&writer->chunk);
    finish_record(writer, HF_CHUNK_END, time);
}
