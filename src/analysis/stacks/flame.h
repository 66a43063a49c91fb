/* What a flame graph draws: the heaviest part of a call tree under one node, with the chain of nodes above it, for one
 * set of samples or for two that are compared. Every count is exact on both sides. */
#ifndef HF_ANALYSIS_STACKS_FLAME_H
#define HF_ANALYSIS_STACKS_FLAME_H

#include "analysis/stacks/call_tree.h"

enum {
    HF_FLAME_MAX_SIDES = 2
};

typedef struct {
    uint64_t samples;
    uint64_t self_samples;
    bool known;
} hf_flame_count;

typedef struct {
    const char *name;
    hf_place place;
    uint32_t parent; /* the root is its own */
    hf_flame_count sides[HF_FLAME_MAX_SIDES];
} hf_flame_node;

typedef struct {
    size_t side_count;
    hf_vector(hf_flame_node) nodes; /* in preorder, the heavier sibling first */
    size_t zoomed;                  /* the node at the end of the query's path */
    hf_call_tree trees[HF_FLAME_MAX_SIDES];
    bool searched;
    uint64_t matched[HF_FLAME_MAX_SIDES]; /* the samples of the stacks that have a matching name */
} hf_flame;

/* Fills in a zeroed flame, which the caller frees also after a failure. It borrows the query's texts and the profiles,
 * but not `sides`. `search` is a pattern, or NULL. */
hf_error *hf_flame_compute(const hf_weighted_stacks *sides, size_t side_count, const hf_tree_query *query,
                           const char *search, hf_flame *flame) HF_MUST_USE;
void hf_flame_deinit(hf_flame *flame);

/* Two sides are compared in bytes or nanoseconds, as their rates may differ, if both say what a sample stands for. */
static inline bool hf_flame_compares_amounts(const hf_flame *flame)
{
    return flame->side_count > 1 && flame->trees[0].scale.per_sample > 0 && flame->trees[1].scale.per_sample > 0;
}

/* What one of a side's samples counts for. */
static inline double hf_flame_unit(const hf_flame *flame, size_t side)
{
    return hf_flame_compares_amounts(flame) ? flame->trees[side].scale.per_sample : 1;
}

#endif
