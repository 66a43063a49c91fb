/* Gives each node to the most specific of the claimants that reach it.
 *
 * Claimants take turns, and each takes all that it reaches and nobody has yet. They go by tier, then by how much they
 * reach, least first, and then by id. So a table owns its data, and an undo log or a closure over it owns what is left.
 *
 * Two tables of the same data reach nearly as much, and which reaches less changes by chance. So if a claimant would
 * take a hundredth of the heap, a rival goes before it: the one with the least id below its own that is of its tier,
 * reaches at most a twentieth more, and reaches some of what it would take. Never a rival is one that reaches a start
 * of a claimant that it would overtake, for it is the less specific. */
#ifndef HF_ANALYSIS_HEAP_CONTEST_H
#define HF_ANALYSIS_HEAP_CONTEST_H

#include "analysis/heap/amount.h"
#include "analysis/heap/id_sets.h"

typedef enum {
    HF_TIER_FIRST,
    HF_TIER_BORROWING_CALL,
    HF_TIER_LIBRARY_CALL,
    HF_TIER_RUNTIME,
    HF_TIER_DEMOTED,
} hf_tier;

typedef struct {
    uint32_t id; /* a member of the sets */
    hf_tier tier;
    bool may_borrow;     /* it leaves the first tier if one there that may not reaches any of its starts */
    uint32_t fixed_turn; /* if not 0, it goes by this within its tier, before those without one */
    size_t first_start;
    size_t start_count;
    hf_amount reachable; /* a result, without a count of blocks */
} hf_claimant;

/* A zeroed one has no claimants. */
typedef struct {
    hf_vector(hf_claimant) claimants; /* afterwards in the order of their turns */
    hf_u32_vector starts;
    hf_u32_vector barriers; /* nodes that lead nowhere, and are reached only by those that start at them */

    /* The results. */
    hf_set_id *set_of_node; /* who reaches it */
    hf_vector(hf_amount) amount_of_set;
    hf_u32_vector turn_of_set; /* of its winner; valid for the sets of nodes */
} hf_contest;

/* Starts belong to the claimant that was added last. */
hf_error *hf_contest_add(hf_contest *contest, hf_claimant claimant) HF_MUST_USE;
hf_error *hf_contest_add_start(hf_contest *contest, hf_node_id node) HF_MUST_USE;

/* `heap_weight` is that of the whole graph. */
hf_error *hf_contest_run(hf_contest *contest, const hf_heap_graph *graph, uint64_t heap_weight,
                         hf_id_sets *sets) HF_MUST_USE;
void hf_contest_deinit(hf_contest *contest);

/* 0 for the empty set. */
static inline uint32_t hf_contest_winner(const hf_contest *contest, hf_set_id set)
{
    return set != 0 ? contest->claimants.items[contest->turn_of_set.items[set]].id : 0;
}

#endif
