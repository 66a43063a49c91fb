/* A snapshot's memory outside the heap, by kind. */
#ifndef HF_RENDER_HEAP_OUTSIDE_H
#define HF_RENDER_HEAP_OUTSIDE_H

#include "analysis/heap/heap.h"
#include "render/json.h"
#include "render/text.h"

/* Whether some bytes outside the heap are estimates. */
bool hf_outside_is_estimated(const hf_heap_graph *graph);

/* A table, and notes on its kinds. Nothing if the sum says all that there is to say. */
void hf_outside_kinds_text(const hf_heap *heap, hf_text *text);

/* Half the width of the 95% confidence interval of an estimate. */
double hf_outside_error(const hf_outside_total *total);

/* `totals` is by kind, here and below. Appends the kind of that rank, from 0, in words; false if there is none. */
bool hf_append_outside_kind(const hf_outside_total *totals, size_t rank, hf_buffer *words);

/* A list of the kinds that there are, largest first. */
json_t *hf_outside_kinds_json(const hf_heap *heap, const hf_outside_total *totals);

#endif
