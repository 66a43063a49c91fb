#include "analysis/growth/entry_changes.h"

#include "analysis/growth/fingerprint.h"

typedef struct {
    uint64_t identity; /* equal for entries that match */
    uint64_t bytes;
    uint64_t alone_bytes;
    uint32_t position;
    bool is_certain; /* what matches it is the same key */
} weighed_entry;

typedef hf_vector(weighed_entry) entry_list;

typedef struct {
    hf_entry_match match;
    bool has_keys;
    bool is_blind; /* some entry could not be matched */
    hf_part_scale scale;
    hf_container_side *side;
    entry_list *entries;
} weigher;

static hf_error *weigh_entry(void *context, const hf_value_part *part)
{
    weigher *state = context;
    hf_container_side *side = state->side;
    hf_part_weight weight = hf_part_weigh(&state->scale, part);
    weighed_entry entry = {part->position, weight.bytes, weight.alone_bytes, (uint32_t)part->position, true};
    if (state->match == HF_MATCH_BY_INDEX && hf_datum_node(part->value) == 0)
        return NULL;
    if (state->match == HF_MATCH_BY_KEY || state->match == HF_MATCH_BY_VALUE) {
        hf_fingerprint print =
            hf_fingerprint_of(&state->scale.heap->graph, state->has_keys ? part->key.value : part->value.value);
        entry.identity = print.hash;
        entry.is_certain = print.sight == HF_SEEN_WHOLE && state->match == HF_MATCH_BY_KEY;
        state->is_blind |= print.sight == HF_NOT_SEEN;
    }
    side->count++;
    if (weight.bytes > side->largest_bytes) {
        side->has_largest = true;
        side->largest = *part;
        side->largest_bytes = weight.bytes;
    }
    return hf_vector_push(state->entries, entry);
}

static hf_error *weigh_side(weigher *state, hf_heap *heap, hf_container_side *side, entry_list *entries)
{
    if (side->node == 0)
        return NULL;
    state->side = side;
    state->entries = entries;
    hf_error *error = hf_part_scale_init(&state->scale, heap, &side->node, 1);
    side->bytes = state->scale.bytes;
    if (!error)
        error = hf_each_part(heap, side->node, weigh_entry, state);
    hf_part_scale_deinit(&state->scale);
    return error;
}

static hf_entry_match choose_match(const hf_heap *old_heap, const hf_heap *new_heap, hf_node_id node)
{
    hf_reading reading = hf_datum_read(new_heap, hf_datum_of_node(node));
    if (reading.syntax == HF_SYNTAX_ARRAY)
        return HF_MATCH_BY_INDEX;
    if (!old_heap->graph.has_contents || !new_heap->graph.has_contents || hf_heap_is_haskell(new_heap))
        return HF_MATCH_NOTHING;
    bool is_keyed = hf_parts_kind_of(new_heap, node) == HF_BINDINGS || reading.form == HF_FORM_SET;
    return is_keyed ? HF_MATCH_BY_KEY : HF_MATCH_BY_VALUE;
}

/* What a change added, which for the same bytes under more bindings is nothing. */
static uint64_t gain_of(const hf_entry_change *change)
{
    return change->after.bytes - HF_MIN(change->before.bytes, change->after.bytes);
}

static int compare_changes(const void *left_item, const void *right_item)
{
    const hf_entry_change *left = left_item;
    const hf_entry_change *right = right_item;
    int order = HF_COMPARE(gain_of(right), gain_of(left));
    return order != 0 ? order : HF_COMPARE(left->part.position, right->part.position);
}

static void keep_largest(hf_entry_changes *result, size_t limit)
{
    hf_vector_sort(&result->changes, compare_changes);
    result->changes.count = HF_MIN(result->changes.count, limit);
}

static hf_error *add_change(hf_entry_changes *result, size_t limit, hf_entry_change change)
{
    bool counts_each = change.kind == HF_ENTRY_ALIKE || change.kind == HF_ENTRY_UNMATCHED;
    result->counts[change.kind] += counts_each ? change.after.count : 1;
    if (result->changes.count / 4 > limit)
        keep_largest(result, limit);
    return hf_vector_push(&result->changes, change);
}

static int compare_entries(const void *left_item, const void *right_item)
{
    const weighed_entry *left = left_item;
    const weighed_entry *right = right_item;
    if (left->identity != right->identity)
        return HF_COMPARE(left->identity, right->identity);
    int order = HF_COMPARE(right->bytes, left->bytes);
    return order != 0 ? order : HF_COMPARE(left->position, right->position);
}

/* Takes the sorted entries from `*next` on that have this identity. */
static hf_entry_group take_group(const entry_list *entries, size_t *next, uint64_t identity)
{
    hf_entry_group group = {0};
    for (; *next < entries->count && entries->items[*next].identity == identity; ++*next)
        group.bytes += group.count++ == 0 ? entries->items[*next].bytes : entries->items[*next].alone_bytes;
    return group;
}

/* Keys that are seen in part are counted one by one, since they may all differ. */
static uint64_t key_count(const weighed_entry *first, hf_entry_group group)
{
    return first->is_certain ? 1 : group.count;
}

static hf_error *match_entries(entry_list *before, entry_list *after, size_t limit, hf_entry_changes *result)
{
    hf_vector_sort(before, compare_entries);
    hf_vector_sort(after, compare_entries);
    bool is_by_value = result->match == HF_MATCH_BY_VALUE;
    size_t next_before = 0;
    size_t next_after = 0;
    while (next_before < before->count || next_after < after->count) {
        bool is_gone =
            next_after >= after->count ||
            (next_before < before->count && before->items[next_before].identity < after->items[next_after].identity);
        const weighed_entry *first = is_gone ? &before->items[next_before] : &after->items[next_after];
        hf_entry_change change = {.before = take_group(before, &next_before, first->identity),
                                  .after = take_group(after, &next_after, first->identity),
                                  .part.position = first->position};
        if (is_gone) {
            result->gone += is_by_value ? 0 : key_count(first, change.before);
        } else if (change.before.count == 0 && is_by_value && before->count > 0) {
            change.kind = HF_ENTRY_UNMATCHED;
            HF_TRY(add_change(result, limit, change));
        } else if (change.before.count == 0) {
            change.kind = HF_ENTRY_NEW;
            result->counts[HF_ENTRY_NEW] += key_count(first, change.after) - 1;
            HF_TRY(add_change(result, limit, change));
        } else if (change.after.bytes > change.before.bytes || change.after.count > change.before.count) {
            change.kind = first->is_certain ? HF_ENTRY_GREW : HF_ENTRY_ALIKE;
            HF_TRY(add_change(result, limit, change));
        }
    }
    return NULL;
}

static hf_error *compare_sizes(const entry_list *after, size_t limit, hf_entry_changes *result)
{
    bool was_empty = result->before.count == 0;
    for (size_t index = 0; result->has_before && index < after->count; index++) {
        const weighed_entry *entry = &after->items[index];
        hf_entry_change change = {was_empty ? HF_ENTRY_NEW : HF_ENTRY_LARGER, .after = {1, entry->bytes},
                                  .part.position = entry->position};
        if (was_empty || entry->bytes > result->before.largest_bytes)
            HF_TRY(add_change(result, limit, change));
    }
    return NULL;
}

typedef struct {
    hf_entry_changes *result;
    hf_map change_at; /* by position */
} part_finder;

static hf_error *find_part(void *context, const hf_value_part *part)
{
    part_finder *finder = context;
    const uint64_t *index = hf_map_find(&finder->change_at, part->position);
    if (index)
        finder->result->changes.items[*index].part = *part;
    return NULL;
}

/* The changes have only the positions of their parts so far. */
static hf_error *find_parts(const hf_heap *heap, hf_entry_changes *result)
{
    part_finder finder = {result};
    hf_error *error = NULL;
    for (size_t index = 0; !error && index < result->changes.count; index++)
        error = hf_map_put(&finder.change_at, result->changes.items[index].part.position, index);
    if (!error && result->changes.count > 0)
        error = hf_each_part(heap, result->after.node, find_part, &finder);
    hf_map_deinit(&finder.change_at);
    return error;
}

hf_error *hf_entry_changes_compute(hf_heap *old_heap, hf_heap *new_heap, size_t limit, hf_entry_changes *result)
{
    weigher state = {result->has_before ? choose_match(old_heap, new_heap, result->after.node) : HF_MATCH_NOTHING,
                     hf_parts_kind_of(new_heap, result->after.node) == HF_BINDINGS};
    entry_list before = {0};
    entry_list after = {0};
    hf_error *error = weigh_side(&state, old_heap, &result->before, &before);
    if (!error)
        error = weigh_side(&state, new_heap, &result->after, &after);
    result->match = state.is_blind ? HF_MATCH_NOTHING : state.match;
    if (!error)
        error = result->match == HF_MATCH_NOTHING ? compare_sizes(&after, limit, result)
                                                  : match_entries(&before, &after, limit, result);
    hf_vector_deinit(&before);
    hf_vector_deinit(&after);
    keep_largest(result, limit);
    return error ? error : find_parts(new_heap, result);
}

void hf_entry_changes_deinit(hf_entry_changes *result)
{
    hf_vector_deinit(&result->changes);
}
