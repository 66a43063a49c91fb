#include "formats/recording/streams.h"

#include <inttypes.h>

#include "base/queue.h"
#include "recording/event_codec.h"

typedef enum {
    NOT_BEGUN,
    AT_EVENT,
    AT_END, /* of what there is so far */
    ENDED,
} stream_phase;

typedef struct hf_stream_reader {
    hf_event_stream stream;
    const hf_stream_kind *kind;
    stream_phase phase;
    size_t next_chunk;
    uint32_t expected_sequence;
    uint64_t end_time;
    hf_buffer storage;
} stream_reader;

typedef struct {
    hf_recording *recording;
    hf_bookmark *bookmark; /* may be NULL */
    hf_stream_place *place;
    void *context;
    uint64_t until;
    bool has_running; /* a process, which will outlast those that have ended */
    bool is_overtaken;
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

void hf_stream_place_deinit(hf_stream_place *place)
{
    for (size_t index = 0; index < place->readers.count; index++)
        release(&place->readers.items[index]);
    hf_vector_deinit(&place->readers);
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
            reader->end_time = HF_MAX(stream->time, process->last_time);
            hf_buffer_deinit(&reader->storage);
            if (!merge->bookmark)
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

static hf_error *wait_for_turn(merger *merge, size_t index)
{
    const stream_reader *reader = &merge->place->readers.items[index];
    return hf_queue_push(&merge->waiting, reader->phase == AT_END ? reader->end_time : reader->stream.time, index);
}

/* A stream whose end nobody is told of is given up only when its process has said that it has ended. */
static hf_error *end_stream(merger *merge, stream_reader *reader)
{
    uint32_t process = reader->stream.process;
    bool is_last = merge->waiting.count == 0 && !merge->has_running;
    if (is_last || hf_profile_process(&merge->recording->source->profile, process)->is_running ||
        !(reader->kind->end || merge->recording->processes.items[process].has_ended))
        return NULL;
    reader->phase = ENDED;
    release(reader);
    if (!reader->kind->end)
        return NULL;
    merge->is_overtaken = reader->end_time < merge->place->reached;
    merge->place->reached = reader->end_time;
    return merge->is_overtaken ? NULL : reader->kind->end(merge->context, process, reader->end_time);
}

/* Runs one stream until another's turn comes. */
static hf_error *take_turn(merger *merge, size_t index)
{
    stream_reader *reader = &merge->place->readers.items[index];
    hf_event_stream *stream = &reader->stream;
    if (reader->phase == AT_END)
        return end_stream(merge, reader);

    if (reader->phase == NOT_BEGUN) {
        reader->phase = AT_EVENT;
        stream->cursor = hf_cursor_over(NULL, 0, 0);
        stream->state = hf_allocate(1, reader->kind->state_size);
        HF_TRY(stream->state ? advance(merge, reader) : &hf_out_of_memory);
    }
    merge->is_overtaken = reader->phase == AT_EVENT && stream->time < merge->place->reached;
    if (merge->is_overtaken)
        return NULL;
    uint64_t until = merge->waiting.count ? HF_MIN(merge->waiting.items[0].priority, merge->until) : merge->until;
    while (reader->phase == AT_EVENT && stream->time <= until) {
        merge->place->reached = stream->time;
        HF_TRY(deliver(merge, reader));
        HF_TRY(advance(merge, reader));
    }
    return wait_for_turn(merge, index);
}

static bool has_outlived_its_end(const hf_recorded_process *process, stream_reader *reader)
{
    for (; reader->next_chunk < process->chunks.count; reader->next_chunk++) {
        if (process->chunks.items[reader->next_chunk].type == reader->kind->events_type)
            return true;
    }
    return reader->kind->end && process->last_time > reader->end_time;
}

static hf_error *take_up(merger *merge, size_t index, uint32_t process, const hf_stream_kind *kind)
{
    const hf_recorded_process *recorded = &merge->recording->processes.items[process];
    HF_TRY(hf_vector_extend(&merge->place->readers, index + 1));
    stream_reader *reader = &merge->place->readers.items[index];
    reader->stream.process = process;
    reader->kind = kind;
    if (reader->phase == NOT_BEGUN)
        return hf_queue_push(&merge->waiting, recorded->first_time, index);
    if (reader->phase == ENDED) {
        merge->is_overtaken |= has_outlived_its_end(recorded, reader);
        return NULL;
    }
    if (reader->phase == AT_END) {
        reader->phase = AT_EVENT;
        HF_TRY(advance(merge, reader));
    }
    return wait_for_turn(merge, index);
}

static hf_error *merge_streams(merger *merge, const hf_stream_kind *kinds, uint32_t only)
{
    size_t index = 0;
    for (uint32_t process = 0; process < merge->recording->processes.count; process++) {
        for (const hf_stream_kind *kind = kinds; kind && (only == HF_EVERY_PROCESS || only == process);
             kind = kind->also)
            HF_TRY(take_up(merge, index++, process, kind));
    }
    while (merge->waiting.count && merge->waiting.items[0].priority <= merge->until && !merge->is_overtaken)
        HF_TRY(take_turn(merge, (size_t)hf_queue_pop(&merge->waiting).value));
    return NULL;
}

hf_error *hf_recording_read_streams(hf_recording *recording, const hf_stream_kind *kind, uint32_t process,
                                    hf_bookmark *bookmark, hf_stream_place *place, void *context)
{
    if (bookmark && bookmark->is_overtaken)
        return NULL;
    merger merge = {recording, bookmark, place, context, bookmark ? bookmark->until : UINT64_MAX};
    merge.has_running = hf_profile_running(&recording->source->profile) != NULL;
    recording->lost_definitions = place->lost_definitions;
    hf_error *error = merge_streams(&merge, kind, process);
    place->lost_definitions = recording->lost_definitions;
    hf_vector_deinit(&merge.waiting);
    if (bookmark)
        bookmark->is_overtaken = merge.is_overtaken;
    return error;
}
