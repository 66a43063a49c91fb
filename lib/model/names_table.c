#include "model/names_table.h"

void hf_names_table_deinit(hf_names_table *table)
{
    hf_buffer_deinit(&table->bytes);
    hf_strings_deinit(&table->unit_names);
    hf_vector_deinit(&table->units);
    hf_vector_deinit(&table->slots);
    hf_vector_deinit(&table->sites);
    hf_vector_deinit(&table->types);
    hf_vector_deinit(&table->cases);
    hf_vector_deinit(&table->fields);
    hf_vector_deinit(&table->related);
    hf_strings_deinit(&table->place_keys);
    hf_vector_deinit(&table->places);
    hf_vector_deinit(&table->variables);
    hf_vector_deinit(&table->constants);
    *table = (hf_names_table){0};
}

const hf_named_unit *hf_names_table_unit(const hf_names_table *table, hf_slice name)
{
    hf_string_id number;
    bool found = hf_strings_find(&table->unit_names, name.text, name.length, &number);
    return found && number != 0 ? &table->units.items[number - 1] : NULL;
}

const hf_named_place *hf_names_table_place(const hf_names_table *table, hf_slice key)
{
    hf_string_id number;
    bool found = hf_strings_find(&table->place_keys, key.text, key.length, &number);
    return found && number != 0 ? &table->places.items[number - 1] : NULL;
}

const hf_type_case *hf_names_table_case(const hf_names_table *table, const hf_type_layout *type, uint32_t tag,
                                        uint64_t words)
{
    for (uint32_t index = 0; index < type->cases.count; index++) {
        const hf_type_case *candidate = &table->cases.items[type->cases.first + index];
        if (candidate->tag == tag && (candidate->words == 0 || candidate->words == words))
            return candidate;
    }
    return NULL;
}
