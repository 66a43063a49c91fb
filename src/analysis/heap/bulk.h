/* The type that takes most of an owner's memory, which describes an owner that is not one value. */
#ifndef HF_ANALYSIS_HEAP_BULK_H
#define HF_ANALYSIS_HEAP_BULK_H

#include "analysis/heap/table.h"

/* Sets the `bulk` of those of these rows by owner that have no value, in one pass over the heap if there are any. */
hf_error *hf_find_bulks(const hf_heap *heap, hf_heap_row *rows, size_t count) HF_MUST_USE;

#endif
