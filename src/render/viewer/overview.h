/* The answer in words, as a list of findings: where CPU time went, the peak, who holds the heap, who allocated it, and
 * what grows. */
#ifndef HF_RENDER_VIEWER_OVERVIEW_H
#define HF_RENDER_VIEWER_OVERVIEW_H

#include "analysis/heap/heap.h"
#include "analysis/stacks/samples.h"
#include "render/json.h"

/* `largest` is the source's largest snapshot, or NULL if it has none. */
hf_error *hf_overview_json(hf_samples *samples, hf_heap *largest, json_t **object_out) HF_MUST_USE;

#endif
