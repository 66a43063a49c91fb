#include "formats/recording/timeline_reader.h"

#include "recording/records.h"

void hf_timeline_place_deinit(hf_timeline_place *place)
{
    hf_stream_place_deinit(&place->streams);
    for (size_t process = 0; process < place->decoders.count; process++)
        hf_ring_decoder_deinit(&place->decoders.items[process]);
    hf_vector_deinit(&place->decoders);
}

static void read_fields(hf_event_stream *stream, hf_timeline_event *event)
{
    hf_cursor *cursor = &stream->cursor;
    unsigned fields = hf_cursor_u8(cursor);
    event->lane = fields & HF_FIELD_LANE ? (uint32_t)hf_cursor_varint_below(cursor, HF_MAX_LANES) : 0;
    event->task = fields & HF_FIELD_TASK ? hf_cursor_varint(cursor) : HF_NO_TASK;
    event->other = fields & HF_FIELD_OTHER ? hf_cursor_varint(cursor) : HF_NO_TASK;
    if (fields & HF_FIELD_NAME)
        event->name = hf_code_reader_name(&stream->code, hf_cursor_varint(cursor));
    if (fields & HF_FIELD_LOCATION)
        event->location = hf_code_reader_location(&stream->code, hf_cursor_varint(cursor));
    if (fields & HF_FIELD_SPAN) {
        event->span = (hf_span_kind)hf_cursor_varint_below(cursor, HF_SPAN_KIND_COUNT);
        event->duration = hf_cursor_varint(cursor);
    }
    double value = fields & HF_FIELD_VALUE ? hf_cursor_f64(cursor) : 0;
    event->value = value > -1e300 && value < 1e300 ? value : 0;
    event->of_runtime = fields & HF_FIELD_OF_RUNTIME;
}

static hf_error *read_event(void *context, hf_event_stream *stream)
{
    hf_timeline_output *output = &((hf_timeline_place *)context)->output;
    if (stream->tag >= HF_EVENT_FIRST_SIZED)
        return NULL;
    if (stream->tag >= HF_TIMELINE_KIND_COUNT)
        hf_cursor_fail(&stream->cursor, "an event is of no known kind");

    hf_timeline_event event = {.kind = (hf_timeline_kind)stream->tag};
    read_fields(stream, &event);
    if (stream->cursor.problem)
        return NULL;
    output->process = stream->process;
    hf_timeline_record(output, stream->time, event.lane);
    return hf_timeline_emit(output, event, HF_NO_NAME);
}

static hf_error *read_ring_event(void *context, hf_event_stream *stream)
{
    hf_timeline_place *read = context;
    hf_cursor *cursor = &stream->cursor;
    if (stream->tag < HF_EVENT_FIRST_SIZED)
        hf_cursor_fail(cursor, "an event is of no known kind");
    if (stream->tag != HF_EVENT_RING_RECORD && stream->tag != HF_EVENT_RING_LOSS)
        return NULL;

    HF_TRY(hf_vector_extend(&read->decoders, (size_t)stream->process + 1));
    hf_ring_decoder *decoder = &read->decoders.items[stream->process];
    uint32_t ring = (uint32_t)hf_cursor_varint_below(cursor, HF_MAX_LANES);
    read->output.process = stream->process;
    if (stream->tag == HF_EVENT_RING_LOSS) {
        hf_timeline_aside(&read->output, stream->time, ring);
        return cursor->problem ? NULL : hf_ring_decode_loss(decoder, &read->output);
    }

    decoder->version = (unsigned)hf_cursor_varint_below(cursor, UINT16_MAX);
    hf_string_id name = hf_code_reader_name(&stream->code, hf_cursor_varint(cursor));
    hf_ring_record record = hf_ring_record_of(hf_cursor_varint(cursor) << HF_RING_UNUSED_BITS);
    if (cursor->problem)
        return NULL;
    hf_timeline_record(&read->output, stream->time, ring);
    return hf_ring_decode(decoder, &read->output, record,
                          hf_slice_of(hf_code_name(&read->output.source->profile.code, name)), *cursor);
}

hf_error *hf_recording_read_timeline(hf_recording *recording, hf_bookmark *bookmark, hf_timeline_place *place,
                                     const hf_sink *sink)
{
    static const hf_stream_kind rings = {
        .code_type = HF_CHUNKS_RINGS,
        .events_type = HF_CHUNKS_RINGS + 1,
        .what = "some of the runtime's events",
        .event = read_ring_event,
    };
    static const hf_stream_kind events = {
        .code_type = HF_CHUNKS_TIMELINE,
        .events_type = HF_CHUNKS_TIMELINE + 1,
        .what = "some timeline events",
        .event = read_event,
        .also = &rings,
    };
    if (!sink->timeline || !(recording->source->profile.contents & HF_HAS_TIMELINE))
        return NULL;

    place->output.source = recording->source;
    place->output.sink = sink;
    return hf_recording_read_streams(recording, &events, HF_EVERY_PROCESS, bookmark, &place->streams, place);
}
