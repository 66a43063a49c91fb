#include "object/macho_file.h"

#include "base/cursor.h"

#define THIN_MAGIC UINT32_C(0xFEEDFACF)
#define UNIVERSAL_MAGIC UINT32_C(0xCAFEBABE)
#define WIDE_UNIVERSAL_MAGIC UINT32_C(0xCAFEBABF)
#define IS_IN_SHARED_CACHE UINT32_C(0x80000000)

enum {
    HEADER_BYTES = 32,
    COMMAND_HEADER_BYTES = 8,
    NAME_BYTES = 16,
    SECTION_BYTES = 80,
    SECTION_TYPE_OFFSET = 64,
    SYMBOL_BYTES = 16,
    MAX_SECTIONS = 255,

    COMMAND_SYMBOLS = 0x2,
    COMMAND_SEGMENT = 0x19,
    FIRST_THREAD_LOCAL_TYPE = 0x11,
    LAST_THREAD_LOCAL_TYPE = 0x15,

    /* The other two bits of a symbol's type say who can see it. */
    KIND_AND_DEBUGGING_BITS = 0xEE,
    DEFINED_IN_SECTION = 0x0E,
};

typedef struct {
    uint32_t processor;
    uint32_t command_count;
    uint32_t command_bytes;
    uint32_t flags;
} file_header;

/* A part of the file. */
typedef struct {
    uint64_t offset;
    uint64_t bytes;
} extent;

typedef struct {
    uint64_t address;
    extent stored;
} segment;

typedef struct {
    segment first; /* which begins with the header */
    segment tables;
    extent entries;
    extent names;
    size_t section_count;
    bool has_addresses[MAX_SECTIONS + 1]; /* by a section's number, from 1 */
} file_layout;

static hf_error *read_header(hf_cursor *file, file_header *header_out)
{
    if (hf_cursor_u32(file) != THIN_MAGIC)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "it is not a Mach-O file of 64 bits");
    header_out->processor = hf_cursor_u32(file);
    hf_cursor_bytes(file, 8); /* the processor's variant, and the kind of file */
    header_out->command_count = hf_cursor_u32(file);
    header_out->command_bytes = hf_cursor_u32(file);
    header_out->flags = hf_cursor_u32(file);
    hf_cursor_u32(file);
    return hf_cursor_error(file);
}

static void read_segment(hf_cursor *command, file_layout *layout)
{
    static const char tables_name[] = "__LINKEDIT";
    const uint8_t *name = hf_cursor_bytes(command, NAME_BYTES);
    segment found = {.address = hf_cursor_u64(command)};
    hf_cursor_u64(command); /* the size in memory */
    found.stored.offset = hf_cursor_u64(command);
    found.stored.bytes = hf_cursor_u64(command);
    hf_cursor_bytes(command, 8); /* the protections */
    uint32_t section_count = hf_cursor_u32(command);
    hf_cursor_u32(command);
    const uint8_t *sections = hf_cursor_bytes(command, (uint64_t)section_count * SECTION_BYTES);
    if (command->problem)
        return;

    if (found.stored.offset == 0 && found.stored.bytes > 0)
        layout->first = found;
    if (memcmp(name, tables_name, sizeof tables_name) == 0)
        layout->tables = found;
    for (size_t index = 0; index < section_count && layout->section_count < MAX_SECTIONS; index++) {
        uint8_t type = sections[index * SECTION_BYTES + SECTION_TYPE_OFFSET];
        layout->has_addresses[++layout->section_count] =
            type < FIRST_THREAD_LOCAL_TYPE || type > LAST_THREAD_LOCAL_TYPE;
    }
}

static void read_table_places(hf_cursor *command, file_layout *layout)
{
    layout->entries.offset = hf_cursor_u32(command);
    layout->entries.bytes = (uint64_t)hf_cursor_u32(command) * SYMBOL_BYTES;
    layout->names.offset = hf_cursor_u32(command);
    layout->names.bytes = hf_cursor_u32(command);
}

static hf_error *read_commands(hf_cursor commands, uint32_t count, file_layout *layout)
{
    for (uint32_t index = 0; index < count; index++) {
        uint32_t kind = hf_cursor_u32(&commands);
        uint32_t bytes = hf_cursor_u32(&commands);
        if (bytes < COMMAND_HEADER_BYTES)
            hf_cursor_fail(&commands, "a load command is too short");
        HF_TRY(hf_cursor_error(&commands));

        hf_cursor command = hf_cursor_part(&commands, bytes - COMMAND_HEADER_BYTES);
        if (kind == COMMAND_SEGMENT)
            read_segment(&command, layout);
        else if (kind == COMMAND_SYMBOLS)
            read_table_places(&command, layout);
        HF_TRY(hf_cursor_error(&command));
    }
    return NULL;
}

static hf_error *add_table(hf_symbols *symbols, const file_layout *layout, hf_cursor entries, hf_cursor names,
                           uint64_t slide)
{
    HF_TRY(hf_cursor_error(&entries));
    HF_TRY(hf_cursor_error(&names));
    while (hf_cursor_remaining(&entries) > 0) {
        uint32_t name_offset = hf_cursor_u32(&entries);
        uint8_t type = hf_cursor_u8(&entries);
        uint8_t section = hf_cursor_u8(&entries);
        hf_cursor_u16(&entries);
        uint64_t address = hf_cursor_u64(&entries);
        if ((type & KIND_AND_DEBUGGING_BITS) != DEFINED_IN_SECTION || !layout->has_addresses[section] || !name_offset)
            continue;

        hf_cursor text = names;
        hf_cursor_bytes(&text, name_offset);
        hf_slice name = hf_cursor_c_string(&text);
        HF_TRY(hf_cursor_error(&text));

        /* A name without the underscore is a label of the assembler's. */
        if (name.length > 1 && name.text[0] == '_')
            HF_TRY(hf_symbols_add(symbols, name.text + 1, name.length - 1, (uintptr_t)(address + slide), 0));
    }
    return NULL;
}

/* ---- Files ---- */

/* It has failed if the part is not within the file. */
static hf_cursor part_of(hf_cursor file, extent part)
{
    hf_cursor_bytes(&file, part.offset);
    return file.problem ? file : hf_cursor_part(&file, part.bytes);
}

static uint64_t read_big_endian(hf_cursor *cursor, size_t bytes)
{
    uint64_t value = 0;
    for (size_t index = 0; index < bytes; index++)
        value = value << 8 | hf_cursor_u8(cursor);
    return value;
}

static hf_error *lacks_processor(hf_macho_processor processor)
{
    return hf_error_create(HF_ERROR_ABSENT, "it has no code for %s", processor == HF_MACHO_ARM64 ? "arm64" : "x86-64");
}

/* It leaves a file that is not universal as it is. */
static hf_error *narrow_to_processor(hf_cursor *file, hf_macho_processor processor)
{
    hf_cursor list = *file;
    uint64_t magic = read_big_endian(&list, 4);
    if (magic != UNIVERSAL_MAGIC && magic != WIDE_UNIVERSAL_MAGIC)
        return NULL;

    size_t width = magic == UNIVERSAL_MAGIC ? 4 : 8;
    for (uint64_t count = read_big_endian(&list, 4); count > 0 && !list.problem; count--) {
        bool is_wanted = read_big_endian(&list, 4) == (uint64_t)processor;
        hf_cursor_u32(&list); /* the variant */
        extent part = {.offset = read_big_endian(&list, width)};
        part.bytes = read_big_endian(&list, width);
        hf_cursor_bytes(&list, width); /* the alignment */
        if (is_wanted && !list.problem) {
            *file = part_of(*file, part);
            return hf_cursor_error(file);
        }
    }
    return list.problem ? hf_cursor_error(&list) : lacks_processor(processor);
}

hf_error *hf_macho_add_file(hf_symbols *symbols, hf_slice file, hf_macho_processor processor)
{
    hf_cursor whole = hf_cursor_over(file.text, file.length, 0);
    HF_TRY(narrow_to_processor(&whole, processor));
    hf_cursor rest = whole;
    file_header header = {0};
    HF_TRY(read_header(&rest, &header));
    if (header.processor != (uint32_t)processor)
        return lacks_processor(processor);

    file_layout layout = {0};
    HF_TRY(read_commands(hf_cursor_part(&rest, header.command_bytes), header.command_count, &layout));
    return add_table(symbols, &layout, part_of(whole, layout.entries), part_of(whole, layout.names), 0);
}

/* ---- Loaded images ---- */

static hf_cursor loaded(hf_address_space *space, uint64_t address, extent part)
{
    const void *bytes = hf_space_bytes(space, (uintptr_t)address, (size_t)part.bytes);
    hf_cursor cursor = hf_cursor_over(bytes, bytes ? (size_t)part.bytes : 0, part.offset);
    if (!bytes)
        hf_cursor_fail(&cursor, "a part of the image is not in memory");
    return cursor;
}

static hf_cursor loaded_table(hf_address_space *space, segment tables, uint64_t slide, extent table)
{
    uint64_t within = table.offset - tables.stored.offset;
    if (within <= tables.stored.bytes && table.bytes <= tables.stored.bytes - within)
        return loaded(space, tables.address + slide + within, table);
    hf_cursor nothing = hf_cursor_over(NULL, 0, table.offset);
    hf_cursor_fail(&nothing, "the symbols lie outside their segment");
    return nothing;
}

hf_error *hf_macho_add_image(hf_symbols *symbols, hf_address_space *space, uintptr_t header)
{
    hf_cursor start = loaded(space, header, (extent){0, HEADER_BYTES});
    file_header found = {0};
    HF_TRY(read_header(&start, &found));
    if (found.flags & IS_IN_SHARED_CACHE)
        return NULL;

    file_layout layout = {0};
    hf_cursor commands = loaded(space, header + HEADER_BYTES, (extent){HEADER_BYTES, found.command_bytes});
    HF_TRY(read_commands(commands, found.command_count, &layout));
    if (layout.entries.bytes == 0)
        return NULL;
    if (layout.first.stored.bytes == 0)
        return hf_error_create(HF_ERROR_DAMAGED, "no segment holds the image's header");

    uint64_t slide = header - layout.first.address;
    return add_table(symbols, &layout, loaded_table(space, layout.tables, slide, layout.entries),
                     loaded_table(space, layout.tables, slide, layout.names), slide);
}
