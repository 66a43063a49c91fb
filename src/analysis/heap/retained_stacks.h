/* A snapshot's folded dominator tree as stacks: a holder, then the types on the way down. A stack's own sums are those
 * of its group's members, so its inclusive sums are what the group retains. */
#ifndef HF_ANALYSIS_HEAP_RETAINED_STACKS_H
#define HF_ANALYSIS_HEAP_RETAINED_STACKS_H

#include "analysis/heap/heap.h"
#include "analysis/stacks/stack_table.h"

/* Its columns. */
enum {
    HF_RETAINED_BLOCKS,
    HF_RETAINED_BYTES,
    HF_RETAINED_OUTSIDE_BYTES,
};

/* Gives a growing table. `frames` chooses blocks by their allocation stacks, as in a heap table; the heap then needs
 * its samples. */
hf_error *hf_retained_stacks_compute(hf_heap *heap, hf_frame_filter *frames, hf_stack_table *table) HF_MUST_USE;

#endif
