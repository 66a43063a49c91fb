#include "object/pe_file.h"

enum {
    DOS_MAGIC = 0x5A4D,
    PE_MAGIC = 0x4550,
    PE_HEADER_POINTER = 0x3C,
    IMAGE_BYTES = 56, /* these two are offsets in the optional header */
    EXCEPTION_DIRECTORY = 136,
    SECTION_BYTES = 40,
    SECTION_ADDRESS = 12,
    SYMBOL_BYTES = 18,
    SHORT_NAME_BYTES = 8,
    CLASS_EXTERNAL = 2,
    CLASS_STATIC = 3,
};

typedef struct {
    hf_pe_headers headers;
    hf_cursor records;
    hf_cursor strings; /* with the length in front, which offsets count too */
} coff_tables;

static hf_cursor cursor_at(hf_cursor whole, uint64_t offset)
{
    hf_cursor_bytes(&whole, offset);
    return whole;
}

hf_error *hf_pe_headers_read(hf_cursor file, hf_pe_headers *headers_out)
{
    hf_cursor start = file;
    hf_cursor pointer = cursor_at(file, PE_HEADER_POINTER);
    hf_cursor header = cursor_at(file, hf_cursor_u32(&pointer));
    if (hf_cursor_u16(&start) != DOS_MAGIC || hf_cursor_u32(&header) != PE_MAGIC)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "it is not a Windows executable");

    headers_out->machine = hf_cursor_u16(&header);
    headers_out->section_count = hf_cursor_u16(&header);
    hf_cursor_u32(&header); /* the time of linking */
    headers_out->symbols_offset = hf_cursor_u32(&header);
    headers_out->symbol_count = hf_cursor_u32(&header);
    uint16_t optional_header_bytes = hf_cursor_u16(&header);
    hf_cursor_u16(&header); /* flags */
    hf_cursor optional = hf_cursor_part(&header, optional_header_bytes);
    hf_cursor size = cursor_at(optional, IMAGE_BYTES);
    hf_cursor directory = cursor_at(optional, EXCEPTION_DIRECTORY);
    headers_out->image_bytes = hf_cursor_u32(&size);
    headers_out->functions_offset = hf_cursor_u32(&directory);
    headers_out->functions_bytes = hf_cursor_u32(&directory);
    headers_out->sections = hf_cursor_bytes(&header, (uint64_t)headers_out->section_count * SECTION_BYTES);
    return hf_cursor_error(&header);
}

static hf_error *find_tables(hf_cursor file, coff_tables *tables)
{
    HF_TRY(hf_pe_headers_read(file, &tables->headers));
    if (tables->headers.symbols_offset == 0 || tables->headers.symbol_count == 0)
        return NULL;

    hf_cursor rest = cursor_at(file, tables->headers.symbols_offset);
    tables->records = hf_cursor_part(&rest, (uint64_t)tables->headers.symbol_count * SYMBOL_BYTES);
    hf_cursor length = rest;
    tables->strings = hf_cursor_part(&rest, hf_cursor_u32(&length));
    return hf_cursor_error(&rest);
}

static hf_slice read_name(coff_tables *tables)
{
    const uint8_t *field = hf_cursor_bytes(&tables->records, SHORT_NAME_BYTES);
    if (!field)
        return hf_slice_of("");
    if (hf_load_u32(field) != 0) {
        const uint8_t *end = memchr(field, 0, SHORT_NAME_BYTES);
        return (hf_slice){(const char *)field, end ? (size_t)(end - field) : SHORT_NAME_BYTES};
    }
    hf_cursor text = cursor_at(tables->strings, hf_load_u32(field + 4));
    hf_slice name = hf_cursor_c_string(&text);
    if (text.problem)
        hf_cursor_fail(&tables->records, "a symbol's name lies outside the string table");
    return name;
}

static hf_error *add_next(coff_tables *tables, uintptr_t base, hf_symbols *symbols)
{
    hf_cursor *records = &tables->records;
    hf_slice name = read_name(tables);
    uint32_t offset = hf_cursor_u32(records);
    uint16_t section = hf_cursor_u16(records);
    hf_cursor_u16(records); /* its type */
    uint8_t storage_class = hf_cursor_u8(records);
    hf_cursor_bytes(records, (uint64_t)hf_cursor_u8(records) * SYMBOL_BYTES); /* auxiliary records */
    HF_TRY(hf_cursor_error(records));

    /* Names with a dot in front mark where each object file's share of a section begins. */
    bool is_placed = section >= 1 && section <= tables->headers.section_count;
    if (!is_placed || (storage_class != CLASS_EXTERNAL && storage_class != CLASS_STATIC) || name.length == 0 ||
        name.text[0] == '.')
        return NULL;

    size_t prefix = tables->headers.machine == HF_PE_MACHINE_I386 && name.text[0] == '_';
    uintptr_t address =
        base + hf_load_u32(tables->headers.sections + (size_t)(section - 1) * SECTION_BYTES + SECTION_ADDRESS) + offset;
    return hf_symbols_add(symbols, name.text + prefix, name.length - prefix, address, 0);
}

hf_error *hf_coff_add_symbols(const void *bytes, size_t length, uintptr_t base, hf_symbols *symbols)
{
    coff_tables tables = {.records = hf_cursor_over(NULL, 0, 0)};
    HF_TRY(find_tables(hf_cursor_over(bytes, length, 0), &tables));
    while (hf_cursor_remaining(&tables.records) > 0)
        HF_TRY(add_next(&tables, base, symbols));
    return NULL;
}
