#include "base/interned.h"

#include <string.h>

void hf_strings_deinit(hf_strings *table)
{
    hf_vector_deinit(&table->strings);
    hf_map_deinit(&table->newest_by_hash);
    hf_arena_deinit(&table->texts);
}

static hf_string_id search_chain(const hf_strings *table, hf_string_id id, const void *bytes, size_t length)
{
    while (id) {
        const hf_string *string = &table->strings.items[id - 1];
        if (string->length == length && memcmp(string->text, bytes, length) == 0)
            break;
        id = string->same_hash;
    }
    return id;
}

static hf_error *find_or_add(hf_strings *table, const void *bytes, size_t length, hf_string_id *id_out)
{
    *id_out = 0;
    if (length == 0)
        return NULL;

    uint64_t *newest = hf_map_slot(&table->newest_by_hash, hf_hash_bytes(bytes, length));
    if (!newest)
        return &hf_out_of_memory;
    *id_out = search_chain(table, (hf_string_id)*newest, bytes, length);
    if (*id_out)
        return NULL;

    if (length >= UINT32_MAX || table->strings.count >= UINT32_MAX - 1)
        return hf_error_create(HF_ERROR_LIMIT, "too many names, or a name that is too long");
    const char *text = hf_arena_duplicate(&table->texts, bytes, length);
    if (!text)
        return &hf_out_of_memory;
    HF_TRY(hf_vector_push(&table->strings, (hf_string){text, (uint32_t)length, (hf_string_id)*newest}));
    *id_out = (hf_string_id)table->strings.count;
    *newest = *id_out;
    return NULL;
}

hf_error *hf_strings_intern(hf_strings *table, const void *bytes, size_t length, hf_string_id *id_out)
{
    HF_TRY(find_or_add(table, bytes, length, id_out));
    return table->asked_for ? hf_map_put(table->asked_for, *id_out, 0) : NULL;
}

bool hf_strings_find(const hf_strings *table, const void *bytes, size_t length, hf_string_id *id_out)
{
    *id_out = 0;
    if (length == 0)
        return true;

    const uint64_t *newest = hf_map_find(&table->newest_by_hash, hf_hash_bytes(bytes, length));
    if (newest)
        *id_out = search_chain(table, (hf_string_id)*newest, bytes, length);
    return *id_out != 0;
}
