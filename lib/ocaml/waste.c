/* Finds waste during the walk, while contents can be seen: a snapshot keeps only the findings.
 *
 * A Buffer or a Hashtbl is known by the invariants of its record, so this needs no types. */
#include "ocaml/walker.h"

enum {
    /* A long string is hashed by this many evenly spread pieces. Equal hashes are confirmed byte for byte. */
    PIECES = 16,
    PIECE_BYTES = 64,

    SMALLEST_OVERSIZED_BUFFER = 1024,
    FEWEST_BUCKETS = 16,
    FEWEST_SPARSE_BUCKETS = 256,
    LONG_CHAIN = 16,
};

static uint64_t hash_contents(const uint8_t *contents, size_t length)
{
    if (length <= (size_t)PIECES * PIECE_BYTES)
        return hf_hash_bytes(contents, length);

    uint64_t hash = hf_hash_bytes(contents + length - PIECE_BYTES, PIECE_BYTES) + length;
    for (size_t piece = 0; piece < PIECES; piece++)
        hash = hf_hash_u64(hash) + hf_hash_bytes(contents + piece * (length / PIECES), PIECE_BYTES);
    return hash;
}

hf_error *hf_ocaml_note_string(hf_ocaml_walker *walker, uintptr_t block, uintptr_t words)
{
    size_t length = words * HF_WORD_BYTES;
    const uint8_t *contents = hf_space_bytes(walker->space, block, length);
    if (!contents || hf_map_find(&walker->buffer_contents, block))
        return NULL;

    uint64_t *first = hf_map_slot(&walker->strings, hash_contents(contents, length));
    if (!first)
        return &hf_out_of_memory;
    if (*first == 0) {
        *first = block;
        return NULL;
    }
    bool has_same_size = hf_ocaml_words(walker, hf_ocaml_header(walker, (uintptr_t)*first)) == words;
    const uint8_t *original = has_same_size ? hf_space_bytes(walker->space, (uintptr_t)*first, length) : NULL;
    if (original && memcmp(original, contents, length) == 0)
        hf_snapshot_writer_waste(&walker->writer, HF_WASTE_DUPLICATE_STRING, (uint64_t)length + HF_WORD_BYTES);
    return NULL;
}

/* The size in words of the heap block with this tag that `value` is, or 0. */
static uintptr_t words_with_tag(const hf_ocaml_walker *walker, uintptr_t value, unsigned tag)
{
    if (value == 0 || hf_ocaml_block_of(walker, value) != value)
        return 0;
    uintptr_t header = hf_ocaml_header(walker, value);
    return hf_ocaml_tag(header) == tag ? hf_ocaml_words(walker, header) : 0;
}

/* `position` and `length` are still tagged. */
static hf_error *note_buffer(hf_ocaml_walker *walker, uintptr_t contents, uintptr_t position, uintptr_t length)
{
    uintptr_t size = words_with_tag(walker, contents, HF_TAG_STRING) * HF_WORD_BYTES;
    uintptr_t capacity = length >> 1;
    if (size == 0 || !(length & 1) || position > length ||
        capacity != size - 1 - hf_space_u8(walker->space, contents + size - 1))
        return NULL;

    uintptr_t used = position >> 1;
    if (capacity >= SMALLEST_OVERSIZED_BUFFER && used < capacity / 4)
        hf_snapshot_writer_waste(&walker->writer, HF_WASTE_OVERSIZED_BUFFER, capacity - used);
    return hf_map_put(&walker->buffer_contents, contents, 1);
}

static bool is_bucket_count(uintptr_t count)
{
    return count >= FEWEST_BUCKETS && (count & (count - 1)) == 0;
}

/* The fields are the number of bindings, the buckets, the seed, and the first number of buckets, negated while the
 * table is being traversed. */
static void note_table(hf_ocaml_walker *walker, const uintptr_t *fields)
{
    uintptr_t initial = (intptr_t)fields[3] < 0 ? (2 - fields[3]) >> 1 : fields[3] >> 1;
    uintptr_t count = is_bucket_count(initial) ? words_with_tag(walker, fields[1], 0) : 0;
    const uintptr_t *buckets =
        is_bucket_count(count) ? hf_space_bytes(walker->space, fields[1], count * HF_WORD_BYTES) : NULL;
    if (!buckets)
        return;

    uintptr_t bindings = fields[0] >> 1;
    uintptr_t used = 0;
    for (uintptr_t bucket = 0; bucket < count; bucket++)
        used += buckets[bucket] != 1;
    if (used > bindings || (used == 0) != (bindings == 0))
        return;

    if (bindings > used * LONG_CHAIN && bindings >= (uintptr_t)4 * LONG_CHAIN)
        hf_snapshot_writer_waste(&walker->writer, HF_WASTE_DEGENERATE_TABLE, (uint64_t)(count - used) * HF_WORD_BYTES);
    else if (count >= FEWEST_SPARSE_BUCKETS && bindings < count / 8)
        hf_snapshot_writer_waste(&walker->writer, HF_WASTE_SPARSE_TABLE,
                                 (uint64_t)(count - HF_MAX(bindings, (uintptr_t)FEWEST_BUCKETS)) * HF_WORD_BYTES);
}

hf_error *hf_ocaml_note_record(hf_ocaml_walker *walker, uintptr_t block, uintptr_t words)
{
    const uintptr_t *fields = hf_space_bytes(walker->space, block, words * HF_WORD_BYTES);
    if (fields && words == 4 && fields[0] & fields[2] & fields[3] & 1)
        note_table(walker, fields);

    /* A Buffer's second field is its position, and its last its first bytes. */
    if (!fields || !(fields[1] & 1) || fields[0] & 1 || !words_with_tag(walker, fields[words - 1], HF_TAG_STRING))
        return NULL;
    if (words == 4)
        return note_buffer(walker, fields[0], fields[1], fields[2]);

    /* OCaml 5 keeps the bytes and their length in a record of their own. */
    if (!walker->has_domains || words_with_tag(walker, fields[0], 0) != 2)
        return NULL;
    return note_buffer(walker, hf_space_field(walker->space, fields[0], 0), fields[1],
                       hf_space_field(walker->space, fields[0], 1));
}
