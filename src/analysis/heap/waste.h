/* A snapshot's waste, by kind and by holder. A zeroed table is empty. */
#ifndef HF_ANALYSIS_HEAP_WASTE_H
#define HF_ANALYSIS_HEAP_WASTE_H

#include "analysis/heap/heap.h"

typedef struct {
    hf_waste_kind kind;
    hf_holder_id holder;
    uint64_t count;
    uint64_t bytes;
} hf_waste_row;

typedef struct {
    hf_vector(hf_waste_row) rows; /* the largest first */
    hf_waste_row rest;            /* what the limit left out */
    size_t rest_rows;
    hf_waste_row total;
    uint64_t bytes_by_kind[HF_WASTE_KIND_COUNT];
} hf_waste_table;

/* For a heap that was opened with HF_GRAPH_WASTE. Reads `limit`. The caller frees `rows` also after a failure. */
hf_error *hf_waste_table_compute(hf_heap *heap, const hf_settings *settings, hf_waste_table *table) HF_MUST_USE;

#endif
