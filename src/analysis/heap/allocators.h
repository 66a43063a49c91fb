/* Who allocated what a group of the dominator tree retains. */
#ifndef HF_ANALYSIS_HEAP_ALLOCATORS_H
#define HF_ANALYSIS_HEAP_ALLOCATORS_H

#include "analysis/heap/heap.h"
#include "analysis/weighted_stacks.h"

typedef struct {
    uint32_t id; /* one of the heap's sites, or of its graph's stacks */
    hf_sample_sum samples;
    hf_amount amount;
} hf_allocator;

typedef hf_vector(hf_allocator) hf_allocator_list;

/* Largest first. Unless sites are exact, amounts are the samples' shares of what the group retains. */
typedef struct {
    hf_sample_sum samples;
    hf_allocator_list sites;
    hf_allocator_list stacks;
} hf_allocators;

/* Fills in a zeroed value, which the caller frees also after a failure. */
hf_error *hf_allocators_compute(hf_heap *heap, hf_group_id group, hf_allocators *allocators) HF_MUST_USE;
void hf_allocators_deinit(hf_allocators *allocators);

/* All the sampled stacks that are retained by the group that the setting `key` gives, for a call tree. `weighted` is
 * zeroed but for `frames`, and the caller frees it also after a failure. */
hf_error *hf_heap_weigh(hf_heap *heap, const hf_settings *settings, const char *key,
                        hf_weighted_stacks *weighted) HF_MUST_USE;

#endif
