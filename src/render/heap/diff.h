/* A comparison of snapshots, as text and as JSON. docs/api.md describes the keys. */
#ifndef HF_RENDER_HEAP_DIFF_H
#define HF_RENDER_HEAP_DIFF_H

#include "analysis/heap/diff.h"
#include "render/json.h"
#include "render/text.h"

void hf_heap_diff_text(const hf_heap_diff *diff, hf_text *text);
json_t *hf_heap_diff_json(const hf_heap_diff *diff);

#endif
