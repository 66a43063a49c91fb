#include "object/pe_file.h"

enum {
    DOS_MAGIC = 0x5A4D,
    PE_MAGIC = 0x4550,
    PE_HEADER_POINTER = 0x3C,
    MAGIC_OF_64_BITS = 0x20B,
    DEBUG_DIRECTORY_NUMBER = 6,
    MOST_READS_A_BYTE = 1000,
    LARGEST_ALIGNMENT = 1 << 21,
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

static hf_slice short_name(const uint8_t *field)
{
    const uint8_t *end = memchr(field, 0, SHORT_NAME_BYTES);
    return (hf_slice){(const char *)field, end ? (size_t)(end - field) : SHORT_NAME_BYTES};
}

hf_pe_section hf_pe_section_at(const hf_pe_headers *headers, size_t index)
{
    const uint8_t *entry = headers->sections + index * HF_PE_SECTION_BYTES;
    return (hf_pe_section){
        .name = short_name(entry),
        .bytes = hf_load_u32(entry + 8),
        .offset = hf_load_u32(entry + 12),
        .file_bytes = hf_load_u32(entry + 16),
        .file_offset = hf_load_u32(entry + 20),
        .flags = hf_load_u32(entry + 36),
    };
}

size_t hf_pe_section_named(const hf_pe_headers *headers, const char *name)
{
    size_t index = 0;
    while (index < headers->section_count && !hf_slice_equals(hf_pe_section_at(headers, index).name, name))
        index++;
    return index;
}

static void look_past_stamp(hf_pe_headers *headers)
{
    size_t table = hf_pe_section_named(headers, ".pdata");
    if (table < headers->section_count && hf_pe_section_named(headers, HF_PE_STAMP_SECTION) < headers->section_count) {
        headers->functions_offset = hf_pe_section_at(headers, table).offset;
        headers->functions_bytes = hf_pe_section_at(headers, table).bytes;
    }
}

hf_error *hf_pe_headers_read(hf_cursor file, hf_pe_headers *headers_out)
{
    hf_cursor start = file;
    hf_cursor pointer = cursor_at(file, PE_HEADER_POINTER);
    hf_cursor header = cursor_at(file, hf_cursor_u32(&pointer));
    if (hf_cursor_u16(&start) != DOS_MAGIC || hf_cursor_u32(&header) != PE_MAGIC)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "it is not a Windows executable");

    headers_out->coff_offset = (uint32_t)hf_cursor_offset(&header);
    headers_out->machine = hf_cursor_u16(&header);
    headers_out->section_count = hf_cursor_u16(&header);
    hf_cursor_u32(&header); /* the time of linking */
    headers_out->symbols_offset = hf_cursor_u32(&header);
    headers_out->symbol_count = hf_cursor_u32(&header);
    uint16_t optional_header_bytes = hf_cursor_u16(&header);
    hf_cursor_u16(&header); /* flags */
    hf_cursor optional = hf_cursor_part(&header, optional_header_bytes);
    hf_cursor size = cursor_at(optional, HF_PE_AT_IMAGE_BYTES - HF_PE_AT_MAGIC);
    hf_cursor directory = cursor_at(optional, HF_PE_AT_FUNCTIONS - HF_PE_AT_MAGIC);
    headers_out->image_bytes = hf_cursor_u32(&size);
    headers_out->functions_offset = hf_cursor_u32(&directory);
    headers_out->functions_bytes = hf_cursor_u32(&directory);
    headers_out->sections = hf_cursor_bytes(&header, (uint64_t)headers_out->section_count * HF_PE_SECTION_BYTES);
    HF_TRY(hf_cursor_error(&header));
    look_past_stamp(headers_out);
    return NULL;
}

size_t hf_pe_file_section_of(const hf_pe_file *file, uintptr_t address)
{
    uintptr_t offset = address - file->base;
    for (size_t low = 0, high = file->headers.section_count; low < high;) {
        size_t middle = (low + high) / 2;
        hf_pe_section section = hf_pe_section_at(&file->headers, middle);
        if (offset < section.offset)
            high = middle;
        else if (offset - section.offset >= section.bytes)
            low = middle + 1;
        else
            return middle;
    }
    return file->headers.section_count;
}

static const void *translate(void *context, uintptr_t address, size_t length)
{
    hf_pe_file *file = context;
    if (file->reads_left == 0)
        return NULL;
    file->reads_left--;
    if (address - file->base - file->recent.offset >= file->recent.bytes) {
        size_t index = hf_pe_file_section_of(file, address);
        if (index == file->headers.section_count)
            return NULL;
        file->recent = hf_pe_section_at(&file->headers, index);
    }
    size_t offset = address - file->base - file->recent.offset;
    bool is_in_file = offset < file->recent.file_bytes && length <= file->recent.file_bytes - offset;
    return is_in_file ? file->bytes + file->recent.file_offset + offset : NULL;
}

static bool is_alignment(uint32_t bytes)
{
    return bytes >= 8 && bytes <= LARGEST_ALIGNMENT && (bytes & (bytes - 1)) == 0;
}

static hf_error *check_sections(const hf_pe_file *file, size_t table_end)
{
    uint64_t image_end = hf_pe_file_field(file, HF_PE_AT_HEADER_BYTES);
    uint64_t file_end = image_end;
    if (image_end < table_end || image_end > file->length ||
        !is_alignment(hf_pe_file_field(file, HF_PE_AT_FILE_ALIGNMENT)) ||
        !is_alignment(hf_pe_file_field(file, HF_PE_AT_SECTION_ALIGNMENT)) ||
        file->base > UINTPTR_MAX - file->headers.image_bytes)
        return hf_error_create(HF_ERROR_DAMAGED, "its header gives an impossible size or alignment");

    for (size_t index = 0; index < file->headers.section_count; index++) {
        hf_pe_section section = hf_pe_section_at(&file->headers, index);
        bool overlaps = section.offset < image_end || (section.file_bytes && section.file_offset < file_end);
        image_end = (uint64_t)section.offset + section.bytes;
        file_end = section.file_bytes ? (uint64_t)section.file_offset + section.file_bytes : file_end;
        if (overlaps || image_end > file->headers.image_bytes)
            return hf_error_create(HF_ERROR_DAMAGED, "section %u is out of place", (unsigned)index + 1);
        if (file_end > file->length)
            return hf_error_create(HF_ERROR_DAMAGED, "the file ends inside section %u", (unsigned)index + 1);
    }
    return NULL;
}

hf_error *hf_pe_file_init(hf_pe_file *file, const void *bytes, size_t length)
{
    *file = (hf_pe_file){.bytes = bytes, .length = length, .space = {translate, file}};
    file->reads_left = (uint64_t)length * MOST_READS_A_BYTE;
    HF_TRY(hf_pe_headers_read(hf_cursor_over(bytes, length, 0), &file->headers));
    if (file->headers.machine == HF_PE_MACHINE_I386)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "it is a 32-bit program, and this needs a 64-bit one");
    if (file->headers.machine != HF_PE_MACHINE_AMD64)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "it is for another processor than x86-64");

    const uint8_t *coff = file->bytes + file->headers.coff_offset;
    if (file->headers.sections - coff < HF_PE_AT_DEBUG + 8 || hf_load_u16(coff + HF_PE_AT_MAGIC) != MAGIC_OF_64_BITS ||
        hf_pe_file_field(file, HF_PE_AT_DIRECTORY_COUNT) <= DEBUG_DIRECTORY_NUMBER)
        return hf_error_create(HF_ERROR_DAMAGED, "its header is not that of a 64-bit program");
    file->base = (uintptr_t)hf_load_u64(coff + HF_PE_AT_BASE);
    size_t table_bytes = (size_t)file->headers.section_count * HF_PE_SECTION_BYTES;
    return check_sections(file, (size_t)(file->headers.sections - file->bytes) + table_bytes);
}

hf_slice hf_pe_file_contents(const hf_pe_file *file, const char *name)
{
    uint64_t names = file->headers.symbols_offset + (uint64_t)file->headers.symbol_count * SYMBOL_BYTES;
    for (size_t index = 0; index < file->headers.section_count; index++) {
        hf_pe_section section = hf_pe_section_at(&file->headers, index);
        uint64_t place;
        if (hf_slice_starts_with(section.name, "/") && hf_slice_to_count(hf_slice_from(section.name, 1), &place)) {
            hf_cursor text = cursor_at(hf_cursor_over(file->bytes, file->length, 0), names + place);
            section.name = hf_cursor_c_string(&text);
        }
        if (section.file_bytes && hf_slice_equals(section.name, name))
            return (hf_slice){(const char *)file->bytes + section.file_offset,
                              HF_MIN(section.bytes, section.file_bytes)};
    }
    return hf_slice_of("");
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
    if (hf_load_u32(field) != 0)
        return short_name(field);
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
    uintptr_t address = base + hf_pe_section_at(&tables->headers, (size_t)section - 1).offset + offset;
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
