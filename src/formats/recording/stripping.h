/* Copies a recording without some of its chunks. */
#ifndef HF_FORMATS_RECORDING_STRIPPING_H
#define HF_FORMATS_RECORDING_STRIPPING_H

#include "formats/recording/index.h"
#include "os/os.h"

typedef hf_vector(hf_chunk_entry) hf_chunk_entries;

/* Adds those of a writer's chunks that are to be copied. An observer is a writer of its own here. */
typedef hf_error *hf_chunk_chooser(void *context, const hf_recorded_process *writer, hf_chunk_entries *chosen);

/* Both write each sound chunk as it is. Damaged bytes could be anything, so they are left out with a warning. */
hf_error *hf_recording_copy_chosen(const hf_recording *recording, hf_chunk_chooser *choose, void *context,
                                   hf_file *output) HF_MUST_USE;
hf_error *hf_recording_copy_without_contents(const hf_recording *recording, hf_file *output) HF_MUST_USE;

#endif
