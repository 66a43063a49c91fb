#include "formats/recording/cpu_reader.h"

#include "recording/records.h"

typedef struct {
    hf_profile *profile;
    const hf_sink *sink;
    hf_map thread_by_id; /* from 1 */
    uint32_t last_process;
} reading;

static hf_error *find_thread(reading *read, uint32_t process, uint32_t id, uint32_t *index_out)
{
    uint64_t *number = hf_map_slot(&read->thread_by_id, hf_pair(process, id));
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0) {
        HF_TRY(hf_vector_push(&read->profile->threads, (hf_thread){process, id, 0}));
        *number = read->profile->threads.count;
    }
    *index_out = (uint32_t)*number - 1;
    return NULL;
}

static hf_error *read_thread(reading *read, hf_event_stream *stream)
{
    uint32_t id = (uint32_t)hf_cursor_varint_below(&stream->cursor, UINT64_C(1) << 32);
    hf_slice name = hf_cursor_string(&stream->cursor);
    if (stream->cursor.problem)
        return NULL;

    uint32_t index;
    HF_TRY(find_thread(read, stream->process, id, &index));
    return hf_code_intern_name(&read->profile->code, name, &read->profile->threads.items[index].name);
}

static hf_error *read_sample(reading *read, hf_event_stream *stream)
{
    hf_cpu_sample sample = {
        .time = stream->time, .process = stream->process, .complete = stream->tag == HF_EVENT_COMPLETE_SAMPLE};
    uint32_t id = (uint32_t)hf_cursor_varint_below(&stream->cursor, UINT64_C(1) << 32);
    sample.samples = hf_cursor_varint_below(&stream->cursor, UINT64_C(1) << 32);
    HF_TRY(hf_event_stream_stack(stream, &sample.stack));
    if (stream->cursor.problem)
        return NULL;

    if (read->last_process != stream->process)
        sample.stack.shared = 0;
    read->last_process = stream->process;
    HF_TRY(find_thread(read, stream->process, id, &sample.thread));
    return read->sink->cpu_sample(read->sink->context, &sample);
}

static hf_error *read_event(void *context, hf_event_stream *stream)
{
    if (stream->tag == HF_EVENT_COMPLETE_SAMPLE || stream->tag == HF_EVENT_INCOMPLETE_SAMPLE)
        return read_sample(context, stream);
    if (stream->tag == HF_EVENT_THREAD)
        return read_thread(context, stream);
    if (stream->tag < HF_EVENT_FIRST_SIZED)
        hf_cursor_fail(&stream->cursor, "an event is of no known kind");
    return NULL;
}

hf_error *hf_recording_read_cpu(hf_recording *recording, hf_bookmark *bookmark, hf_stream_place *place,
                                const hf_sink *sink)
{
    reading read = {.profile = &recording->source->profile, .sink = sink, .last_process = HF_EVERY_PROCESS};
    if (!sink->cpu_sample || !(read.profile->contents & HF_HAS_CPU))
        return NULL;

    hf_stream_kind kind = {
        .code_type = HF_CHUNK_CPU_CODE,
        .events_type = HF_CHUNK_CPU_EVENTS,
        .what = "some CPU samples",
        .skip_code = sink->skip_stacks,
        .event = read_event,
    };
    hf_error *error = NULL;
    for (size_t index = 0; !error && index < read.profile->threads.count; index++) {
        const hf_thread *known = &read.profile->threads.items[index];
        error = hf_map_put(&read.thread_by_id, hf_pair(known->process, (uint32_t)known->id), index + 1);
    }
    if (!error)
        error = hf_recording_read_streams(recording, &kind, HF_EVERY_PROCESS, bookmark, place, &read);
    hf_map_deinit(&read.thread_by_id);
    return error;
}
