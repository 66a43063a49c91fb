/* A loaded snapshot, with the results that several questions share. One thread at a time. */
#ifndef HF_ANALYSIS_HEAP_HEAP_H
#define HF_ANALYSIS_HEAP_HEAP_H

#include "base/settings.h"
#include "model/source.h"

typedef struct hf_heap hf_heap;

/* The index in `profile.snapshots` that the setting `key` (such as "at") and `process` name. Without `key`, the
 * largest. A source that has no snapshot gives an HF_ERROR_ABSENT that says how to take one. */
hf_error *hf_snapshot_choose(hf_source *source, const hf_settings *settings, const char *key,
                             size_t *index_out) HF_MUST_USE;

/* `parts` holds hf_graph_parts bits: without samples no site is known, and without fields paths name none. The source
 * must outlive the heap. */
hf_error *hf_heap_open(hf_source *source, size_t index, unsigned parts, hf_heap **heap_out) HF_MUST_USE;
void hf_heap_close(hf_heap *heap);

#endif
