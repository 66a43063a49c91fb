#include "object/dwarf_lines.h"

enum {
    ROWS_PER_CHECKPOINT = 48
};

enum {
    OP_EXTENDED = 0,
    OP_COPY = 1,
    OP_ADVANCE_PC = 2,
    OP_ADVANCE_LINE = 3,
    OP_SET_FILE = 4,
    OP_CONST_ADD_PC = 8,
    OP_FIXED_ADVANCE_PC = 9,

    EXTENDED_END_SEQUENCE = 1,
    EXTENDED_SET_ADDRESS = 2,
};

enum {
    CONTENT_PATH = 1,
    CONTENT_DIRECTORY = 2,

    FORM_DATA2 = 0x05,
    FORM_STRING = 0x08,
    FORM_DATA1 = 0x0b,
    FORM_UDATA = 0x0f,
    FORM_DATA16 = 0x1e,
    FORM_LINE_STRP = 0x1f,
};

typedef struct {
    unsigned version;
    unsigned instruction_bytes;
    int line_base;
    unsigned line_range;
    unsigned opcode_base;
    const uint8_t *operand_counts;
    hf_cursor tables; /* of directories and files */
    hf_cursor program;
} unit;

int64_t hf_cursor_sleb128(hf_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 63; shift += 7) {
        uint8_t byte = hf_cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return (int64_t)(byte & 0x40 ? value | UINT64_MAX << (shift + 7) : value);
    }
    hf_cursor_fail(cursor, "a number is too long");
    return 0;
}

static hf_cursor section_at(hf_slice section, uint64_t offset)
{
    hf_cursor cursor = hf_cursor_over(section.text, section.length, 0);
    hf_cursor_bytes(&cursor, offset);
    return cursor;
}

/* Moves `section` to the next unit. */
static bool read_unit(hf_cursor *section, unit *header)
{
    header->program = hf_cursor_part(section, hf_cursor_u32(section));
    header->version = hf_cursor_u16(&header->program);
    if (header->version >= 5)
        hf_cursor_u16(&header->program);
    hf_cursor fields = hf_cursor_part(&header->program, hf_cursor_u32(&header->program));
    header->instruction_bytes = hf_cursor_u8(&fields);
    hf_cursor_bytes(&fields, header->version >= 4 ? 2 : 1);
    header->line_base = (hf_cursor_u8(&fields) ^ 0x80) - 0x80;
    header->line_range = hf_cursor_u8(&fields);
    header->opcode_base = hf_cursor_u8(&fields);
    header->operand_counts = hf_cursor_bytes(&fields, header->opcode_base - UINT64_C(1));
    header->tables = fields;
    return !fields.problem && header->version >= 2 && header->version <= 5 && header->line_range > 0;
}

typedef enum {
    NO_ROW,
    ROW,
    END_OF_SEQUENCE,
} step_result;

static step_result run_extended(hf_cursor *program, hf_line_row *row)
{
    hf_cursor body = hf_cursor_part(program, hf_cursor_varint(program));
    uint8_t opcode = hf_cursor_u8(&body);
    if (opcode == EXTENDED_SET_ADDRESS)
        row->address = hf_cursor_remaining(&body) == 4 ? hf_cursor_u32(&body) : hf_cursor_u64(&body);
    return opcode == EXTENDED_END_SEQUENCE ? END_OF_SEQUENCE : NO_ROW;
}

static step_result run_opcode(const unit *header, hf_cursor *program, hf_line_row *row)
{
    unsigned opcode = hf_cursor_u8(program);
    if (opcode >= header->opcode_base) {
        opcode -= header->opcode_base;
        row->address += (uint64_t)(opcode / header->line_range) * header->instruction_bytes;
        row->line += (uint32_t)(header->line_base + (int)(opcode % header->line_range));
        return ROW;
    }
    switch (opcode) {
    case OP_EXTENDED:
        return run_extended(program, row);
    case OP_COPY:
        return ROW;
    case OP_ADVANCE_PC:
        row->address += hf_cursor_varint(program) * header->instruction_bytes;
        break;
    case OP_ADVANCE_LINE:
        row->line += (uint32_t)hf_cursor_sleb128(program);
        break;
    case OP_SET_FILE:
        row->file = (uint32_t)hf_cursor_varint(program);
        break;
    case OP_CONST_ADD_PC:
        row->address += (uint64_t)((255 - header->opcode_base) / header->line_range) * header->instruction_bytes;
        break;
    case OP_FIXED_ADVANCE_PC:
        row->address += hf_cursor_u16(program);
        break;
    default:
        for (unsigned count = header->operand_counts[opcode - 1]; count > 0; count--)
            hf_cursor_varint(program);
    }
    return NO_ROW;
}

/* NO_ROW at the end of the program. */
static step_result next_row(const unit *header, hf_cursor *program, hf_line_row *row)
{
    step_result result = NO_ROW;
    while (result == NO_ROW && hf_cursor_remaining(program))
        result = run_opcode(header, program, row);
    return program->problem ? NO_ROW : result;
}

static hf_error *index_unit(hf_dwarf_lines *lines, const unit *header, uint32_t offset)
{
    const hf_line_row initial = {.file = 1, .line = 1, .unit = offset};
    hf_cursor program = header->program;
    hf_line_row row = initial;
    bool discarded = false; /* the linker leaves the code that it dropped at address 0 */
    size_t count = 0;
    for (step_result result; (result = next_row(header, &program, &row)) != NO_ROW;) {
        if (count == 0)
            discarded = row.address == 0;
        if (result == END_OF_SEQUENCE) {
            row = initial;
            count = 0;
        } else if (count++ % ROWS_PER_CHECKPOINT == 0 && !discarded) {
            row.resume = (uint32_t)hf_cursor_offset(&program);
            HF_TRY(hf_vector_push(&lines->by_address,
                                  (hf_address_entry){(uintptr_t)row.address, lines->checkpoints.count}));
            HF_TRY(hf_vector_push(&lines->checkpoints, row));
        }
    }
    return NULL;
}

hf_error *hf_dwarf_lines_index(hf_dwarf_lines *lines)
{
    hf_cursor section = section_at(lines->debug_line, 0);
    while (hf_cursor_remaining(&section) && section.end_offset <= UINT32_MAX) {
        uint32_t offset = (uint32_t)hf_cursor_offset(&section);
        unit header;
        if (read_unit(&section, &header))
            HF_TRY(index_unit(lines, &header, offset));
    }
    return hf_address_table_sort(&lines->by_address);
}

void hf_dwarf_lines_deinit(hf_dwarf_lines *lines)
{
    hf_vector_deinit(&lines->checkpoints);
    hf_vector_deinit(&lines->by_address);
}

typedef struct {
    hf_slice path;
    uint64_t directory;
} table_entry;

/* Reads a whole table of version 5, and gives entry `wanted`. */
static table_entry read_described_table(const hf_dwarf_lines *lines, hf_cursor *tables, uint64_t wanted)
{
    table_entry found = {{"", 0}, 0};
    unsigned field_count = hf_cursor_u8(tables);
    hf_cursor description = *tables;
    for (unsigned field = 0; field < 2 * field_count; field++)
        hf_cursor_varint(tables);

    uint64_t count = hf_cursor_varint_below(tables, hf_cursor_remaining(tables));
    for (uint64_t index = 0; index < count && !tables->problem; index++) {
        hf_cursor fields = description;
        for (unsigned field = 0; field < field_count; field++) {
            uint64_t content = hf_cursor_varint(&fields);
            uint64_t form = hf_cursor_varint(&fields);
            hf_slice text = {"", 0};
            uint64_t number = 0;
            if (form == FORM_STRING) {
                text = hf_cursor_c_string(tables);
            } else if (form == FORM_LINE_STRP) {
                hf_cursor strings = section_at(lines->debug_line_str, hf_cursor_u32(tables));
                text = hf_cursor_c_string(&strings);
            } else if (form == FORM_UDATA) {
                number = hf_cursor_varint(tables);
            } else if (form == FORM_DATA1 || form == FORM_DATA2) {
                number = form == FORM_DATA1 ? hf_cursor_u8(tables) : hf_cursor_u16(tables);
            } else {
                hf_cursor_bytes(tables, form == FORM_DATA16 ? 16 : UINT64_MAX);
            }
            found.path = index == wanted && content == CONTENT_PATH ? text : found.path;
            found.directory = index == wanted && content == CONTENT_DIRECTORY ? number : found.directory;
        }
    }
    return found;
}

/* The same before version 5, where entries count from 1 and a file has three numbers. */
static table_entry read_plain_table(hf_cursor *tables, bool of_files, uint64_t wanted)
{
    table_entry found = {{"", 0}, 0};
    for (uint64_t index = 1;; index++) {
        table_entry entry = {hf_cursor_c_string(tables), 0};
        if (entry.path.length == 0)
            return found;
        if (of_files) {
            entry.directory = hf_cursor_varint(tables);
            hf_cursor_varint(tables);
            hf_cursor_varint(tables);
        }
        found = index == wanted ? entry : found;
    }
}

static table_entry read_table(const hf_dwarf_lines *lines, const unit *header, hf_cursor *tables, bool of_files,
                              uint64_t wanted)
{
    return header->version >= 5 ? read_described_table(lines, tables, wanted)
                                : read_plain_table(tables, of_files, wanted);
}

/* Directory 0 is where the compiler ran; without it, the name is as the compiler was given it. */
static void append_file(const hf_dwarf_lines *lines, const unit *header, uint32_t number, hf_buffer *file)
{
    hf_cursor tables = header->tables;
    read_table(lines, header, &tables, false, 0);
    table_entry entry = read_table(lines, header, &tables, true, number);
    if (entry.directory && !hf_slice_starts_with(entry.path, "/")) {
        tables = header->tables;
        hf_slice directory = read_table(lines, header, &tables, false, entry.directory).path;
        hf_buffer_append(file, directory.text, directory.length);
        hf_buffer_u8(file, '/');
    }
    hf_buffer_append(file, entry.path.text, entry.path.length);
}

uint32_t hf_dwarf_lines_find_row(const hf_dwarf_lines *lines, uint64_t address, hf_buffer *file, uint64_t *end_out)
{
    size_t rank = hf_address_table_rank(&lines->by_address, (uintptr_t)address + 1);
    if (rank == 0)
        return 0;

    hf_line_row row = lines->checkpoints.items[lines->by_address.items[rank - 1].value];
    hf_cursor section = section_at(lines->debug_line, row.unit);
    unit header;
    if (!read_unit(&section, &header))
        return 0;
    hf_cursor program = header.program;
    hf_cursor_bytes(&program, row.resume - hf_cursor_offset(&program));

    hf_line_row covering = row;
    for (step_result result = ROW; row.address <= address; result = next_row(&header, &program, &row)) {
        if (result != ROW)
            return 0;
        covering = row;
    }
    append_file(lines, &header, covering.file, file);
    *end_out = row.address;
    return covering.line;
}

uint32_t hf_dwarf_lines_find(const hf_dwarf_lines *lines, uint64_t address, hf_buffer *file)
{
    uint64_t end;
    return hf_dwarf_lines_find_row(lines, address, file, &end);
}
