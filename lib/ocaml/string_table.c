#include "ocaml/string_table.h"

#include "base/memory.h"

/* A block's address is kept above the tag, without the bits that its alignment makes 0. */
enum {
    ADDRESS_BITS = 48,
    TAG_BITS = 18,
    TAG_MASK = (1 << TAG_BITS) - 1,
    ALIGNMENT = 4,
    FIRST_CAPACITY = 16,
};

void hf_string_table_deinit(hf_string_table *table)
{
    for (size_t index = 0; index < HF_STRING_TABLE_PARTS; index++)
        hf_free(table->parts[index].entries);
    *table = (hf_string_table){0};
}

static size_t first_slot(const hf_string_table_part *part, uint64_t entry)
{
    return (size_t)((entry & TAG_MASK) * part->capacity >> TAG_BITS);
}

static size_t next_slot(const hf_string_table_part *part, size_t slot)
{
    return (slot + 1) & (part->capacity - 1);
}

static hf_error *enlarge(hf_string_table_part *part)
{
    hf_string_table_part larger = {.capacity = HF_MAX(2 * part->capacity, (size_t)FIRST_CAPACITY),
                                   .count = part->count};
    larger.entries = hf_array_new(uint64_t, larger.capacity);
    if (!larger.entries)
        return &hf_out_of_memory;
    for (size_t index = 0; index < part->capacity; index++) {
        uint64_t entry = part->entries[index];
        if (!entry)
            continue;
        size_t slot = first_slot(&larger, entry);
        while (larger.entries[slot])
            slot = next_slot(&larger, slot);
        larger.entries[slot] = entry;
    }
    hf_free(part->entries);
    *part = larger;
    return NULL;
}

hf_error *hf_string_table_add(hf_string_table *table, uint64_t hash, uintptr_t block, hf_string_test *is_same,
                              void *context, bool *is_repeat_out)
{
    hf_string_table_part *part = &table->parts[(hash >> TAG_BITS) % HF_STRING_TABLE_PARTS];
    if (part->count * 4 >= part->capacity * 3)
        HF_TRY(enlarge(part));

    uint64_t tag = hash & TAG_MASK;
    size_t slot = first_slot(part, tag);
    *is_repeat_out = true;
    for (uint64_t entry; (entry = part->entries[slot]); slot = next_slot(part, slot)) {
        if ((entry & TAG_MASK) == tag && is_same(context, (uintptr_t)(entry >> TAG_BITS) * ALIGNMENT))
            return NULL;
    }
    *is_repeat_out = false;
    if ((uint64_t)block >> ADDRESS_BITS)
        return NULL;
    part->entries[slot] = (uint64_t)(block / ALIGNMENT) << TAG_BITS | tag;
    part->count++;
    return NULL;
}
