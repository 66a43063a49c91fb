/* Sets of small numbers, in which equal sets have one id. A heap has millions of nodes and thousands of roots, but few
 * distinct sets of roots that reach a node, and those differ little. So a set is a binary trie of fixed height, and
 * equal subtries are kept once.
 *
 * Failure sticks: after it every new set is empty, and the caller tests hf_id_sets_error at the end. */
#ifndef HF_ANALYSIS_HEAP_ID_SETS_H
#define HF_ANALYSIS_HEAP_ID_SETS_H

#include "base/map.h"
#include "base/vector.h"

/* Set 0 is empty. Subtries have ids too, each below that of any trie that it is in. Ids have 31 bits. */
typedef uint32_t hf_set_id;

typedef struct {
    hf_set_id left;
    hf_set_id right;
    hf_set_id joined;
} hf_known_union;

typedef struct {
    unsigned height; /* above the leaves */
    size_t limit;
    hf_u64_vector tries; /* by id: the ids of two halves, or a leaf's place and bits */
    hf_map ids;
    hf_known_union *known_unions;
    bool failed;
} hf_id_sets;

/* Members are below `capacity`. Making more than `limit` subtries is an HF_ERROR_LIMIT. */
hf_error *hf_id_sets_init(hf_id_sets *sets, uint32_t capacity, size_t limit) HF_MUST_USE;
void hf_id_sets_deinit(hf_id_sets *sets);
hf_error *hf_id_sets_error(const hf_id_sets *sets) HF_MUST_USE;

hf_set_id hf_id_set_of(hf_id_sets *sets, uint32_t member);
hf_set_id hf_id_set_join_distinct(hf_id_sets *sets, hf_set_id left, hf_set_id right);

static inline hf_set_id hf_id_set_join(hf_id_sets *sets, hf_set_id left, hf_set_id right)
{
    return left == right || left == 0 || right == 0 ? left | right : hf_id_set_join_distinct(sets, left, right);
}

/* The union of a list of sets that are not empty, which it empties. Joining them one by one would keep each step's set
 * as well. */
hf_set_id hf_id_set_join_all(hf_id_sets *sets, hf_u32_vector *list);

bool hf_id_set_has(const hf_id_sets *sets, hf_set_id set, uint32_t member);

/* Gives every set the least key of its members, or UINT32_MAX if it is empty. */
hf_error *hf_id_sets_least(const hf_id_sets *sets, const uint32_t *key_of_member,
                           hf_u32_vector *key_of_set) HF_MUST_USE;

/* Weights on a few of the sets. A zeroed one has none, and its memory serves again after each hf_id_sets_weigh. */
typedef struct {
    hf_u64_vector of_set;
    hf_u32_vector weighted;
} hf_set_weights;

hf_error *hf_set_weights_add(hf_set_weights *weights, hf_set_id set, uint64_t weight) HF_MUST_USE;
void hf_set_weights_deinit(hf_set_weights *weights);

/* Takes each set's weight off, and adds it to the sums of all its members. */
hf_error *hf_id_sets_weigh(const hf_id_sets *sets, hf_set_weights *weights, uint64_t *sum_of_member) HF_MUST_USE;

#endif
