#include "base/address_table.h"

enum {
    DIGIT_BITS = 8,
    DIGIT_COUNT = 1 << DIGIT_BITS,
};

static void sort_by_digit(const hf_address_entry *from, hf_address_entry *to, size_t count, unsigned shift)
{
    size_t next[DIGIT_COUNT + 1] = {0};
    for (size_t index = 0; index < count; index++)
        next[(from[index].address >> shift) % DIGIT_COUNT + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
        next[digit] += next[digit - 1];
    for (size_t index = 0; index < count; index++)
        to[next[(from[index].address >> shift) % DIGIT_COUNT]++] = from[index];
}

hf_error *hf_address_table_sort(hf_address_table *table)
{
    uintptr_t varying_bits = 0;
    for (size_t index = 1; index < table->count; index++)
        varying_bits |= table->items[index].address ^ table->items[0].address;
    if (!varying_bits)
        return NULL;

    hf_address_entry *spare = hf_array_new(hf_address_entry, table->count);
    if (!spare)
        return &hf_out_of_memory;

    for (unsigned shift = 0; shift < sizeof varying_bits * 8; shift += DIGIT_BITS) {
        if ((varying_bits >> shift) % DIGIT_COUNT == 0)
            continue;
        hf_address_entry *unsorted = table->items;
        sort_by_digit(unsorted, spare, table->count, shift);
        table->items = spare;
        spare = unsorted;
    }
    table->capacity = table->count;
    hf_free(spare);
    return NULL;
}

size_t hf_address_table_rank(const hf_address_table *table, uintptr_t address)
{
    size_t low = 0;
    size_t high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const hf_address_entry *hf_address_table_find(const hf_address_table *table, uintptr_t address)
{
    size_t rank = hf_address_table_rank(table, address);
    return rank < table->count && table->items[rank].address == address ? &table->items[rank] : NULL;
}
