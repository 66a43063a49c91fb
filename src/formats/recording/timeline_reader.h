/* Streams a recording's timeline: the library's own events and the records of Runtime_events rings, merged by time. */
#ifndef HF_FORMATS_RECORDING_TIMELINE_READER_H
#define HF_FORMATS_RECORDING_TIMELINE_READER_H

#include "formats/recording/streams.h"
#include "formats/runtime_events/decoder.h"

typedef struct {
    hf_stream_place streams;
    hf_timeline_output output;
    hf_vector(hf_ring_decoder) decoders; /* by process */
} hf_timeline_place;

void hf_timeline_place_deinit(hf_timeline_place *place);

hf_error *hf_recording_read_timeline(hf_recording *recording, hf_bookmark *bookmark, hf_timeline_place *place,
                                     const hf_sink *sink) HF_MUST_USE;

#endif
