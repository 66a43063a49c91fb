/* Where the blocks of a context were made, as far as the sampled blocks that are reached like them agree on it. */
#ifndef HF_ANALYSIS_HEAP_MAKERS_H
#define HF_ANALYSIS_HEAP_MAKERS_H

#include "analysis/heap/contexts.h"
#include "analysis/heap/heap.h"

typedef struct {
    hf_string_id place; /* a function, a module, or "A or B" of two modules; 0 if the samples do not agree */
    bool is_by_library; /* the standard library's own code made them, for that place */
    bool is_by_program; /* the place's own code made them, and not by unmarshalling */
} hf_maker;

/* Fills in a zeroed maker for each context that is of records, tuples or constructors. */
hf_error *hf_makers_find(hf_heap *heap, const hf_contexts *contexts, hf_maker *makers) HF_MUST_USE;

#endif
