#include "analysis/heap/id_sets.h"

enum {
    LEAF_BITS = 32,
    KNOWN_UNIONS = 1 << 14,
    FEW_SETS = 32,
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

static int compare_ids(const void *left, const void *right)
{
    return HF_COMPARE(*(const hf_set_id *)left, *(const hf_set_id *)right);
}

/* Returns how many are left. */
static size_t drop_repeats(hf_set_id *ids, size_t count)
{
    bool is_sorted = count > FEW_SETS;
    if (is_sorted)
        hf_sort(ids, count, sizeof *ids, compare_ids);
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        size_t same = is_sorted && kept > 0 ? kept - 1 : 0;
        while (same < kept && ids[same] != ids[index])
            same++;
        if (same == kept)
            ids[kept++] = ids[index];
    }
    return kept;
}

static hf_set_id join_from(hf_id_sets *sets, hf_u32_vector *list, size_t first);

static hf_set_id join_halves(hf_id_sets *sets, hf_u32_vector *list, size_t first, uint32_t (*half_of)(uint64_t trie))
{
    size_t end = list->count;
    for (size_t index = first; index < end; index++) {
        hf_set_id half = half_of(sets->tries.items[list->items[index]]);
        sets->failed |= half != 0 && hf_vector_push(list, half);
    }
    hf_set_id joined = join_from(sets, list, end);
    list->count = end;
    return joined;
}

/* The list is also the stack of the recursion. */
static hf_set_id join_from(hf_id_sets *sets, hf_u32_vector *list, size_t first)
{
    if (list->count == first || sets->failed)
        return 0;
    list->count = first + drop_repeats(list->items + first, list->count - first);
    if (list->count - first <= 2)
        return hf_id_set_join(sets, list->items[first], list->items[list->count - 1]);
    uint64_t trie = 0;
    if (is_leaf(sets->tries.items[list->items[first]])) {
        for (size_t index = first; index < list->count; index++)
            trie |= sets->tries.items[list->items[index]];
    } else {
        hf_set_id half = join_halves(sets, list, first, first_half);
        trie = hf_pair(half, join_halves(sets, list, first, second_half));
    }
    return intern(sets, trie);
}

hf_set_id hf_id_set_join_all(hf_id_sets *sets, hf_u32_vector *list)
{
    hf_set_id joined = join_from(sets, list, 0);
    list->count = 0;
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

void hf_set_weights_deinit(hf_set_weights *weights)
{
    hf_vector_deinit(&weights->of_set);
    hf_vector_deinit(&weights->weighted);
}

/* A failure takes all the weights off. */
hf_error *hf_set_weights_add(hf_set_weights *weights, hf_set_id set, uint64_t weight)
{
    if (set == 0 || weight == 0)
        return NULL;
    if (hf_vector_extend(&weights->of_set, (size_t)set + 1) ||
        (weights->of_set.items[set] == 0 && hf_vector_push(&weights->weighted, set))) {
        hf_set_weights_deinit(weights);
        return &hf_out_of_memory;
    }
    weights->of_set.items[set] += weight;
    return NULL;
}

/* The list is a queue, and the tries have one height, so a subtrie has all its weight when its turn comes. */
hf_error *hf_id_sets_weigh(const hf_id_sets *sets, hf_set_weights *weights, uint64_t *sum_of_member)
{
    for (size_t index = 0; index < weights->weighted.count; index++) {
        hf_set_id set = weights->weighted.items[index];
        uint64_t trie = sets->tries.items[set];
        uint64_t weight = weights->of_set.items[set];
        weights->of_set.items[set] = 0;
        if (!is_leaf(trie)) {
            HF_TRY(hf_set_weights_add(weights, first_half(trie), weight));
            HF_TRY(hf_set_weights_add(weights, second_half(trie), weight));
            continue;
        }
        uint32_t member = first_member(trie);
        for (uint32_t bits = second_half(trie); bits != 0; bits >>= 1, member++)
            sum_of_member[member] += bits & 1 ? weight : 0;
    }
    weights->weighted.count = 0;
    return NULL;
}
