#include "analysis/heap/id_sets.h"

enum {
    LEAF_BITS = 32,
    KNOWN_UNIONS = 1 << 14,
};

#define LEAF_MARK (UINT32_C(1) << 31)

static uint32_t first_half(uint64_t trie)
{
    return (uint32_t)(trie >> 32);
}

static uint32_t second_half(uint64_t trie)
{
    return (uint32_t)trie;
}

static bool is_leaf(uint64_t trie)
{
    return first_half(trie) & LEAF_MARK;
}

static uint32_t first_member(uint64_t leaf)
{
    return (first_half(leaf) & ~LEAF_MARK) * LEAF_BITS;
}

hf_error *hf_id_sets_init(hf_id_sets *sets, uint32_t capacity, size_t limit)
{
    *sets = (hf_id_sets){.limit = HF_MIN(limit, (size_t)LEAF_MARK)};
    while ((uint64_t)LEAF_BITS << sets->height < capacity)
        sets->height++;
    sets->known_unions = hf_array_new(hf_known_union, KNOWN_UNIONS);
    return sets->known_unions ? hf_vector_push(&sets->tries, 0) : &hf_out_of_memory;
}

void hf_id_sets_deinit(hf_id_sets *sets)
{
    hf_vector_deinit(&sets->tries);
    hf_map_deinit(&sets->ids);
    hf_free(sets->known_unions);
    *sets = (hf_id_sets){0};
}

hf_error *hf_id_sets_error(const hf_id_sets *sets)
{
    if (sets->failed && sets->tries.count >= sets->limit)
        return hf_error_create(HF_ERROR_LIMIT, "the snapshot's roots share its blocks in too many ways to tell their "
                                               "owners; use `holdfast heap --by root`");
    return sets->failed ? &hf_out_of_memory : NULL;
}

static hf_set_id intern(hf_id_sets *sets, uint64_t trie)
{
    uint64_t *id = sets->failed ? NULL : hf_map_slot(&sets->ids, trie);
    if (id && *id == 0 && sets->tries.count < sets->limit && !hf_vector_push(&sets->tries, trie))
        *id = sets->tries.count - 1;
    sets->failed |= !id || *id == 0;
    return id ? (hf_set_id)*id : 0;
}

hf_set_id hf_id_set_of(hf_id_sets *sets, uint32_t member)
{
    uint32_t place = member / LEAF_BITS;
    hf_set_id set = intern(sets, hf_pair(LEAF_MARK | place, UINT32_C(1) << member % LEAF_BITS));
    for (unsigned level = 0; level < sets->height; level++)
        set = intern(sets, place >> level & 1 ? hf_pair(0, set) : hf_pair(set, 0));
    return set;
}

/* Recurses only as deep as the tries are high. */
hf_set_id hf_id_set_join_distinct(hf_id_sets *sets, hf_set_id left, hf_set_id right)
{
    hf_known_union *known = &sets->known_unions[hf_hash_u64(hf_pair(left, right)) % KNOWN_UNIONS];
    if (known->left == left && known->right == right)
        return known->joined;
    if (sets->failed)
        return 0;

    uint64_t left_trie = sets->tries.items[left];
    uint64_t right_trie = sets->tries.items[right];
    uint64_t trie = left_trie | right_trie;
    if (!is_leaf(left_trie)) {
        hf_set_id first = hf_id_set_join(sets, first_half(left_trie), first_half(right_trie));
        trie = hf_pair(first, hf_id_set_join(sets, second_half(left_trie), second_half(right_trie)));
    }
    hf_set_id joined = trie == left_trie ? left : right;
    if (trie != left_trie && trie != right_trie)
        joined = intern(sets, trie);
    *known = (hf_known_union){left, right, joined};
    return joined;
}

bool hf_id_set_has(const hf_id_sets *sets, hf_set_id set, uint32_t member)
{
    for (unsigned level = sets->height; level-- > 0;) {
        uint64_t trie = sets->tries.items[set];
        set = member / LEAF_BITS >> level & 1 ? second_half(trie) : first_half(trie);
    }
    return sets->tries.items[set] >> member % LEAF_BITS & 1;
}

static uint32_t least_in_leaf(uint64_t leaf, const uint32_t *key_of_member)
{
    uint32_t least = UINT32_MAX;
    uint32_t member = first_member(leaf);
    for (uint32_t bits = second_half(leaf); bits != 0; bits >>= 1, member++) {
        if (bits & 1)
            least = HF_MIN(least, key_of_member[member]);
    }
    return least;
}

hf_error *hf_id_sets_least(const hf_id_sets *sets, const uint32_t *key_of_member, hf_u32_vector *key_of_set)
{
    HF_TRY(hf_vector_extend(key_of_set, sets->tries.count));
    uint32_t *keys = key_of_set->items;
    keys[0] = UINT32_MAX;
    for (size_t set = 1; set < sets->tries.count; set++) {
        uint64_t trie = sets->tries.items[set];
        keys[set] = is_leaf(trie) ? least_in_leaf(trie, key_of_member)
                                  : HF_MIN(keys[first_half(trie)], keys[second_half(trie)]);
    }
    return NULL;
}

static hf_error *add_weight(hf_map *weights, hf_set_id set, uint64_t weight)
{
    if (set == 0)
        return NULL;
    uint64_t *sum = hf_map_slot(weights, set);
    if (!sum)
        return &hf_out_of_memory;
    *sum += weight;
    return NULL;
}

static hf_error *weigh_halves(const hf_id_sets *sets, const hf_map *weights, hf_map *of_halves)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(weights, &position));) {
        uint64_t trie = sets->tries.items[entry->key];
        HF_TRY(add_weight(of_halves, first_half(trie), entry->value));
        HF_TRY(add_weight(of_halves, second_half(trie), entry->value));
    }
    return NULL;
}

hf_error *hf_id_sets_weigh(const hf_id_sets *sets, hf_map *weight_of_set, uint64_t *sum_of_member)
{
    hf_error *error = NULL;
    for (unsigned level = 0; !error && level < sets->height; level++) {
        hf_map of_halves = {0};
        error = weigh_halves(sets, weight_of_set, &of_halves);
        hf_map_deinit(weight_of_set);
        *weight_of_set = of_halves;
    }
    size_t position = 0;
    for (const hf_map_entry *entry; !error && (entry = hf_map_next(weight_of_set, &position));) {
        uint64_t leaf = sets->tries.items[entry->key];
        uint32_t member = first_member(leaf);
        for (uint32_t bits = second_half(leaf); bits != 0; bits >>= 1, member++)
            sum_of_member[member] += bits & 1 ? entry->value : 0;
    }
    hf_map_deinit(weight_of_set);
    return error;
}
