#include "recording/root_set.h"

typedef struct {
    uint32_t kind;
    hf_string_id name;
    int32_t slot;
    uint32_t location;
    hf_string_id thread;
} description;

void hf_root_set_deinit(hf_root_set *set)
{
    hf_strings_deinit(&set->texts);
    hf_strings_deinit(&set->descriptions);
    hf_vector_deinit(&set->held);
}

static hf_error *intern_text(hf_root_set *set, const char *text, hf_string_id *number_out)
{
    return hf_strings_intern(&set->texts, text, text ? strlen(text) : 0, number_out);
}

hf_error *hf_root_set_add(hf_root_set *set, hf_snapshot_root root, uintptr_t value)
{
    description key = {.kind = root.kind, .slot = root.slot, .location = root.location};
    hf_string_id number;
    HF_TRY(intern_text(set, root.name, &key.name));
    HF_TRY(intern_text(set, root.thread, &key.thread));
    HF_TRY(hf_strings_intern(&set->descriptions, &key, sizeof key, &number));
    return hf_vector_push(&set->held, (hf_address_entry){number, value});
}

hf_error *hf_root_set_write(hf_root_set *set, hf_snapshot_writer *writer,
                            hf_error *(*add_edge)(void *context, uintptr_t value), void *context)
{
    HF_TRY(hf_address_table_sort(&set->held));
    for (size_t index = 0; index < set->held.count; index++) {
        const hf_address_entry *entry = &set->held.items[index];
        if (index == 0 || entry[-1].address != entry->address) {
            description key;
            memcpy(&key, hf_strings_text(&set->descriptions, (hf_string_id)entry->address), sizeof key);
            hf_snapshot_root root = {(hf_root_kind)key.kind, hf_strings_text(&set->texts, key.name), key.slot,
                                     key.location, hf_strings_text(&set->texts, key.thread)};
            hf_snapshot_writer_root(writer, &root);
        }
        HF_TRY(add_edge(context, entry->value));
    }
    set->held.count = 0;
    return NULL;
}
