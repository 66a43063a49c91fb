/* Snapshots with the names that their recording stores. */
#ifndef HF_FORMATS_RECORDING_NAMES_READER_H
#define HF_FORMATS_RECORDING_NAMES_READER_H

#include "formats/recording/index.h"

/* Its payload is a table of names. It serves the earlier processes that ran the executable of its own process. */
enum {
    HF_CHUNK_NAMES = HF_CHUNKS_TYPES
};

/* As hf_recording_load_snapshot. A damaged table is a warning. */
hf_error *hf_recording_load_named_snapshot(hf_recording *recording, size_t index, unsigned parts,
                                           hf_heap_graph *graph) HF_MUST_USE;

#endif
