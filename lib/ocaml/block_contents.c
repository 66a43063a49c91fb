/* Keeps what OCaml's blocks hold besides their pointers into the heap.
 *
 * A pointer that leaves the heap may lead anywhere: to code, to C's memory or, in OCaml 4, to nothing at all. It is
 * followed only into the data of a compilation unit, and only to a block that lies wholly there. */
#include "ocaml/walker.h"

enum {
    FLOAT_BYTES = 8
};

static hf_error *add_listed_segments(hf_ocaml_walker *walker)
{
    hf_address_space *space = walker->space;
    uintptr_t list = walker->program->runtime->caml_data_segments;
    for (size_t index = 0; list && hf_space_field(space, list, index); index += 2) {
        hf_address_entry segment = {hf_space_field(space, list, index), hf_space_field(space, list, index + 1)};
        HF_TRY(hf_vector_push(&walker->data_segments, segment));
    }
    return NULL;
}

/* Dynlink's units are in no list. `starts` has their symbols by a hash of the unit's name. */
static hf_error *add_marked_segments(hf_ocaml_walker *walker, hf_map *starts)
{
    const hf_symbols *symbols = &walker->program->symbols;
    for (size_t rank = 0; rank < symbols->by_address.count; rank++) {
        const hf_symbol *symbol = &symbols->all.items[symbols->by_address.items[rank].value];
        bool is_start = hf_ocaml_symbol_is(symbol->name, "data_begin");
        if (!is_start && !hf_ocaml_symbol_is(symbol->name, "data_end"))
            continue;
        uint64_t unit = hf_hash_bytes(symbol->name, strlen(symbol->name) - strlen(is_start ? "begin" : "end"));
        uint64_t start;
        if (is_start)
            HF_TRY(hf_map_put(starts, unit, symbol->address));
        else if (hf_map_remove(starts, unit, &start))
            HF_TRY(hf_vector_push(&walker->data_segments, (hf_address_entry){(uintptr_t)start, symbol->address}));
    }
    return NULL;
}

hf_error *hf_ocaml_begin_contents(hf_ocaml_walker *walker)
{
    HF_TRY(hf_contents_writer_init(&walker->contents, walker->writer.output, walker->writer.description.time));
    HF_TRY(add_listed_segments(walker));
    hf_map starts = {0};
    hf_error *error = add_marked_segments(walker, &starts);
    hf_map_deinit(&starts);
    return error ? error : hf_address_table_sort(&walker->data_segments);
}

/* The runtime's own blocks without fields, such as the result of Array.make 0. OCaml 5 hides their table, but has a
 * header before every pointer, which the walk has read already. */
static bool is_atom(const hf_ocaml_walker *walker, uintptr_t value)
{
    if (walker->has_domains)
        return hf_ocaml_words(walker, hf_ocaml_header(walker, value)) == 0;
    uintptr_t variable = walker->program->runtime->caml_atom_table;
    return variable && value - HF_WORD_BYTES - hf_space_word(walker->space, variable) < HF_TAG_COUNT * HF_WORD_BYTES;
}

static bool is_constant(const hf_ocaml_walker *walker, uintptr_t value)
{
    size_t rank = hf_address_table_rank(&walker->data_segments, value - HF_WORD_BYTES + 1);
    if (rank == 0 || value > walker->data_segments.items[rank - 1].value)
        return is_atom(walker, value);

    /* An infix header has no colour, and no size. */
    uintptr_t header = hf_ocaml_header(walker, value);
    uintptr_t room = (walker->data_segments.items[rank - 1].value - value) / HF_WORD_BYTES;
    return hf_ocaml_tag(header) == HF_TAG_INFIX ||
           ((header & HF_HEADER_STATIC_COLOUR) == HF_HEADER_STATIC_COLOUR && hf_ocaml_words(walker, header) <= room);
}

static uint32_t constant_number(hf_ocaml_walker *walker, uintptr_t value)
{
    uint32_t number = hf_contents_writer_find_constant(&walker->contents, value);
    if (number || value == 0 || value % HF_WORD_BYTES || hf_ocaml_block_of(walker, value))
        return number;
    return is_constant(walker, value) ? hf_contents_writer_add_constant(&walker->contents, value) : 0;
}

void hf_ocaml_keep_fields(hf_ocaml_walker *walker, uint32_t node, const uintptr_t *fields, uintptr_t first,
                          uintptr_t words, uint32_t static_fields)
{
    hf_open_record record = hf_contents_writer_begin(&walker->contents, HF_CONTENTS_FIELDS, node);
    for (uintptr_t field = first; field < HF_MIN(words, (uintptr_t)HF_KEPT_FIELDS); field++) {
        if (fields[field] & 1)
            hf_open_record_immediate(&record, field, (intptr_t)fields[field] >> 1);
        else if (HF_UNLIKELY(static_fields >> field % 32 & 1))
            hf_open_record_constant(&record, field, constant_number(walker, fields[field]));
    }
    hf_contents_writer_end(&walker->contents, record);
}

/* The last byte of the block counts the others that pad it. */
static void keep_string(hf_ocaml_walker *walker, uint32_t node, const uint8_t *bytes, size_t size)
{
    if (bytes[size - 1] < HF_WORD_BYTES)
        hf_contents_writer_string(&walker->contents, node, bytes, size - 1 - bytes[size - 1]);
}

static void keep_boxed_integer(hf_ocaml_walker *walker, uint32_t node, uintptr_t block, const uint8_t *bytes,
                               size_t size)
{
    static const struct {
        const char *identifier;
        hf_contents_kind kind;
        size_t width;
    } integers[] = {
        {"_j", HF_CONTENTS_INT64, sizeof(int64_t)},
        {"_i", HF_CONTENTS_INT32, sizeof(int32_t)},
        {"_n", HF_CONTENTS_NATIVEINT, HF_WORD_BYTES},
    };
    const char *identifier = hf_ocaml_custom_identifier(walker, block);
    for (size_t index = 0; index < HF_COUNT(integers); index++) {
        if (size >= HF_WORD_BYTES + integers[index].width && strcmp(identifier, integers[index].identifier) == 0) {
            hf_contents_writer_numbers(&walker->contents, integers[index].kind, node, bytes + HF_WORD_BYTES, 1,
                                       integers[index].width);
            return;
        }
    }
}

void hf_ocaml_keep_data(hf_ocaml_walker *walker, uint32_t node, uintptr_t block, uintptr_t header)
{
    unsigned tag = hf_ocaml_tag(header);
    size_t size = hf_ocaml_words(walker, header) * HF_WORD_BYTES;
    const uint8_t *bytes = tag > HF_TAG_ABSTRACT && size > 0 ? hf_space_bytes(walker->space, block, size) : NULL;
    if (!bytes)
        return;
    if (tag == HF_TAG_STRING)
        keep_string(walker, node, bytes, size);
    else if (tag == HF_TAG_CUSTOM)
        keep_boxed_integer(walker, node, block, bytes, size);
    else
        hf_contents_writer_numbers(&walker->contents, HF_CONTENTS_DATA, node, bytes, size / FLOAT_BYTES, FLOAT_BYTES);
}

/* A function or a whole module leads to much of the program, and to nothing that belongs to the value. */
static void write_constant(hf_ocaml_walker *walker, uintptr_t block)
{
    uintptr_t header = hf_ocaml_header(walker, block);
    unsigned tag = hf_ocaml_tag(header);
    bool is_function = tag == HF_TAG_CLOSURE || tag == HF_TAG_INFIX;
    uintptr_t words = is_function ? 0 : hf_ocaml_words(walker, header);
    hf_contents_writer_begin_constant(&walker->contents, is_function ? HF_TAG_CLOSURE : tag, words, NULL);
    if (words == 0 || hf_map_find(&walker->unit_blocks, block))
        return;

    const uintptr_t *fields = hf_space_bytes(walker->space, block, words * HF_WORD_BYTES);
    if (tag >= HF_TAG_ABSTRACT)
        hf_ocaml_keep_data(walker, HF_LATEST_CONSTANT, block, header);
    else if (fields)
        hf_ocaml_keep_fields(walker, HF_LATEST_CONSTANT, fields, 0, words, UINT32_MAX);
}

hf_error *hf_ocaml_finish_contents(hf_ocaml_walker *walker)
{
    for (uintptr_t block; (block = hf_contents_writer_next_constant(&walker->contents));)
        write_constant(walker, block);
    return hf_contents_writer_finish(&walker->contents);
}
