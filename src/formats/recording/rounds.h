/* Makes a recording's profile tell of its chunks: of all when it is opened, and then of those that it gains. */
#ifndef HF_FORMATS_RECORDING_ROUNDS_H
#define HF_FORMATS_RECORDING_ROUNDS_H

#include "formats/format.h"
#include "formats/recording/index.h"

/* Completes the round that the index has begun. */
hf_error *hf_recording_read_round(hf_recording *recording) HF_MUST_USE;

/* A whole later round. */
hf_error *hf_recording_refresh(hf_recording *recording, hf_source_change *change_out) HF_MUST_USE;

#endif
