/* Stacks with a number of samples each: what tables, call trees and exporters are made from, whether the samples are
 * allocations, CPU time or the blocks of a snapshot. */
#ifndef HF_ANALYSIS_STACKS_WEIGHTED_STACKS_H
#define HF_ANALYSIS_STACKS_WEIGHTED_STACKS_H

#include "analysis/select/frame_filter.h"
#include "analysis/stacks/stacks.h"
#include "model/profile.h"

/* What a sample stands for. */
typedef struct {
    bool cpu;
    double per_sample; /* bytes, or nanoseconds of CPU time; 0 where unknown */
    double variance;   /* of a count, per sample counted; 0 if counts are exact */
} hf_scale;

hf_scale hf_scale_of(const hf_profile *profile, bool cpu);

/* Half the width of the 95% confidence interval of a count, in samples. */
double hf_scale_error(hf_scale scale, uint64_t samples);

typedef struct {
    const hf_code *code;
    hf_frame_filter *frames; /* borrowed, for the frames that it hides; may be NULL */
    hf_scale scale;
    hf_stacks stacks;
    bool owns_stacks;
    uint64_t *before; /* for each stack and one more, the samples of all stacks with a smaller number */
} hf_weighted_stacks;

/* Accepts a zeroed one. */
void hf_weighted_stacks_deinit(hf_weighted_stacks *weighted);

/* The samples of exactly this stack. */
static inline uint64_t hf_weighted_self(const hf_weighted_stacks *weighted, hf_stack_id id)
{
    return weighted->before[id + 1] - weighted->before[id];
}

/* The samples of this stack and those that extend it. Stack 0 gives the total. */
static inline uint64_t hf_weighted_total(const hf_weighted_stacks *weighted, hf_stack_id id)
{
    return weighted->before[weighted->stacks.nodes[id].end] - weighted->before[id];
}

/* Gathers weighted stacks from anywhere. A zeroed counter is empty. */
typedef struct {
    hf_stack_builder builder;
    hf_u64_vector samples; /* by the builder's number */
} hf_stack_counter;

void hf_stack_counter_deinit(hf_stack_counter *counter);

/* `stack->shared` must refer to the stack that was added last, or be 0. */
hf_error *hf_stack_counter_add(hf_stack_counter *counter, const hf_stack *stack, uint64_t samples) HF_MUST_USE;

/* The same for a stack that is already in the counter's builder. */
hf_error *hf_stack_counter_add_id(hf_stack_counter *counter, hf_stack_id id, uint64_t samples) HF_MUST_USE;

/* Empties the counter into `weighted`, whose `code`, `frames` and `scale` are set and whose other fields are zero.
 * Stacks that `frames` does not keep are left without samples. */
hf_error *hf_stack_counter_finish(hf_stack_counter *counter, hf_weighted_stacks *weighted) HF_MUST_USE;

/* For a `weighted` that has its stacks: makes `before` with all samples zero. The caller adds the samples of stack N to
 * `before[N + 1]`, and then sums them up, which also drops the stacks that `frames` does not keep. */
hf_error *hf_weighted_stacks_begin(hf_weighted_stacks *weighted) HF_MUST_USE;
hf_error *hf_weighted_stacks_sum(hf_weighted_stacks *weighted) HF_MUST_USE;

/* For each stack, the union of its frames' matches. The caller frees the array. */
hf_error *hf_stacks_match(const hf_stacks *stacks, const hf_code *code, hf_frame_filter *frames,
                          hf_matches **matches_out) HF_MUST_USE;

#endif
