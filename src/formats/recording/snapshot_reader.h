/* Finds a recording's snapshots and loads them. */
#ifndef HF_FORMATS_RECORDING_SNAPSHOT_READER_H
#define HF_FORMATS_RECORDING_SNAPSHOT_READER_H

#include "formats/recording/index.h"

/* Lists the whole snapshots in the profile, and warns of the others. It reads only their first and last chunks. */
hf_error *hf_recording_list_snapshots(hf_recording *recording) HF_MUST_USE;

/* As hf_source's load_snapshot. A damaged snapshot is an error, since a part of a graph would mislead. */
hf_error *hf_recording_load_snapshot(hf_recording *recording, size_t index, unsigned parts,
                                     hf_heap_graph *graph) HF_MUST_USE;

/* As hf_source's load_contents. */
hf_error *hf_recording_load_contents(hf_recording *recording, size_t index, hf_heap_graph *graph) HF_MUST_USE;

#endif
