#include "formats/recording/allocation_reader.h"

#include "formats/recording/streams.h"
#include "recording/records.h"

/* An id in the profile is the process's index above the writer's own id. */
enum {
    ID_BITS = 43,
    MAX_FORK_DEPTH = 64,
};

#define MAX_WORDS (UINT64_C(1) << 54)
#define MAX_SAMPLES (UINT64_C(1) << 40)

typedef struct {
    uint64_t next_id;
    uint32_t domain;
    bool is_next_carried;
    double owed_samples; /* the fraction left over from scaling to the profile's rate */
} stream_state;

typedef struct {
    hf_recording *recording;
    const hf_sink *sink;
    bool as_written;   /* neither ids nor samples are adapted to the profile */
    uint64_t id_limit; /* later allocations are left out */
    uint64_t total_samples;
    uint32_t last_process;
} reading;

static void begin_chunk(hf_event_stream *stream)
{
    stream_state *state = stream->state;
    uint64_t next_id = hf_cursor_varint_below(&stream->cursor, UINT64_C(1) << (ID_BITS - 1));
    if (next_id < state->next_id)
        hf_cursor_fail(&stream->cursor, "allocations are numbered out of order");
    state->next_id = HF_MAX(state->next_id, next_id);
    state->domain = 0;
    state->is_next_carried = false;
}

static uint64_t profile_id(const hf_event_stream *stream, uint64_t id)
{
    return (uint64_t)stream->process << ID_BITS | id;
}

static uint64_t scale_samples(const reading *read, hf_event_stream *stream, uint64_t samples)
{
    const hf_recorded_process *process = &read->recording->processes.items[stream->process];
    const hf_profile *profile = &read->recording->source->profile;
    if (process->sample_rate == profile->sample_rate && process->word_size == profile->word_size)
        return samples;

    stream_state *state = stream->state;
    double bytes = (double)samples * process->word_size / 8 / process->sample_rate;
    double scaled = HF_MIN(state->owed_samples + bytes / hf_profile_bytes_per_sample(profile), (double)MAX_SAMPLES);
    state->owed_samples = scaled - (double)(uint64_t)scaled;
    return (uint64_t)scaled;
}

static hf_error *read_allocation(reading *read, hf_event_stream *stream)
{
    stream_state *state = stream->state;
    hf_allocation allocation = {
        .time = stream->time,
        .id = state->next_id++,
        .process = stream->process,
        .domain = state->domain,
        .heap = (hf_heap_kind)(stream->tag - HF_EVENT_MINOR),
        .carried = state->is_next_carried,
    };
    state->is_next_carried = false;
    allocation.words = hf_cursor_varint_below(&stream->cursor, MAX_WORDS);
    allocation.samples = hf_cursor_varint_below(&stream->cursor, MAX_SAMPLES);
    HF_TRY(hf_event_stream_stack(stream, &allocation.stack));
    if (stream->cursor.problem || !read->sink->allocation || allocation.id >= read->id_limit ||
        read->recording->processes.items[stream->process].sample_rate == 0)
        return NULL;

    if (read->last_process != stream->process)
        allocation.stack.shared = 0;
    read->last_process = stream->process;
    if (!read->as_written) {
        allocation.id = profile_id(stream, allocation.id);
        allocation.samples = scale_samples(read, stream, allocation.samples);
        HF_TRY(hf_profile_count_samples(&read->recording->source->profile, allocation.samples, &read->total_samples));
    }
    return read->sink->allocation(read->sink->context, &allocation);
}

static hf_error *read_block_event(const hf_sink *sink, hf_event_stream *stream)
{
    const stream_state *state = stream->state;
    uint64_t id = state->next_id - 1 - hf_cursor_varint_below(&stream->cursor, state->next_id);
    hf_block_event event = {stream->time, profile_id(stream, id), stream->process};
    if (stream->cursor.problem)
        return NULL;
    if (stream->tag == HF_EVENT_PROMOTION)
        return sink->promotion ? sink->promotion(sink->context, &event) : NULL;
    return sink->collection ? sink->collection(sink->context, &event) : NULL;
}

static void read_carried(const reading *read, hf_event_stream *stream)
{
    stream_state *state = stream->state;
    uint64_t id_limit = UINT64_C(1) << (ID_BITS - 1);
    state->next_id += hf_cursor_varint_below(&stream->cursor, id_limit - HF_MIN(state->next_id, id_limit));
    state->is_next_carried = true;
    if (!read->recording->source->profile.is_continued)
        hf_cursor_fail(&stream->cursor, "a block is carried over from no earlier file");
}

static hf_error *read_gauge(const hf_sink *sink, hf_event_stream *stream)
{
    hf_gauge gauge = {.time = stream->time, .process = stream->process};
    gauge.heap_bytes = hf_cursor_varint_below(&stream->cursor, MAX_WORDS);
    gauge.resident_bytes = hf_cursor_varint_below(&stream->cursor, MAX_WORDS);
    return sink->gauge && !stream->cursor.problem ? sink->gauge(sink->context, &gauge) : NULL;
}

static hf_error *read_event(void *context, hf_event_stream *stream)
{
    reading *read = context;
    switch (stream->tag) {
    case HF_EVENT_MINOR:
    case HF_EVENT_MAJOR:
    case HF_EVENT_EXTERNAL:
        return read_allocation(read, stream);
    case HF_EVENT_PROMOTION:
    case HF_EVENT_COLLECTION:
        return read_block_event(read->sink, stream);
    case HF_EVENT_DOMAIN:
        ((stream_state *)stream->state)->domain = (uint32_t)hf_cursor_varint_below(&stream->cursor, UINT32_MAX);
        return NULL;
    case HF_EVENT_CARRIED:
        read_carried(read, stream);
        return NULL;
    case HF_EVENT_GAUGE:
        return read_gauge(read->sink, stream);
    default:
        if (stream->tag < HF_EVENT_FIRST_SIZED)
            hf_cursor_fail(&stream->cursor, "an event is of no known kind");
        return NULL;
    }
}

static hf_error *end_process(void *context, uint32_t process, uint64_t time)
{
    const hf_sink *sink = ((const reading *)context)->sink;
    return sink->process_end ? sink->process_end(sink->context, process, time) : NULL;
}

static hf_error *read_streams(reading *read, uint32_t process)
{
    hf_stream_kind kind = {
        .code_type = HF_CHUNK_ALLOCATION_CODE,
        .events_type = HF_CHUNK_ALLOCATION_EVENTS,
        .what = "some allocation events",
        .state_size = sizeof(stream_state),
        .skip_code = read->sink->skip_stacks || !read->sink->allocation,
        .begin_chunk = begin_chunk,
        .event = read_event,
        .end = end_process,
    };
    read->last_process = HF_EVERY_PROCESS;
    return hf_recording_read_streams(read->recording, &kind, process, read);
}

hf_error *hf_recording_read_allocations(hf_recording *recording, const hf_sink *sink)
{
    if (!sink->allocation && !sink->promotion && !sink->collection && !sink->gauge && !sink->process_end)
        return NULL;
    reading read = {.recording = recording, .sink = sink, .id_limit = UINT64_MAX};
    return read_streams(&read, HF_EVERY_PROCESS);
}

hf_error *hf_recording_visit_allocations(hf_recording *recording, uint32_t process,
                                         hf_error *(*visit)(void *context, const hf_allocation *allocation),
                                         void *context)
{
    hf_sink sink = {.context = context, .allocation = visit};
    reading read = {.recording = recording, .sink = &sink, .as_written = true, .id_limit = UINT64_MAX};
    for (unsigned depth = 0; depth < MAX_FORK_DEPTH && read.id_limit > 0; depth++) {
        HF_TRY(read_streams(&read, process));
        const hf_recorded_process *child = &recording->processes.items[process];
        const uint64_t *parent = hf_map_find(&recording->process_by_key, child->forked_from);
        if (!child->forked_from || !parent || *parent >= process)
            break;
        process = (uint32_t)*parent;
        read.id_limit = HF_MIN(read.id_limit, child->first_id);
    }
    return NULL;
}
