/* Streams a recording's timeline: the library's own events and the records of Runtime_events rings, merged by time. */
#ifndef HF_FORMATS_RECORDING_TIMELINE_READER_H
#define HF_FORMATS_RECORDING_TIMELINE_READER_H

#include "formats/recording/index.h"

hf_error *hf_recording_read_timeline(hf_recording *recording, const hf_sink *sink) HF_MUST_USE;

#endif
