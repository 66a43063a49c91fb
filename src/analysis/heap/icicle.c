/* A search for the least size at which the groups fit. Siblings are largest first, so a trial passes over all that
 * follow a small one. */
#include "analysis/heap/icicle.h"

/* Stops as soon as there are more than `limit`. */
static hf_error *collect(const hf_group *groups, hf_group_id top, uint64_t least, size_t limit, hf_u32_vector *chosen)
{
    chosen->count = 0;
    HF_TRY(hf_vector_push(chosen, top));
    for (hf_group_id id = top + 1; id < groups[top].end && chosen->count <= limit;) {
        if (hf_amount_weight(groups[id].retained) < least)
            id = groups[groups[id].parent].end;
        else
            HF_TRY(hf_vector_push(chosen, id++));
    }
    return NULL;
}

hf_error *hf_icicle_choose(const hf_folded_tree *tree, hf_group_id top, size_t limit, hf_u32_vector *chosen)
{
    const hf_group *groups = tree->groups.items;
    limit = HF_MAX(limit, 1);
    uint64_t low = 0;
    uint64_t high = HF_MIN(hf_amount_weight(groups[top].retained), UINT64_MAX - 1) + 1;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        HF_TRY(collect(groups, top, middle, limit, chosen));
        if (chosen->count > limit)
            low = middle + 1;
        else
            high = middle;
    }
    return collect(groups, top, low, limit, chosen);
}
