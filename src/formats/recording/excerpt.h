/* Makes a finished recording of one snapshot of another, which may still grow. */
#ifndef HF_FORMATS_RECORDING_EXCERPT_H
#define HF_FORMATS_RECORDING_EXCERPT_H

#include "formats/recording/index.h"
#include "os/os.h"

/* Writes the snapshot, and what leads to its allocation sites: its process's samples until then, and those of the
 * processes that it was forked from. Names are left out. */
hf_error *hf_recording_write_excerpt(const hf_recording *recording, size_t snapshot, bool keeps_contents,
                                     hf_file *output) HF_MUST_USE;

#endif
