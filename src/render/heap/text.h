/* The reports on one snapshot, for a terminal. */
#ifndef HF_RENDER_HEAP_TEXT_H
#define HF_RENDER_HEAP_TEXT_H

#include "analysis/heap/heap.h"
#include "render/text.h"

typedef hf_error *hf_heap_report(hf_heap *heap, const hf_settings *settings, hf_text *text);

/* `holdfast heap`, with the settings of hf_heap_query_parse. */
hf_heap_report hf_heap_table_text;

/* The short form that ends `holdfast run`. */
hf_error *hf_heap_summary_text(hf_heap *heap, hf_text *text) HF_MUST_USE;

/* `holdfast why`: `pattern` and `limit`. */
hf_heap_report hf_heap_why_text;

/* The same without its heading. */
hf_heap_report hf_heap_paths_text;

#endif
