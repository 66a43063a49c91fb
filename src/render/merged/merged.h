/* The reports on many files that differ from those on one. docs/reports.md lists the keys. */
#ifndef HF_RENDER_MERGED_MERGED_H
#define HF_RENDER_MERGED_MERGED_H

#include "analysis/merged/heap.h"
#include "render/json.h"
#include "render/text.h"

/* `pattern` is that of the paths, or NULL for a table. */
void hf_merged_heap_text(const hf_merged_heap *merged, const char *pattern, hf_text *text);
json_t *hf_merged_heap_json(const hf_merged_heap *merged, const char *pattern);

#endif
