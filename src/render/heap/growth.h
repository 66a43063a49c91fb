/* A comparison of snapshots with the entries that changed, as text and as JSON. */
#ifndef HF_RENDER_HEAP_GROWTH_H
#define HF_RENDER_HEAP_GROWTH_H

#include "analysis/growth/containers.h"
#include "render/json.h"
#include "render/text.h"

void hf_heap_growth_text(const hf_heap_growth *growth, hf_text *text);
json_t *hf_heap_growth_json(const hf_heap_growth *growth);

#endif
