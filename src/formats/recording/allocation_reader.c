#include "formats/recording/allocation_reader.h"

#include "recording/survey_codec.h"

/* An id in the profile is the process's index above the writer's own id. */
enum {
    ID_BITS = 43,
    MAX_FORK_DEPTH = 64,

    /* Domains that run side by side have never shared random numbers. So many have probably taken turns. */
    MANY_DOMAINS = 8,
};

typedef struct {
    hf_allocation_decoder decoder;
    double owed_samples; /* the fraction left over from scaling to the profile's rate */
} stream_state;

typedef struct {
    hf_recording *recording;
    const hf_sink *sink;
    bool as_written;   /* neither ids nor samples are adapted to the profile */
    uint64_t id_limit; /* later allocations are left out */
    uint64_t least_id; /* that has been delivered as written */
    uint64_t total_samples;
    uint32_t last_process;
    bool has_warned_of_domains;
} reading;

static void begin_chunk(hf_event_stream *stream)
{
    hf_allocation_decode_preamble(&((stream_state *)stream->state)->decoder, &stream->cursor);
}

static uint64_t profile_id(const hf_event_stream *stream, uint64_t id)
{
    return (uint64_t)stream->process << ID_BITS | id;
}

static double rate_of(const reading *read, uint32_t process)
{
    const hf_recorded_process *recorded = &read->recording->processes.items[process];
    return read->sink->is_native ? recorded->native_rate : recorded->sample_rate;
}

static double bytes_per_sample(const reading *read)
{
    const hf_profile *profile = &read->recording->source->profile;
    return read->sink->is_native ? hf_profile_native_bytes_per_sample(profile) : hf_profile_bytes_per_sample(profile);
}

static uint64_t scale_samples(const reading *read, hf_event_stream *stream, uint64_t samples)
{
    const hf_recorded_process *process = &read->recording->processes.items[stream->process];
    const hf_profile *profile = &read->recording->source->profile;
    double rate = rate_of(read, stream->process);
    if (rate == (read->sink->is_native ? profile->native_rate : profile->sample_rate) &&
        process->word_size == profile->word_size)
        return samples;

    stream_state *state = stream->state;
    double bytes = (double)samples * process->word_size / 8 / rate;
    double scaled = HF_MIN(state->owed_samples + bytes / bytes_per_sample(read), (double)HF_MAX_EVENT_SAMPLES);
    state->owed_samples = scaled - (double)(uint64_t)scaled;
    return (uint64_t)scaled;
}

static hf_error *deliver_allocation(reading *read, hf_event_stream *stream, hf_allocation *allocation)
{
    allocation->time = stream->time;
    allocation->process = stream->process;
    HF_TRY(hf_event_stream_stack(stream, &allocation->stack));
    if (stream->cursor.problem || !read->sink->allocation || allocation->id >= read->id_limit ||
        rate_of(read, stream->process) == 0)
        return NULL;
    if (read->sink->is_native)
        allocation->heap = HF_HEAP_NATIVE;
    read->least_id = HF_MIN(read->least_id, allocation->id);

    if (HF_UNLIKELY(allocation->domain >= MANY_DOMAINS) && !read->has_warned_of_domains &&
        read->recording->processes.items[stream->process].may_repeat_samples) {
        read->has_warned_of_domains = true;
        hf_recording_warn_of_bias(read->recording, "domains that ran one after another");
    }
    if (read->last_process != stream->process)
        allocation->stack.shared = 0;
    read->last_process = stream->process;
    if (!read->as_written) {
        allocation->id = profile_id(stream, allocation->id);
        allocation->samples = scale_samples(read, stream, allocation->samples);
        HF_TRY(hf_count_samples_of(bytes_per_sample(read), allocation->samples, &read->total_samples));
    }
    return read->sink->allocation(read->sink->context, allocation);
}

static hf_error *read_gauge(const hf_sink *sink, hf_event_stream *stream)
{
    hf_gauge gauge = {.time = stream->time, .process = stream->process};
    gauge.heap_bytes = hf_cursor_varint_below(&stream->cursor, HF_MAX_EVENT_WORDS);
    gauge.resident_bytes = hf_cursor_varint_below(&stream->cursor, HF_MAX_EVENT_WORDS);
    return sink->gauge && !stream->cursor.problem ? sink->gauge(sink->context, &gauge) : NULL;
}

static hf_error *read_survey(const hf_sink *sink, hf_event_stream *stream)
{
    hf_survey survey = {.time = stream->time, .process = stream->process};
    hf_survey_decode(&stream->cursor, &survey);
    return sink->survey && !stream->cursor.problem ? sink->survey(sink->context, &survey) : NULL;
}

static hf_error *read_event(void *context, hf_event_stream *stream)
{
    reading *read = context;
    const hf_sink *sink = read->sink;
    if (stream->tag == HF_EVENT_SURVEY)
        return read_survey(sink, stream);
    if (stream->tag >= HF_EVENT_FIRST_SIZED)
        return stream->tag == HF_EVENT_GAUGE ? read_gauge(sink, stream) : NULL;

    hf_allocation block = hf_allocation_decode(&((stream_state *)stream->state)->decoder, &stream->cursor, stream->tag);
    if (stream->tag <= HF_EVENT_EXTERNAL)
        return deliver_allocation(read, stream, &block);
    if (stream->tag == HF_EVENT_CARRIED && !read->recording->source->profile.is_continued)
        hf_cursor_fail(&stream->cursor, "a block is carried over from no earlier file");
    if (stream->cursor.problem)
        return NULL;

    hf_block_event event = {stream->time, profile_id(stream, block.id), stream->process};
    if (stream->tag == HF_EVENT_PROMOTION && sink->promotion)
        return sink->promotion(sink->context, &event);
    return stream->tag == HF_EVENT_COLLECTION && sink->collection ? sink->collection(sink->context, &event) : NULL;
}

static hf_error *end_process(void *context, uint32_t process, uint64_t time)
{
    const hf_sink *sink = ((const reading *)context)->sink;
    return sink->process_end ? sink->process_end(sink->context, process, time) : NULL;
}

static hf_error *read_streams(reading *read, uint32_t process, hf_bookmark *bookmark, hf_stream_place *place)
{
    bool is_native = read->sink->is_native;
    hf_stream_kind kind = {
        .code_type = is_native ? HF_CHUNK_NATIVE_CODE : HF_CHUNK_ALLOCATION_CODE,
        .events_type = is_native ? HF_CHUNK_NATIVE_EVENTS : HF_CHUNK_ALLOCATION_EVENTS,
        .what = is_native ? "some native allocations" : "some allocation events",
        .state_size = sizeof(stream_state),
        .skip_code = read->sink->skip_stacks || !read->sink->allocation,
        .begin_chunk = begin_chunk,
        .event = read_event,
        .end = end_process,
    };
    read->last_process = HF_EVERY_PROCESS;
    return hf_recording_read_streams(read->recording, &kind, process, bookmark, place, read);
}

hf_error *hf_recording_read_allocations(hf_recording *recording, hf_bookmark *bookmark, hf_allocation_place *place,
                                        const hf_sink *sink)
{
    if (!sink->allocation && !sink->promotion && !sink->collection && !sink->gauge && !sink->survey &&
        !sink->process_end)
        return NULL;
    reading read = {
        .recording = recording, .sink = sink, .id_limit = UINT64_MAX, .total_samples = place->total_samples};
    hf_error *error = read_streams(&read, HF_EVERY_PROCESS, bookmark, &place->streams);
    place->total_samples = read.total_samples;
    return error;
}

/* A fork's native stream may begin after its parent has sampled more, so its own first id is the limit. */
static hf_error *visit_with_ancestors(hf_recording *recording, uint32_t process, const hf_sink *sink)
{
    reading read = {recording, sink, .as_written = true, .id_limit = UINT64_MAX, .least_id = UINT64_MAX};
    for (unsigned depth = 0; depth < MAX_FORK_DEPTH && read.id_limit > 0; depth++) {
        hf_stream_place place = {0};
        hf_error *error = read_streams(&read, process, NULL, &place);
        hf_stream_place_deinit(&place);
        HF_TRY(error);
        const hf_recorded_process *child = &recording->processes.items[process];
        const uint64_t *parent = hf_map_find(&recording->process_by_key, child->forked_from);
        if (!child->forked_from || !parent || *parent >= process)
            break;
        process = (uint32_t)*parent;
        read.id_limit = HF_MIN(read.id_limit, sink->is_native ? read.least_id : child->first_id);
    }
    return NULL;
}

hf_error *hf_recording_visit_allocations(hf_recording *recording, uint32_t process,
                                         hf_error *(*visit)(void *context, const hf_allocation *allocation),
                                         void *context)
{
    return visit_with_ancestors(recording, process, &(hf_sink){context, .allocation = visit});
}

hf_error *hf_recording_visit_native(hf_recording *recording, uint32_t process,
                                    hf_error *(*visit)(void *context, const hf_allocation *allocation), void *context)
{
    return visit_with_ancestors(recording, process, &(hf_sink){context, .is_native = true, .allocation = visit});
}
