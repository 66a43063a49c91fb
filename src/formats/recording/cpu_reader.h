/* Streams a recording's CPU samples, and adds their threads to its profile. */
#ifndef HF_FORMATS_RECORDING_CPU_READER_H
#define HF_FORMATS_RECORDING_CPU_READER_H

#include "formats/recording/streams.h"

hf_error *hf_recording_read_cpu(hf_recording *recording, hf_bookmark *bookmark, hf_stream_place *place,
                                const hf_sink *sink) HF_MUST_USE;

#endif
