/* Copies a recording without its snapshots' contents. */
#ifndef HF_FORMATS_RECORDING_STRIPPING_H
#define HF_FORMATS_RECORDING_STRIPPING_H

#include "formats/recording/index.h"
#include "os/os.h"

/* Writes every other sound chunk as it is. Damaged bytes could be anything, so they are left out with a warning. */
hf_error *hf_recording_copy_without_contents(const hf_recording *recording, hf_file *output) HF_MUST_USE;

#endif
