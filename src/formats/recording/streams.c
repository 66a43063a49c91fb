#include "formats/recording/streams.h"

#include <inttypes.h>

#include "base/queue.h"
#include "recording/event_codec.h"

typedef enum {
    NOT_BEGUN,
    AT_EVENT,
    AT_END,
} stream_phase;

typedef struct {
    hf_event_stream stream;
    const hf_stream_kind *kind;
    stream_phase phase;
    size_t next_chunk;
    uint32_t expected_sequence;
    hf_buffer storage;
} stream_reader;

typedef struct {
    hf_recording *recording;
    void *context;
    hf_vector(stream_reader) readers;
    hf_queue waiting; /* readers, by the time of their next step */
} merger;

hf_error *hf_event_stream_stack(hf_event_stream *stream, hf_stack *stack_out)
{
    hf_u32_vector *stack = &stream->stack;
    HF_TRY(hf_event_decode_stack(&stream->cursor, stack, stack_out));
    for (size_t position = stack_out->shared; position < stack->count; position++)
        stack->items[position] = hf_code_reader_location(&stream->code, stack->items[position]);
    return NULL;
}

static void release(stream_reader *reader)
{
    hf_code_reader_deinit(&reader->stream.code);
    hf_vector_deinit(&reader->stream.stack);
    hf_buffer_deinit(&reader->storage);
    hf_free(reader->stream.state);
    reader->stream.state = NULL;
}

static hf_error *begin_chunk(const merger *merge, stream_reader *reader, const hf_chunk_entry *chunk)
{
    const hf_source *source = merge->recording->source;
    hf_event_stream *stream = &reader->stream;
    HF_TRY(hf_recording_load(merge->recording, chunk, &reader->storage, &stream->cursor));
    if (chunk->sequence < reader->expected_sequence || chunk->time < stream->time)
        hf_cursor_fail(&stream->cursor, "a chunk is out of order");
    if (stream->cursor.problem)
        return NULL;

    if (chunk->sequence > reader->expected_sequence)
        hf_warn(source->warnings, "%s: %s are missing before byte %" PRIu64, source->name, reader->kind->what,
                chunk->offset);
    reader->expected_sequence = chunk->sequence + 1;
    stream->time = chunk->time;
    stream->stack.count = 0;
    if (reader->kind->begin_chunk)
        reader->kind->begin_chunk(stream);
    return NULL;
}

/* Moves to the stream's next event, or to its end. */
static hf_error *advance(const merger *merge, stream_reader *reader)
{
    hf_event_stream *stream = &reader->stream;
    const hf_recorded_process *process = &merge->recording->processes.items[stream->process];
    while (!hf_event_decode_head(&stream->cursor, &stream->tag, &stream->time)) {
        if (stream->cursor.problem)
            hf_recording_warn(merge->recording, &stream->cursor, reader->kind->what);
        stream->cursor = hf_cursor_over(NULL, 0, 0);
        if (reader->next_chunk == process->chunks.count) {
            reader->phase = AT_END;
            stream->time = HF_MAX(stream->time, process->last_time);
            release(reader);
            return NULL;
        }
        const hf_chunk_entry *chunk = &process->chunks.items[reader->next_chunk++];
        if (chunk->type == reader->kind->code_type && !reader->kind->skip_code)
            HF_TRY(hf_code_reader_load(&stream->code, merge->recording, chunk, &reader->storage));
        else if (chunk->type == reader->kind->events_type)
            HF_TRY(begin_chunk(merge, reader, chunk));
    }
    return NULL;
}

static hf_error *deliver(const merger *merge, stream_reader *reader)
{
    hf_event_stream *stream = &reader->stream;
    if (stream->tag < HF_EVENT_FIRST_SIZED)
        return reader->kind->event(merge->context, stream);

    hf_cursor rest = stream->cursor;
    stream->cursor = hf_cursor_part(&rest, hf_cursor_varint(&rest));
    if (!stream->cursor.problem)
        HF_TRY(reader->kind->event(merge->context, stream));
    if (!stream->cursor.problem)
        stream->cursor = rest;
    return NULL;
}

/* Runs one stream until another's turn comes. */
static hf_error *take_turn(merger *merge, size_t index)
{
    stream_reader *reader = &merge->readers.items[index];
    hf_event_stream *stream = &reader->stream;
    bool last = merge->waiting.count == 0;
    if (reader->phase == AT_END)
        return last || !reader->kind->end ? NULL : reader->kind->end(merge->context, stream->process, stream->time);

    if (reader->phase == NOT_BEGUN) {
        reader->phase = AT_EVENT;
        stream->cursor = hf_cursor_over(NULL, 0, 0);
        stream->state = hf_allocate(1, reader->kind->state_size);
        HF_TRY(stream->state ? advance(merge, reader) : &hf_out_of_memory);
    }
    uint64_t until = last ? UINT64_MAX : merge->waiting.items[0].priority;
    while (reader->phase == AT_EVENT && stream->time <= until) {
        HF_TRY(deliver(merge, reader));
        HF_TRY(advance(merge, reader));
    }
    return hf_queue_push(&merge->waiting, stream->time, index);
}

static hf_error *merge_streams(merger *merge, const hf_stream_kind *kinds, uint32_t only)
{
    for (uint32_t process = 0; process < merge->recording->processes.count; process++) {
        for (const hf_stream_kind *kind = kinds; kind && (only == HF_EVERY_PROCESS || only == process);
             kind = kind->also) {
            HF_TRY(hf_queue_push(&merge->waiting, merge->recording->processes.items[process].first_time,
                                 merge->readers.count));
            HF_TRY(hf_vector_push(&merge->readers, (stream_reader){.stream.process = process, .kind = kind}));
        }
    }
    while (merge->waiting.count)
        HF_TRY(take_turn(merge, (size_t)hf_queue_pop(&merge->waiting).value));
    return NULL;
}

hf_error *hf_recording_read_streams(hf_recording *recording, const hf_stream_kind *kind, uint32_t process,
                                    void *context)
{
    merger merge = {.recording = recording, .context = context};
    recording->lost_definitions = 0;
    hf_error *error = merge_streams(&merge, kind, process);
    for (size_t index = 0; index < merge.readers.count; index++)
        release(&merge.readers.items[index]);
    hf_vector_deinit(&merge.readers);
    hf_vector_deinit(&merge.waiting);
    return error;
}
