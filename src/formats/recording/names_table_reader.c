#include "formats/recording/names_table_reader.h"

typedef struct {
    hf_cursor *bytes;
    hf_names_table *table;
    hf_type_number greatest_type;
    size_t roles_read;
    size_t immediates_read;
} table_reader;

typedef hf_error *item_reader(table_reader *reader);

static uint32_t read_number(table_reader *reader)
{
    return (uint32_t)hf_cursor_varint_below(reader->bytes, UINT32_MAX);
}

static hf_type_number note_type(table_reader *reader, hf_type_number type)
{
    reader->greatest_type = HF_MAX(reader->greatest_type, type);
    return type;
}

/* `first` is the count of the vector to which `read_item` adds. */
static hf_error *read_list(table_reader *reader, item_reader *read_item, size_t first, hf_item_range *range_out)
{
    *range_out = (hf_item_range){(uint32_t)first, read_number(reader)};
    for (uint32_t index = 0; index < range_out->count && !reader->bytes->problem; index++)
        HF_TRY(read_item(reader));
    return NULL;
}

static hf_error *read_slot(table_reader *reader)
{
    hf_unit_slot slot = {.name = hf_cursor_string(reader->bytes)};
    slot.type = note_type(reader, read_number(reader));
    uint32_t flags = read_number(reader);
    slot.is_spread_module = flags & 1;
    slot.is_module = flags & 2;
    return hf_vector_push(&reader->table->slots, slot);
}

static hf_error *read_site(table_reader *reader)
{
    hf_typed_site site = {.line = read_number(reader)};
    site.start_column = read_number(reader);
    site.end_column = read_number(reader);
    site.type = note_type(reader, read_number(reader));
    return hf_vector_push(&reader->table->sites, site);
}

static hf_error *read_unit(table_reader *reader)
{
    hf_names_table *table = reader->table;
    hf_slice name = hf_cursor_string(reader->bytes);
    hf_string_id number;
    HF_TRY(hf_strings_intern(&table->unit_names, name.text, name.length, &number));
    if (number != table->units.count + 1)
        hf_cursor_fail(reader->bytes, "a unit has no name of its own");

    hf_named_unit unit;
    HF_TRY(read_list(reader, read_slot, table->slots.count, &unit.slots));
    HF_TRY(read_list(reader, read_site, table->sites.count, &unit.sites));
    return hf_vector_push(&table->units, unit);
}

static hf_error *read_field(table_reader *reader)
{
    hf_type_field field = {.label = hf_cursor_string(reader->bytes)};
    field.type = note_type(reader, read_number(reader));
    return hf_vector_push(&reader->table->fields, field);
}

static hf_error *read_case(table_reader *reader)
{
    hf_type_case added = {.tag = read_number(reader)};
    added.words = read_number(reader);
    HF_TRY(read_list(reader, read_field, reader->table->fields.count, &added.fields));
    return hf_vector_push(&reader->table->cases, added);
}

static hf_error *read_type(table_reader *reader)
{
    hf_type_layout type = {.name = hf_cursor_string(reader->bytes)};
    type.cell = hf_cursor_string(reader->bytes);
    type.is_partial = read_number(reader) & 1;
    uint32_t otherwise = read_number(reader);
    type.has_otherwise = otherwise != 0;
    type.otherwise = note_type(reader, otherwise - type.has_otherwise);
    HF_TRY(read_list(reader, read_case, reader->table->cases.count, &type.cases));
    if (type.cases.count > UINT8_MAX + 1)
        hf_cursor_fail(reader->bytes, "a type has more cases than there are tags");
    return hf_vector_push(&reader->table->types, type);
}

static hf_error *read_related(table_reader *reader)
{
    return hf_vector_push(&reader->table->related, note_type(reader, read_number(reader)));
}

static hf_error *read_role(table_reader *reader)
{
    if (reader->roles_read == reader->table->types.count) {
        hf_cursor_fail(reader->bytes, "there are more roles than types");
        return NULL;
    }
    hf_type_layout *type = &reader->table->types.items[reader->roles_read++];
    type->family = read_number(reader);
    uint32_t role = read_number(reader);
    type->role = role < HF_TYPE_ROLE_COUNT ? (hf_type_role)role : HF_TYPE_PLAIN;
    return read_list(reader, read_related, reader->table->related.count, &type->related);
}

static hf_error *read_constant(table_reader *reader)
{
    hf_type_constant constant = {.number = hf_cursor_signed_varint(reader->bytes)};
    constant.name = hf_cursor_string(reader->bytes);
    return hf_vector_push(&reader->table->constants, constant);
}

static hf_error *read_immediates(table_reader *reader)
{
    if (reader->immediates_read == reader->table->types.count) {
        hf_cursor_fail(reader->bytes, "there are more lists of constants than types");
        return NULL;
    }
    hf_type_layout *type = &reader->table->types.items[reader->immediates_read++];
    uint32_t kind = read_number(reader);
    type->immediates = kind < HF_IMMEDIATES_COUNT ? (hf_immediates)kind : HF_IMMEDIATES_UNKNOWN;
    return read_list(reader, read_constant, reader->table->constants.count, &type->constants);
}

static hf_error *read_variable(table_reader *reader)
{
    hf_place_variable variable = {.name = hf_cursor_string(reader->bytes)};
    variable.type = note_type(reader, read_number(reader));
    variable.is_argument = read_number(reader) & 1;
    return hf_vector_push(&reader->table->variables, variable);
}

static hf_error *read_place(table_reader *reader)
{
    hf_names_table *table = reader->table;
    hf_slice key = hf_cursor_string(reader->bytes);
    hf_string_id number;
    HF_TRY(hf_strings_intern(&table->place_keys, key.text, key.length, &number));
    if (number != table->places.count + 1)
        hf_cursor_fail(reader->bytes, "a place has no key of its own");

    hf_named_place place = {.own_type = note_type(reader, read_number(reader))};
    HF_TRY(read_list(reader, read_variable, table->variables.count, &place.variables));
    return hf_vector_push(&table->places, place);
}

hf_error *hf_names_table_read(hf_cursor *bytes, hf_names_table *table)
{
    table_reader reader = {bytes, table};
    hf_item_range range;
    HF_TRY(read_list(&reader, read_unit, 0, &range));
    HF_TRY(read_list(&reader, read_type, 0, &range));

    /* An older table ends before any of these. */
    item_reader *const later_lists[] = {read_unit, read_role, read_place, read_immediates};
    for (size_t index = 0; index < HF_COUNT(later_lists) && hf_cursor_remaining(bytes); index++)
        HF_TRY(read_list(&reader, later_lists[index], 0, &range));
    if (reader.greatest_type > table->types.count)
        hf_cursor_fail(bytes, "a type is used but not defined");
    return NULL;
}
