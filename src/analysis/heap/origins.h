/* Who allocated what is at and under a group. */
#ifndef HF_ANALYSIS_HEAP_ORIGINS_H
#define HF_ANALYSIS_HEAP_ORIGINS_H

#include "analysis/heap/heap.h"
#include "analysis/stacks/stack_table.h"

typedef struct {
    uint32_t id; /* one of the heap's sites, or of its graph's stacks */
    hf_sample_sum samples;
    hf_amount amount;
} hf_origin;

typedef hf_vector(hf_origin) hf_origin_list;

/* Largest first. Unless sites are exact, amounts are the samples' shares of what the group retains. */
typedef struct {
    hf_sample_sum samples;
    hf_origin_list sites;
    hf_origin_list stacks;
} hf_origins;

hf_error *hf_origins_compute(hf_heap *heap, hf_heap_group group, hf_origins *origins) HF_MUST_USE;
void hf_origins_deinit(hf_origins *origins);

/* A sealed table of all the sampled stacks that a group retains. */
hf_error *hf_heap_weigh(hf_heap *heap, hf_heap_group group, hf_stack_table *table) HF_MUST_USE;

#endif
