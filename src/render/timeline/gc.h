/* The report of `holdfast gc`. */
#ifndef HF_RENDER_TIMELINE_GC_H
#define HF_RENDER_TIMELINE_GC_H

#include "analysis/timeline/gc.h"
#include "render/json.h"
#include "render/text.h"

void hf_gc_text(const hf_gc_stats *stats, hf_text *text);
json_t *hf_gc_json(const hf_gc_stats *stats);

#endif
