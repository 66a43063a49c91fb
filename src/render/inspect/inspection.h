/* The answer of `inspect`, as text and as JSON. */
#ifndef HF_RENDER_INSPECT_INSPECTION_H
#define HF_RENDER_INSPECT_INSPECTION_H

#include "analysis/inspect/inspection.h"
#include "render/json.h"
#include "render/text.h"

void hf_inspection_text(const hf_inspection *inspection, hf_text *text);
json_t *hf_inspection_json(const hf_inspection *inspection);

#endif
