/* The records that are found by name or by address, and the two hash tables that lead to them. */
#include "export/pdb/writer.h"

enum {
    SYMBOL_VARIABLE = 0x110D,
    SYMBOL_PUBLIC = 0x110E,
    SYMBOL_PROCEDURE_REFERENCE = 0x1125,
    PUBLIC_IS_FUNCTION = 2,
    TYPE_INT64 = 0x0013,
};

enum {
    BUCKETS = 4096,
    BITMAP_WORDS = BUCKETS / 32 + 1,
    ENTRY_BYTES = 8,
    LOADED_ENTRY_BYTES = 12, /* a bucket's offset counts the entries as a 32-bit reader once laid them out */
    PUBLICS_HEAD_BYTES = 28,
};

#define HASH_VERSION (UINT32_C(0xeffe0000) + 19990810)

static hf_error *end_symbol(hf_pdb_writer *writer, hf_pdb_symbols *symbols, size_t start, hf_string_id name,
                            uint32_t offset)
{
    hf_buffer *stream = &writer->streams[HF_STREAM_RECORDS];
    hf_slice text = hf_slice_of(hf_strings_text(&writer->info->texts, name));
    hf_pdb_text(stream, text.text);
    hf_pdb_end_record(stream, start);
    return hf_vector_push(symbols, (hf_pdb_symbol){text, (uint32_t)start, offset, hf_pdb_hash(text) % BUCKETS});
}

/* A public has the source's name too, as some tools prefer it to the procedure's. */
static hf_error *add_public(hf_pdb_writer *writer, hf_string_id name, uint32_t offset, uint32_t flags)
{
    hf_buffer *stream = &writer->streams[HF_STREAM_RECORDS];
    size_t start = hf_pdb_begin_record(stream, SYMBOL_PUBLIC);
    hf_buffer_u32(stream, flags);
    hf_pdb_append_address(writer, stream, offset);
    return end_symbol(writer, &writer->publics, start, name, offset);
}

hf_error *hf_pdb_list_procedure(hf_pdb_writer *writer, const hf_debug_procedure *procedure, size_t module,
                                size_t record)
{
    hf_buffer *stream = &writer->streams[HF_STREAM_RECORDS];
    size_t start = hf_pdb_begin_record(stream, SYMBOL_PROCEDURE_REFERENCE);
    hf_buffer_u32(stream, 0);
    hf_buffer_u32(stream, (uint32_t)record);
    hf_buffer_u16(stream, (uint16_t)(module + 1));
    HF_TRY(end_symbol(writer, &writer->globals, start, procedure->name, procedure->offset));
    return add_public(writer, procedure->name, procedure->offset, PUBLIC_IS_FUNCTION);
}

static hf_error *add_variable(hf_pdb_writer *writer, const hf_debug_variable *variable)
{
    if (!variable->is_value)
        return add_public(writer, variable->name, variable->offset, 0);
    hf_buffer *stream = &writer->streams[HF_STREAM_RECORDS];
    size_t start = hf_pdb_begin_record(stream, SYMBOL_VARIABLE);
    hf_buffer_u32(stream, TYPE_INT64);
    hf_pdb_append_address(writer, stream, variable->offset);
    return end_symbol(writer, &writer->globals, start, variable->name, variable->offset);
}

static bool is_ascii(hf_slice text)
{
    for (size_t index = 0; index < text.length; index++) {
        if ((unsigned char)text.text[index] >= 0x80)
            return false;
    }
    return true;
}

static int folded(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* A search of a bucket stops at the first name that is greater in this order. */
static int compare_names(hf_slice one, hf_slice other)
{
    if (one.length != other.length)
        return HF_COMPARE(one.length, other.length);
    if (!is_ascii(one) || !is_ascii(other))
        return memcmp(one.text, other.text, one.length);
    size_t index = 0;
    while (index < one.length && folded(one.text[index]) == folded(other.text[index]))
        index++;
    return index < one.length ? folded(one.text[index]) - folded(other.text[index]) : 0;
}

static int by_bucket(const void *left, const void *right)
{
    const hf_pdb_symbol *one = left;
    const hf_pdb_symbol *other = right;
    int order =
        one->bucket != other->bucket ? HF_COMPARE(one->bucket, other->bucket) : compare_names(one->name, other->name);
    return order ? order : HF_COMPARE(one->record, other->record);
}

static int by_offset(const void *left, const void *right)
{
    const hf_pdb_symbol *one = left;
    const hf_pdb_symbol *other = right;
    int order = one->offset != other->offset ? HF_COMPARE(one->offset, other->offset)
                                             : strcmp(one->name.text, other->name.text);
    return order ? order : HF_COMPARE(one->record, other->record);
}

static void write_table(hf_buffer *stream, hf_pdb_symbols *symbols)
{
    hf_vector_sort(symbols, by_bucket);
    uint32_t bitmap[BITMAP_WORDS] = {0};
    hf_buffer_u32(stream, UINT32_MAX);
    hf_buffer_u32(stream, HASH_VERSION);
    hf_buffer_u32(stream, (uint32_t)(symbols->count * ENTRY_BYTES));
    size_t buckets_size = stream->length;
    hf_buffer_u32(stream, 0);
    for (size_t index = 0; index < symbols->count; index++) {
        hf_buffer_u32(stream, symbols->items[index].record + 1);
        hf_buffer_u32(stream, 1); /* its count of references */
        bitmap[symbols->items[index].bucket / 32] |= UINT32_C(1) << symbols->items[index].bucket % 32;
    }

    size_t buckets_start = stream->length;
    for (size_t index = 0; index < BITMAP_WORDS; index++)
        hf_buffer_u32(stream, bitmap[index]);
    for (size_t index = 0; index < symbols->count; index++) {
        if (index == 0 || symbols->items[index].bucket != symbols->items[index - 1].bucket)
            hf_buffer_u32(stream, (uint32_t)(index * LOADED_ENTRY_BYTES));
    }
    hf_pdb_patch(stream, buckets_size, stream->length - buckets_start);
}

hf_error *hf_pdb_list_variables(hf_pdb_writer *writer)
{
    for (size_t index = 0; index < writer->info->variables.count; index++)
        HF_TRY(add_variable(writer, &writer->info->variables.items[index]));
    return NULL;
}

void hf_pdb_write_symbols(hf_pdb_writer *writer)
{
    write_table(&writer->streams[HF_STREAM_GLOBALS], &writer->globals);

    /* The head has the sizes of the table and of the list by address. The rest is about thunks, and there are none. */
    hf_buffer *stream = &writer->streams[HF_STREAM_PUBLICS];
    hf_pdb_zeros(stream, PUBLICS_HEAD_BYTES);
    write_table(stream, &writer->publics);
    hf_pdb_patch(stream, 0, stream->length - PUBLICS_HEAD_BYTES);
    hf_pdb_patch(stream, 4, 4 * writer->publics.count);
    hf_vector_sort(&writer->publics, by_offset);
    for (size_t index = 0; index < writer->publics.count; index++)
        hf_buffer_u32(stream, writer->publics.items[index].record);
}
