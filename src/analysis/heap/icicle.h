/* The part of a folded tree that fits in a picture. */
#ifndef HF_ANALYSIS_HEAP_ICICLE_H
#define HF_ANALYSIS_HEAP_ICICLE_H

#include "analysis/heap/folded_tree.h"

/* Puts `top` and its largest descendants in the empty `chosen`, in the tree's order: at most `limit` groups, but
 * always `top`. The cost depends on `limit` alone. */
hf_error *hf_icicle_choose(const hf_folded_tree *tree, hf_group_id top, size_t limit,
                           hf_u32_vector *chosen) HF_MUST_USE;

#endif
