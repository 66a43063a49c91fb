/* What tells the bytes behind one snapshot from any others. */
#ifndef HF_FORMATS_RECORDING_FINGERPRINT_H
#define HF_FORMATS_RECORDING_FINGERPRINT_H

#include "model/source.h"

/* As hf_source's fingerprint, for a source that is a recording. */
hf_error *hf_recording_fingerprint(hf_source *source, size_t index, uint64_t *fingerprint_out) HF_MUST_USE;

#endif
