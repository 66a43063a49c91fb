/* Recognises the standard containers by the invariants of their records, so it needs no types.
 *
 * That takes the numbers in their fields, which only the walk sees: a snapshot keeps just the form. */
#include "ocaml/walker.h"

enum {
    EMPTY = 1, /* the first constant constructor */
    TALLEST_TREE = 128,
    FREE_VAIN_STEPS = 1 << 20,
    PENDING_TAG = 2,
};

static bool is_number(uintptr_t value)
{
    return value & 1;
}

static bool is_bucket_count(uintptr_t count)
{
    return count >= HF_FEWEST_BUCKETS && (count & (count - 1)) == 0;
}

/* The fields are the number of bindings, the buckets, the seed, and the first number of buckets, negated while the
 * table is being traversed. */
static bool is_table(hf_ocaml_walker *walker, const uintptr_t *fields, hf_ocaml_container *table)
{
    if (!is_number(fields[0] & fields[2] & fields[3]) || (intptr_t)fields[0] < 0)
        return false;
    uintptr_t initial = (intptr_t)fields[3] < 0 ? (2 - fields[3]) >> 1 : fields[3] >> 1;
    uintptr_t count = is_bucket_count(initial) ? hf_ocaml_words_with_tag(walker, fields[1], 0) : 0;
    const uintptr_t *buckets =
        is_bucket_count(count) ? hf_space_bytes(walker->space, fields[1], count * HF_WORD_BYTES) : NULL;
    if (!buckets)
        return false;

    *table = (hf_ocaml_container){.contents = fields[1], .capacity = count, .bindings = fields[0] >> 1};
    uintptr_t last_used = 0;
    for (uintptr_t bucket = 0; bucket < count; bucket++) {
        table->used += buckets[bucket] != EMPTY;
        last_used = buckets[bucket] != EMPTY ? buckets[bucket] : last_used;
    }
    if (table->used == 0)
        return table->bindings == 0;
    return table->used <= table->bindings && hf_ocaml_words_with_tag(walker, last_used, 0) == 3;
}

/* The fields are the bytes, the position, the length and the first bytes. OCaml 5 keeps the bytes and their length in
 * a record of their own. */
static bool is_buffer(hf_ocaml_walker *walker, const uintptr_t *fields, uintptr_t words, hf_ocaml_container *buffer)
{
    if (!is_number(fields[1]) || is_number(fields[0] | fields[words - 1]) || (words == 3 && !walker->has_domains) ||
        !hf_ocaml_words_with_tag(walker, fields[words - 1], HF_TAG_STRING) ||
        (words == 3 && hf_ocaml_words_with_tag(walker, fields[0], 0) != 2))
        return false;

    uintptr_t contents = words == 3 ? hf_space_field(walker->space, fields[0], 0) : fields[0];
    uintptr_t length = words == 3 ? hf_space_field(walker->space, fields[0], 1) : fields[2];
    uintptr_t size = hf_ocaml_words_with_tag(walker, contents, HF_TAG_STRING) * HF_WORD_BYTES;
    *buffer = (hf_ocaml_container){.contents = contents, .capacity = length >> 1, .used = fields[1] >> 1};
    return size != 0 && is_number(length) && fields[1] <= length &&
           buffer->capacity == size - 1 - hf_space_u8(walker->space, contents + size - 1);
}

/* -1 unless the value is empty or has a node's size, with a number in its last field. */
static intptr_t height_of(hf_ocaml_walker *walker, uintptr_t value, uintptr_t words)
{
    if (value == EMPTY)
        return 0;
    if (hf_ocaml_words_with_tag(walker, value, 0) != words)
        return -1;
    uintptr_t height = hf_space_field(walker->space, value, words - 1);
    return is_number(height) && height >> 1 >= 1 && height >> 1 <= TALLEST_TREE ? (intptr_t)(height >> 1) : -1;
}

/* A node of a Map or a Set has its left side first, and its right side and its height last. The heights of its sides
 * differ by at most 2. */
static bool is_balanced(hf_ocaml_walker *walker, const uintptr_t *fields, uintptr_t words)
{
    if (!is_number(fields[words - 1]) || fields[words - 1] >> 1 > TALLEST_TREE)
        return false;
    intptr_t left = height_of(walker, fields[0], words);
    intptr_t right = left < 0 ? -1 : height_of(walker, fields[words - 2], words);
    return right >= 0 && left - right <= 2 && right - left <= 2 &&
           (intptr_t)(fields[words - 1] >> 1) == HF_MAX(left, right) + 1;
}

/* The fields are the length, the first cell and the last. Many records could share one long list that is no Queue's,
 * so the steps that prove that are limited to a share of the walk. */
static bool is_queue(hf_ocaml_walker *walker, const uintptr_t *fields)
{
    if (!is_number(fields[0]) || is_number(fields[1] | fields[2]) ||
        hf_ocaml_words_with_tag(walker, fields[2], 0) != 2 || hf_space_field(walker->space, fields[2], 1) != EMPTY ||
        walker->vain_steps > (uint64_t)walker->node + FREE_VAIN_STEPS)
        return false;

    uintptr_t cell = fields[1];
    uintptr_t landmark = 0;
    uintptr_t count = 1;
    for (; count < fields[0] >> 1 && cell != landmark && hf_ocaml_words_with_tag(walker, cell, 0) == 2; count++) {
        landmark = (count & (count - 1)) == 0 ? cell : landmark;
        cell = hf_space_field(walker->space, cell, 1);
    }
    bool is_whole = cell == fields[2] && count == fields[0] >> 1;
    walker->vain_steps += is_whole ? 0 : count;
    return is_whole;
}

/* Whether the value is a constant constructor below `constants`, or one whose size is that of its tag in `sizes`. */
static bool is_variant(hf_ocaml_walker *walker, uintptr_t value, uintptr_t constants, const uint8_t sizes[3])
{
    if (is_number(value))
        return value >> 1 < constants;
    for (unsigned tag = 0; tag < 3 && sizes[tag] != 0; tag++) {
        if (hf_ocaml_words_with_tag(walker, value, tag) == sizes[tag])
            return true;
    }
    return false;
}

/* A pending promise of Lwt's has a record of its callbacks, those for its cancellation, how to cancel it, and a count.
 * A resolved one looks like any reference to an option. */
static bool is_pending_promise(hf_ocaml_walker *walker, uintptr_t state)
{
    static const uint8_t callback_list[] = {2, 1, 1};
    static const uint8_t cancel_list[] = {2, 2, 1};
    static const uint8_t how_to_cancel[] = {1, 1, 0};
    if (hf_ocaml_words_with_tag(walker, state, PENDING_TAG) != 1)
        return false;
    uintptr_t record = hf_space_field(walker->space, state, 0);
    if (hf_ocaml_words_with_tag(walker, record, 0) != 4)
        return false;
    const uintptr_t *fields = hf_space_bytes(walker->space, record, 4 * (size_t)HF_WORD_BYTES);
    return fields && is_number(fields[3]) && is_variant(walker, fields[0], 1, callback_list) &&
           is_variant(walker, fields[1], 1, cancel_list) && is_variant(walker, fields[2], 2, how_to_cancel);
}

hf_form hf_ocaml_form_of(hf_ocaml_walker *walker, uintptr_t block, uintptr_t words, hf_ocaml_container *container)
{
    const uintptr_t *fields = hf_space_bytes(walker->space, block, words * HF_WORD_BYTES);
    if (!fields)
        return HF_FORM_PLAIN;
    if (words == 1 && is_pending_promise(walker, fields[0]))
        return HF_FORM_PROMISE;
    if (words == 3 && hf_map_find(&walker->shadowed_bindings, block))
        return HF_FORM_SHADOWED_BINDING;
    if (words == 3 && is_queue(walker, fields))
        return HF_FORM_QUEUE;
    if (words == 4 && is_table(walker, fields, container))
        return HF_FORM_HASHTBL;
    if ((words == 3 || words == 4) && is_buffer(walker, fields, words, container))
        return HF_FORM_BUFFER;
    if (words >= 4 && is_balanced(walker, fields, words))
        return words == 4 ? HF_FORM_SET : HF_FORM_MAP;
    return HF_FORM_PLAIN;
}
