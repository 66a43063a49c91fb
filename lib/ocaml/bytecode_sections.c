#include "ocaml/bytecode_sections.h"

#include "ocaml/marshal.h"

enum {
    TRAILER_BYTES = 16,
    DESCRIPTOR_BYTES = 8,
    MAX_SECTIONS = 64,
    WORDS_COMPARED_AT_ONCE = 1 << 14,
};

/* Fields of the compiler's records. */
enum {
    EVENT_OFFSET = 0,
    EVENT_LOCATION = 2,
    EVENT_KIND,
    EVENT_FUNCTION,
    EVENT_VARIABLES = 8,

    POSITION_FILE = 0,
    POSITION_LINE,
    POSITION_LINE_START,
    POSITION_OFFSET,

    MAP_LEFT = 0,
    MAP_KEY,
    MAP_DATA,
    MAP_RIGHT,

    /* Ident.tbl, whose entries start with the identifier and end with the data and the entry that they hide. */
    TABLE_LEFT = 0,
    TABLE_ENTRY,
    TABLE_RIGHT,
};

/* The marks of objects. A string's is its number among the names. */
enum {
    VISITED = 1
};

typedef struct {
    uint64_t start;
    uint64_t end;
} extent;

typedef struct {
    hf_bytecode_sections *sections;
    hf_bytecode_file file;
    hf_marshal data;
    hf_u32_vector unvisited;
} reader;

void hf_bytecode_sections_deinit(hf_bytecode_sections *sections)
{
    hf_strings_deinit(&sections->names);
    hf_map_deinit(&sections->units);
    hf_vector_deinit(&sections->events);
    hf_vector_deinit(&sections->variables);
    hf_strings_deinit(&sections->variable_names);
}

static hf_marshalled field(const reader *state, hf_marshalled block, uint32_t index)
{
    return hf_marshal_field(&state->data, block, index);
}

static int32_t number_in(const reader *state, hf_marshalled block, uint32_t index)
{
    return hf_marshal_natural(field(state, block, index));
}

/* True once for each block, so that shared parts are read once and a cycle ends. */
static bool is_new(const reader *state, hf_marshalled block)
{
    hf_marshal_object *object = hf_marshal_object_of(&state->data, block);
    if (!object || object->mark || hf_marshal_string(&state->data, block).length > 0)
        return false;
    object->mark = VISITED;
    return true;
}

static hf_error *intern(const reader *state, hf_marshalled string, hf_string_id *name_out)
{
    hf_slice text = hf_marshal_string(&state->data, string);
    hf_marshal_object *object = text.length > 0 ? hf_marshal_object_of(&state->data, string) : NULL;
    if (object && !object->mark)
        HF_TRY(hf_strings_intern(&state->sections->names, text.text, text.length, &object->mark));
    *name_out = object ? object->mark : 0;
    return NULL;
}

/* A key is an identifier or a variant, and either starts with the name. */
static hf_error *read_units(reader *state, hf_marshalled table)
{
    state->unvisited.count = 0;
    HF_TRY(hf_vector_push(&state->unvisited, field(state, table, 1)));
    while (state->unvisited.count > 0) {
        hf_marshalled node = state->unvisited.items[--state->unvisited.count];
        if (!is_new(state, node))
            continue;
        hf_string_id name;
        HF_TRY(intern(state, field(state, field(state, node, MAP_KEY), 0), &name));
        if (name && number_in(state, node, MAP_DATA) >= 0)
            HF_TRY(hf_map_put(&state->sections->units, (uint64_t)number_in(state, node, MAP_DATA), name));
        HF_TRY(hf_vector_push(&state->unvisited, field(state, node, MAP_LEFT)));
        HF_TRY(hf_vector_push(&state->unvisited, field(state, node, MAP_RIGHT)));
    }
    return NULL;
}

static hf_error *read_entries(reader *state, hf_marshalled entry, uint32_t offset)
{
    while (is_new(state, entry)) {
        uint32_t size = hf_marshal_object_of(&state->data, entry)->size;
        hf_slice name = hf_marshal_string(&state->data, field(state, field(state, entry, 0), 0));
        int32_t depth = number_in(state, entry, size - 2);
        hf_bytecode_variable variable = {offset, (uint32_t)depth};
        HF_TRY(hf_strings_intern(&state->sections->variable_names, name.text, name.length, &variable.name));
        if (depth > 0)
            HF_TRY(hf_vector_push(&state->sections->variables, variable));
        entry = field(state, field(state, entry, size - 1), 0);
    }
    return NULL;
}

static hf_error *read_variables(reader *state, hf_marshalled table, uint32_t offset)
{
    state->unvisited.count = 0;
    HF_TRY(hf_vector_push(&state->unvisited, table));
    while (state->unvisited.count > 0) {
        hf_marshalled node = state->unvisited.items[--state->unvisited.count];
        if (!is_new(state, node))
            continue;
        HF_TRY(read_entries(state, field(state, node, TABLE_ENTRY), offset));
        HF_TRY(hf_vector_push(&state->unvisited, field(state, node, TABLE_LEFT)));
        HF_TRY(hf_vector_push(&state->unvisited, field(state, node, TABLE_RIGHT)));
    }
    return NULL;
}

static hf_bytecode_event_kind kind_of(hf_marshalled kind)
{
    if (hf_marshal_natural(kind) < 0)
        return HF_EVENT_AFTER;
    return hf_marshal_natural(kind) == 0 ? HF_EVENT_BEFORE : HF_EVENT_PSEUDO;
}

/* What the compiler made up has no place in the source, but its variables count. */
static hf_error *read_event(reader *state, hf_marshalled event, uint32_t unit_start)
{
    int32_t position = number_in(state, event, EVENT_OFFSET);
    if (position < 0)
        return NULL;
    hf_bytecode_event found = {.offset = (uint32_t)(((uint64_t)unit_start + (uint32_t)position) / sizeof(int32_t))};
    HF_TRY(read_variables(state, field(state, field(state, event, EVENT_VARIABLES), 0), found.offset));

    hf_marshalled start = field(state, field(state, event, EVENT_LOCATION), 0);
    hf_marshalled end = field(state, field(state, event, EVENT_LOCATION), 1);
    int32_t line_start = number_in(state, start, POSITION_LINE_START);
    if (number_in(state, start, POSITION_LINE) <= 0 || number_in(state, start, POSITION_OFFSET) < 0 || line_start < 0)
        return NULL;
    found.line = (uint32_t)number_in(state, start, POSITION_LINE);
    found.start_column = (uint32_t)HF_MAX(number_in(state, start, POSITION_OFFSET) - line_start, 0);
    found.end_column = (uint32_t)HF_MAX(number_in(state, end, POSITION_OFFSET) - line_start, 0);
    found.kind = kind_of(field(state, event, EVENT_KIND));
    HF_TRY(intern(state, field(state, event, EVENT_FUNCTION), &found.function));
    HF_TRY(intern(state, field(state, start, POSITION_FILE), &found.file));
    return hf_vector_push(&state->sections->events, found);
}

/* Takes the next bytes of an extent. */
static hf_cursor take(const reader *state, extent *from, uint64_t length)
{
    bool is_within = length <= from->end - from->start;
    const uint8_t *bytes = is_within ? state->file.read(state->file.context, from->start, (size_t)length) : NULL;
    hf_cursor cursor = hf_cursor_over(bytes, bytes ? (size_t)length : 0, from->start);
    if (bytes)
        from->start += length;
    else
        hf_cursor_fail(&cursor, is_within ? "it cannot be read" : "a section ends inside a value");
    return cursor;
}

static hf_error *take_number(const reader *state, extent *from, uint32_t *number_out)
{
    hf_cursor cursor = take(state, from, sizeof *number_out);
    *number_out = hf_cursor_big_endian(&cursor, sizeof *number_out);
    return hf_cursor_error(&cursor);
}

static hf_error *take_value(reader *state, extent *from, hf_marshalled *value_out)
{
    hf_cursor cursor = take(state, from, HF_MARSHAL_HEADER_BYTES);
    uint32_t length = hf_marshal_read_header(&cursor);
    HF_TRY(hf_cursor_error(&cursor));
    cursor = take(state, from, length);
    return hf_marshal_read(&state->data, &cursor, value_out);
}

/* Each unit has the start of its code, a list of events, and a list of directories. */
static hf_error *read_events(reader *state, extent section)
{
    uint32_t units;
    HF_TRY(take_number(state, &section, &units));
    for (; units > 0; units--) {
        uint32_t start;
        hf_marshalled list;
        HF_TRY(take_number(state, &section, &start));
        HF_TRY(take_value(state, &section, &list));
        for (; is_new(state, list); list = field(state, list, 1))
            HF_TRY(read_event(state, field(state, list, 0), start));
        HF_TRY(take_value(state, &section, &list));
    }
    return NULL;
}

static hf_error *check_code(const reader *state, extent section, const hf_running_code *code)
{
    bool is_same = section.end - section.start == (uint64_t)code->count * sizeof(int32_t);
    for (size_t index = 0; is_same && index < code->count;) {
        hf_cursor part =
            take(state, &section, HF_MIN(code->count - index, (size_t)WORDS_COMPARED_AT_ONCE) * sizeof(int32_t));
        HF_TRY(hf_cursor_error(&part));
        for (; hf_cursor_remaining(&part) > 0; index++) {
            uint32_t word = hf_cursor_u32(&part);
            is_same &= word == (uint32_t)code->words[index] ||
                       (word < HF_OPCODE_COUNT && code->read_as[word] == code->words[index]);
        }
    }
    return is_same ? NULL : hf_error_create(HF_ERROR_UNRECOGNISED, "it has changed since the program started");
}

typedef struct {
    extent code;
    extent symbols;
    extent events;
} contents;

/* The file ends in the sections, their names and lengths, their number, and a magic text. */
static hf_error *find_sections(const reader *state, contents *found)
{
    uint64_t size = state->file.size;
    hf_cursor trailer = take(state, &(extent){size - HF_MIN(size, (uint64_t)TRAILER_BYTES), size}, TRAILER_BYTES);
    uint32_t count = hf_cursor_big_endian(&trailer, 4);
    if (!hf_slice_starts_with((hf_slice){(const char *)trailer.next, hf_cursor_remaining(&trailer)}, HF_BYTECODE_MAGIC))
        return hf_error_create(HF_ERROR_UNRECOGNISED, "it does not end as a bytecode executable does");

    uint64_t end = size - TRAILER_BYTES;
    if (count > MAX_SECTIONS || (uint64_t)count * DESCRIPTOR_BYTES > end)
        return hf_error_create(HF_ERROR_DAMAGED, "its number of sections is wrong");
    uint64_t table = end - (uint64_t)count * DESCRIPTOR_BYTES;
    for (uint64_t section_end = table; end > table; end -= DESCRIPTOR_BYTES) {
        hf_cursor descriptor = take(state, &(extent){end - DESCRIPTOR_BYTES, end}, DESCRIPTOR_BYTES);
        hf_slice name = {(const char *)descriptor.next, 4};
        hf_cursor_bytes(&descriptor, name.length);
        uint32_t length = hf_cursor_big_endian(&descriptor, 4);
        if (length > section_end)
            hf_cursor_fail(&descriptor, "a section is longer than the file");
        HF_TRY(hf_cursor_error(&descriptor));

        extent section = {section_end - length, section_end};
        section_end = section.start;
        if (hf_slice_equals(name, "CODE"))
            found->code = section;
        else if (hf_slice_equals(name, "SYMB"))
            found->symbols = section;
        else if (hf_slice_equals(name, "DBUG"))
            found->events = section;
    }
    return NULL;
}

/* Of the events at one place, that before an expression comes last. */
static int compare_events(const void *left_item, const void *right_item)
{
    const hf_bytecode_event *left = left_item;
    const hf_bytecode_event *right = right_item;
    if (left->offset != right->offset)
        return HF_COMPARE(left->offset, right->offset);
    if (left->kind != right->kind)
        return HF_COMPARE((unsigned)right->kind, (unsigned)left->kind);
    return HF_COMPARE(hf_pair(left->line, left->start_column), hf_pair(right->line, right->start_column));
}

static int compare_variables(const void *left_item, const void *right_item)
{
    const hf_bytecode_variable *left = left_item;
    const hf_bytecode_variable *right = right_item;
    return HF_COMPARE(left->offset, right->offset);
}

static hf_error *read_file(reader *state, const hf_running_code *code)
{
    contents found = {0};
    HF_TRY(find_sections(state, &found));
    if (found.code.end)
        HF_TRY(check_code(state, found.code, code));
    if (found.symbols.end) {
        hf_marshalled table;
        HF_TRY(take_value(state, &found.symbols, &table));
        HF_TRY(read_units(state, table));
    }
    if (found.events.end)
        HF_TRY(read_events(state, found.events));
    hf_vector_sort(&state->sections->events, compare_events);
    hf_vector_sort(&state->sections->variables, compare_variables);
    return NULL;
}

static hf_error *finish(reader *state, hf_error *error)
{
    hf_marshal_deinit(&state->data);
    hf_vector_deinit(&state->unvisited);
    return error;
}

hf_error *hf_bytecode_sections_read(hf_bytecode_sections *sections, hf_bytecode_file file, const hf_running_code *code)
{
    reader state = {sections, file};
    return finish(&state, read_file(&state, code));
}

static const uint8_t *read_memory(void *bytes, uint64_t offset, size_t length)
{
    (void)length;
    return (const uint8_t *)bytes + offset;
}

/* It is a list or an array of pairs, and either starts with that of the units. */
static hf_error *read_table(reader *state)
{
    hf_marshalled table;
    HF_TRY(take_value(state, &(extent){0, state->file.size}, &table));
    hf_marshalled first = field(state, table, 0);
    if (!hf_slice_equals(hf_marshal_string(&state->data, field(state, first, 0)), "SYMB"))
        return hf_error_create(HF_ERROR_DAMAGED, "its table of sections lacks the symbols");
    return read_units(state, field(state, first, 1));
}

hf_error *hf_bytecode_sections_read_table(hf_bytecode_sections *sections, const void *table, size_t length)
{
    reader state = {sections, {read_memory, (void *)table, length}};
    return finish(&state, read_table(&state));
}
