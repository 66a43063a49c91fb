/* A snapshot's table as aligned columns. */
#ifndef HF_RENDER_HEAP_ROWS_TEXT_H
#define HF_RENDER_HEAP_ROWS_TEXT_H

#include "analysis/heap/table.h"
#include "render/text.h"

typedef struct {
    size_t limit;
    bool outside; /* the rows' outside buffers rather than their blocks; the table must be sorted by them */
    bool with_blocks;
    bool with_tiny_rows; /* otherwise those under a thousandth are among the rest */
} hf_rows_layout;

/* The first rows, one for the rest, and the total. */
hf_error *hf_heap_rows_text(const hf_heap_table *table, hf_rows_layout layout, hf_text *text) HF_MUST_USE;

#endif
