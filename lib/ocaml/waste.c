/* Finds waste during the walk, while contents can be seen: a snapshot keeps only the findings. */
#include "ocaml/walker.h"

enum {
    /* A long string is hashed by this many evenly spread pieces. Equal hashes are confirmed byte for byte. */
    PIECES = 16,
    PIECE_BYTES = 64,

    SMALLEST_OVERSIZED_BUFFER = 1024,
    FEWEST_SPARSE_BUCKETS = 256,
    LONG_CHAIN = 16,

    /* Keys are compared in every table up to this size, and in a larger one if its buckets are unevenly filled. */
    ALWAYS_COMPARED_BINDINGS = 4096,
    COMPARED_BLOCKS = 16, /* of one key */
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

typedef struct {
    const hf_ocaml_walker *walker;
    const uint8_t *contents;
    uintptr_t words;
    uintptr_t compared; /* the last that it was compared with */
} string;

static bool has_same_contents(void *context, uintptr_t earlier)
{
    string *own = context;
    own->compared = earlier;
    size_t length = own->words * HF_WORD_BYTES;
    if (hf_ocaml_words(own->walker, hf_ocaml_header(own->walker, earlier)) != own->words)
        return false;
    const uint8_t *original = hf_space_bytes(own->walker->space, earlier, length);
    return original && memcmp(original, own->contents, length) == 0;
}

hf_error *hf_ocaml_note_string(hf_ocaml_walker *walker, uintptr_t block, uintptr_t words)
{
    size_t length = words * HF_WORD_BYTES;
    const uint8_t *contents = hf_space_bytes(walker->space, block, length);
    if (!contents || hf_map_find(&walker->buffer_contents, block))
        return NULL;

    bool is_repeat;
    string own = {walker, contents, words};
    HF_TRY(hf_string_table_add(&walker->strings, hash_contents(contents, length), block, has_same_contents, &own,
                               &is_repeat));
    if (is_repeat)
        hf_snapshot_writer_duplicate(&walker->writer, (uint64_t)length + HF_WORD_BYTES,
                                     walker->node - hf_block_number(&walker->numbers, own.compared));
    return NULL;
}

hf_error *hf_ocaml_note_buffer(hf_ocaml_walker *walker, const hf_ocaml_container *buffer)
{
    if (buffer->capacity >= SMALLEST_OVERSIZED_BUFFER && buffer->used < buffer->capacity / 4)
        hf_snapshot_writer_waste(&walker->writer, HF_WASTE_OVERSIZED_BUFFER, buffer->capacity - buffer->used);
    return hf_map_put(&walker->buffer_contents, buffer->contents, 1);
}

/* Whether `compare` would call them equal. It says no when in doubt, as about closures, static data or large values. */
static bool are_equal(hf_ocaml_walker *walker, uintptr_t left, uintptr_t right, unsigned *budget)
{
    if (left == right)
        return true;
    if ((left | right) & 1 || *budget == 0 || left == 0 || hf_ocaml_block_of(walker, left) != left)
        return false;
    --*budget;
    uintptr_t header = hf_ocaml_header(walker, left);
    uintptr_t words = hf_ocaml_words(walker, header);
    unsigned tag = hf_ocaml_tag(header);
    if (hf_ocaml_words_with_tag(walker, right, tag) != words)
        return false;

    const uintptr_t *fields = hf_space_bytes(walker->space, left, words * HF_WORD_BYTES);
    const uintptr_t *others = hf_space_bytes(walker->space, right, words * HF_WORD_BYTES);
    if (!fields || !others)
        return false;
    if (tag >= HF_TAG_CONTINUATION)
        return tag > HF_TAG_ABSTRACT && memcmp(fields, others, words * HF_WORD_BYTES) == 0;
    for (uintptr_t field = 0; field < words; field++) {
        if (!are_equal(walker, fields[field], others[field], budget))
            return false;
    }
    return true;
}

static bool is_among(hf_ocaml_walker *walker, uintptr_t key, const uintptr_t *keys, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        unsigned budget = COMPARED_BLOCKS;
        if (are_equal(walker, key, keys[index], &budget))
            return true;
    }
    return false;
}

/* A binding is shadowed if an earlier one in its bucket has an equal key. Only the first few different keys are kept.
 * `*unseen` counts down the table's bindings, so that a chain which is none ends too. */
static hf_error *find_shadowed(hf_ocaml_walker *walker, uintptr_t binding, uintptr_t *unseen)
{
    uintptr_t keys[LONG_CHAIN];
    size_t count = 0;
    for (; *unseen > 0 && hf_ocaml_words_with_tag(walker, binding, 0) == 3; --*unseen) {
        uintptr_t key = hf_space_field(walker->space, binding, 0);
        if (is_among(walker, key, keys, count))
            HF_TRY(hf_map_put(&walker->shadowed_bindings, binding, 1));
        else if (count < HF_COUNT(keys))
            keys[count++] = key;
        binding = hf_space_field(walker->space, binding, 2);
    }
    return NULL;
}

/* Different keys leave e^-load of the buckets empty. Chance stays within 2% of that in a large table. */
static bool is_evenly_filled(const hf_ocaml_container *table)
{
    double empty_share = 1 - HF_MIN((double)table->bindings / (double)table->capacity, 16.0) / 1024;
    for (unsigned squarings = 0; squarings < 10; squarings++)
        empty_share *= empty_share;
    return (double)table->used >= 0.98 * (1 - empty_share) * (double)table->capacity;
}

/* Each binding of such a table has the hash that chose its bucket, and an ephemeron. */
static bool is_ephemeron_table(hf_ocaml_walker *walker, const hf_ocaml_container *table)
{
    uintptr_t seen = 0;
    for (uintptr_t bucket = 0; bucket < table->capacity; bucket++) {
        uintptr_t binding = hf_space_field(walker->space, table->contents, bucket);
        for (; hf_ocaml_words_with_tag(walker, binding, 0) == 3; binding = hf_space_field(walker->space, binding, 2)) {
            uintptr_t hash = hf_space_field(walker->space, binding, 0);
            if (seen++ == table->bindings || !(hash & 1) || (hash >> 1 & (table->capacity - 1)) != bucket ||
                !hf_ocaml_words_with_tag(walker, hf_space_field(walker->space, binding, 1), HF_TAG_ABSTRACT))
                return false;
        }
    }
    return seen > 0;
}

hf_error *hf_ocaml_note_table(hf_ocaml_walker *walker, const hf_ocaml_container *table)
{
    uint32_t bindings = (uint32_t)table->bindings;
    bool has_keys = !is_ephemeron_table(walker, table);
    if (!has_keys)
        hf_snapshot_writer_weak_slots(&walker->writer, (hf_weak_slots){walker->node, bindings, bindings});

    size_t known = walker->shadowed_bindings.count;
    if (has_keys && table->bindings > table->used &&
        (table->bindings <= ALWAYS_COMPARED_BINDINGS || !is_evenly_filled(table))) {
        uintptr_t unseen = table->bindings;
        for (uintptr_t bucket = 0; bucket < table->capacity; bucket++)
            HF_TRY(find_shadowed(walker, hf_space_field(walker->space, table->contents, bucket), &unseen));
    }

    uintptr_t visible = table->bindings - (walker->shadowed_bindings.count - known);
    uintptr_t needed = HF_MAX(table->bindings, (uintptr_t)HF_FEWEST_BUCKETS);
    if (visible > table->used * LONG_CHAIN && visible >= (uintptr_t)4 * LONG_CHAIN)
        hf_snapshot_writer_waste(&walker->writer, HF_WASTE_DEGENERATE_TABLE,
                                 (uint64_t)(table->capacity - table->used) * HF_WORD_BYTES);
    else if (table->capacity >= FEWEST_SPARSE_BUCKETS && table->bindings < table->capacity / 8)
        hf_snapshot_writer_waste(&walker->writer, HF_WASTE_SPARSE_TABLE,
                                 (uint64_t)(table->capacity - needed) * HF_WORD_BYTES);
    return NULL;
}
