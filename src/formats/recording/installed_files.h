/* The chunk that says which source files belong to installed libraries. Its payload is their names, as strings. */
#ifndef HF_FORMATS_RECORDING_INSTALLED_FILES_H
#define HF_FORMATS_RECORDING_INSTALLED_FILES_H

#include "formats/recording/index.h"

enum {
    HF_CHUNK_INSTALLED_FILES = HF_CHUNKS_TYPES + 16
};

/* Adds the files of the new such chunks to the profile's code. Damage is a warning. */
hf_error *hf_recording_read_installed_files(hf_recording *recording) HF_MUST_USE;

#endif
