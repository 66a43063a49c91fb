#include "export/pdb/stamp.h"

#include "export/pdb/writer.h"

enum {
    DEBUG_WAS_STRIPPED = 0x200, /* a flag of the file, which tells debuggers to look for a .dbg file instead */
    READ_ONLY_DATA = 0x40000040,
    LARGEST_IMAGE = 0x77000000, /* that Windows loads */
    SECTION_AT_FILE_OFFSET = 20,
};

/* An entry of the debug directory. */
enum {
    ENTRY_BYTES = 28,
    ENTRY_AT_KIND = 12,
    ENTRY_AT_DATA_BYTES = 16,
    ENTRY_AT_FILE_OFFSET = 24,
    KIND_CODEVIEW = 2,
    CODEVIEW_HEAD_BYTES = 24,
};

/* The file grows in two places: after the headers, if they are full, and after the last section. */
typedef struct {
    const hf_pe_file *file;
    uint32_t table_end; /* of the sections' headers */
    uint32_t headers_end;
    uint32_t header_growth;
    uint32_t sections_end;
    uint32_t section_start; /* of the new one, in the copy */
    uint32_t rest_start;    /* of what follows it */
} layout;

static uint64_t rounded_up(uint64_t bytes, uint32_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

hf_error *hf_stamp_check(const hf_pe_file *file, uint32_t *offset_out)
{
    if (hf_pe_section_named(&file->headers, HF_PE_STAMP_SECTION) < file->headers.section_count)
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "it is already a copy that `holdfast pdb` made; give the original");
    if (hf_pe_file_field(file, HF_PE_AT_SIGNATURE + 4) != 0) {
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "it is signed, and a changed copy would fail that signature; give "
                               "the program as it was before signing, and sign the copy");
    }
    uint64_t offset = rounded_up(file->headers.image_bytes, hf_pe_file_field(file, HF_PE_AT_SECTION_ALIGNMENT));
    if (offset >= LARGEST_IMAGE || file->length >= LARGEST_IMAGE || file->headers.section_count >= UINT16_MAX - 1)
        return hf_error_create(HF_ERROR_LIMIT, "it is too large to gain a section");
    *offset_out = (uint32_t)offset;
    return NULL;
}

static hf_cursor debug_entries(const hf_pe_file *file)
{
    hf_address_space space = file->space;
    uint32_t bytes = hf_pe_file_field(file, HF_PE_AT_DEBUG + 4) / ENTRY_BYTES * ENTRY_BYTES;
    const void *entries = hf_space_bytes(&space, file->base + hf_pe_file_field(file, HF_PE_AT_DEBUG), bytes);
    return hf_cursor_over(entries, entries ? bytes : 0, 0);
}

hf_slice hf_stamp_linked_pdb(const hf_pe_file *file)
{
    hf_cursor entries = debug_entries(file);
    for (const uint8_t *entry; (entry = hf_cursor_bytes(&entries, ENTRY_BYTES));) {
        hf_cursor data = hf_cursor_over(file->bytes, file->length, 0);
        hf_cursor_bytes(&data, (uint64_t)hf_load_u32(entry + ENTRY_AT_FILE_OFFSET) + CODEVIEW_HEAD_BYTES);
        if (hf_load_u32(entry + ENTRY_AT_KIND) == KIND_CODEVIEW &&
            hf_load_u32(entry + ENTRY_AT_DATA_BYTES) > CODEVIEW_HEAD_BYTES)
            return hf_cursor_c_string(&data);
    }
    return hf_slice_of("");
}

static hf_error *plan(const hf_pe_file *file, layout *places)
{
    const hf_pe_headers *headers = &file->headers;
    uint32_t alignment = hf_pe_file_field(file, HF_PE_AT_FILE_ALIGNMENT);
    *places = (layout){file};
    places->table_end =
        (uint32_t)(headers->sections - file->bytes) + (uint32_t)headers->section_count * HF_PE_SECTION_BYTES;
    places->sections_end = places->headers_end = hf_pe_file_field(file, HF_PE_AT_HEADER_BYTES);
    for (size_t index = 0; index < headers->section_count; index++) {
        hf_pe_section section = hf_pe_section_at(headers, index);
        places->sections_end = section.file_bytes ? section.file_offset + section.file_bytes : places->sections_end;
    }

    uint32_t needed = places->table_end + HF_PE_SECTION_BYTES;
    if (needed > places->headers_end)
        places->header_growth = (uint32_t)rounded_up(needed - places->headers_end, alignment);
    bool has_room = places->headers_end + places->header_growth <= hf_pe_section_at(headers, 0).offset;
    for (uint32_t offset = places->table_end; offset < HF_MIN(needed, places->headers_end); offset++)
        has_room &= file->bytes[offset] == 0;
    places->section_start = (uint32_t)rounded_up(places->sections_end + places->header_growth, alignment);
    return has_room ? NULL : hf_error_create(HF_ERROR_LIMIT, "its headers have no room for another section");
}

/* Where the byte that was at `offset` in the file is in the copy. */
static uint32_t moved(const layout *places, uint32_t offset)
{
    if (offset >= places->sections_end)
        return offset - places->sections_end + places->rest_start;
    return offset >= places->headers_end ? offset + places->header_growth : offset;
}

static void set_field(const layout *places, hf_buffer *output, size_t offset, size_t value)
{
    hf_pdb_patch(output, places->file->headers.coff_offset + offset, value);
}

/* The other entries stay, as some of them tell Windows how to run the program. Their offsets are moved later. */
static void append_debug_directory(const layout *places, uint32_t image_offset, const char *pdb_name,
                                   const uint8_t *guid, hf_buffer *output)
{
    uint32_t codeview = (uint32_t)output->length;
    hf_buffer_append_text(output, "RSDS");
    hf_buffer_append(output, guid, HF_PDB_GUID_BYTES);
    hf_buffer_u32(output, HF_PDB_AGE);
    hf_pdb_text(output, pdb_name);
    const uint32_t own[ENTRY_BYTES / 4] = {
        0,
        hf_pe_file_field(places->file, HF_PE_AT_LINK_TIME),
        0,
        KIND_CODEVIEW,
        (uint32_t)output->length - codeview,
        codeview - places->section_start + image_offset,
        codeview,
    };
    hf_pdb_align(output, 4);

    size_t start = output->length;
    for (size_t index = 0; index < HF_COUNT(own); index++)
        hf_buffer_u32(output, own[index]);
    hf_cursor entries = debug_entries(places->file);
    for (const uint8_t *entry; (entry = hf_cursor_bytes(&entries, ENTRY_BYTES));) {
        if (hf_load_u32(entry + ENTRY_AT_KIND) != KIND_CODEVIEW)
            hf_buffer_append(output, entry, ENTRY_BYTES);
    }
    set_field(places, output, HF_PE_AT_DEBUG, start - places->section_start + image_offset);
    set_field(places, output, HF_PE_AT_DEBUG + 4, output->length - start);
}

static void move_offset(const layout *places, uint8_t *field)
{
    hf_store_u32(field, moved(places, hf_load_u32(field)));
}

/* The debug directory ends the new section, whose size is `bytes`. */
static void update_headers(const layout *places, uint32_t image_offset, uint32_t bytes, hf_buffer *output)
{
    const hf_pe_file *file = places->file;
    uint8_t *coff = output->bytes + file->headers.coff_offset;
    uint8_t *header = output->bytes + (file->headers.sections - file->bytes);
    for (size_t index = 0; index < file->headers.section_count; index++, header += HF_PE_SECTION_BYTES)
        move_offset(places, header + SECTION_AT_FILE_OFFSET);
    move_offset(places, coff + HF_PE_AT_SYMBOLS);
    uint8_t *end = output->bytes + places->section_start + bytes;
    for (uint8_t *entry = end - hf_load_u32(coff + HF_PE_AT_DEBUG + 4) + ENTRY_BYTES; entry < end; entry += ENTRY_BYTES)
        move_offset(places, entry + ENTRY_AT_FILE_OFFSET);

    uint32_t file_bytes = places->rest_start - places->section_start;
    const uint32_t fields[] = {bytes, image_offset, file_bytes, places->section_start, 0, 0, 0, READ_ONLY_DATA};
    memcpy(header, HF_PE_STAMP_SECTION, sizeof HF_PE_STAMP_SECTION);
    for (size_t index = 0; index < HF_COUNT(fields); index++)
        hf_store_u32(header + 8 + 4 * index, fields[index]);

    hf_store_u16(coff + HF_PE_AT_SECTION_COUNT, (uint16_t)(file->headers.section_count + 1));
    hf_store_u16(coff + HF_PE_AT_FLAGS, hf_load_u16(coff + HF_PE_AT_FLAGS) & (uint16_t)~DEBUG_WAS_STRIPPED);
    set_field(places, output, HF_PE_AT_DATA_BYTES, (size_t)hf_pe_file_field(file, HF_PE_AT_DATA_BYTES) + file_bytes);
    set_field(places, output, HF_PE_AT_HEADER_BYTES, (size_t)places->headers_end + places->header_growth);
    set_field(places, output, HF_PE_AT_IMAGE_BYTES,
              (size_t)rounded_up((uint64_t)image_offset + bytes, hf_pe_file_field(file, HF_PE_AT_SECTION_ALIGNMENT)));
}

/* The sum of the file's 16-bit words with each carry added back, plus its length. */
static void update_checksum(const layout *places, hf_buffer *output)
{
    set_field(places, output, HF_PE_AT_CHECKSUM, 0);
    uint64_t sum = 0;
    for (size_t offset = 0; offset < output->length; offset++)
        sum += (uint64_t)output->bytes[offset] << 8 * (offset % 2);
    while (sum >> 16)
        sum = (sum & 0xffff) + (sum >> 16);
    set_field(places, output, HF_PE_AT_CHECKSUM, (size_t)sum + output->length);
}

hf_error *hf_stamp_write(const hf_pe_file *file, hf_unwind_table *table, const char *pdb_name, const uint8_t *guid,
                         hf_buffer *output)
{
    layout places;
    HF_TRY(plan(file, &places));
    uint32_t alignment = hf_pe_file_field(file, HF_PE_AT_FILE_ALIGNMENT);
    uint32_t image_offset = table->records_offset;
    hf_buffer_append(output, file->bytes, places.headers_end);
    hf_pdb_zeros(output, places.header_growth);
    hf_buffer_append(output, file->bytes + places.headers_end, places.sections_end - places.headers_end);
    hf_pdb_align(output, alignment);

    hf_buffer_append(output, table->records.bytes, table->records.length);
    set_field(&places, output, HF_PE_AT_FUNCTIONS, image_offset + table->records.length);
    set_field(&places, output, HF_PE_AT_FUNCTIONS + 4, table->entries.count * HF_PE_FUNCTION_BYTES);
    hf_unwind_table_write(table, output);
    append_debug_directory(&places, image_offset, pdb_name, guid, output);
    size_t bytes = output->length - places.section_start;
    hf_pdb_align(output, alignment);
    places.rest_start = (uint32_t)output->length;

    hf_buffer_append(output, file->bytes + places.sections_end, file->length - places.sections_end);
    HF_TRY(hf_buffer_error(output));
    if (image_offset + (uint64_t)bytes >= LARGEST_IMAGE)
        return hf_error_create(HF_ERROR_LIMIT, "it is too large to gain a section");
    update_headers(&places, image_offset, (uint32_t)bytes, output);
    if (hf_pe_file_field(file, HF_PE_AT_CHECKSUM) != 0)
        update_checksum(&places, output);
    return NULL;
}
