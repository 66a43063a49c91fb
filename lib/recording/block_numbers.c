#include "recording/block_numbers.h"

#include "base/memory.h"

void hf_block_numbers_deinit(hf_block_numbers *table)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&table->regions, &position));)
        hf_free((void *)(uintptr_t)entry->value);
    hf_map_deinit(&table->regions);
}

hf_region *hf_block_numbers_add(hf_block_numbers *table, uintptr_t address)
{
    uint64_t *region = hf_map_slot(&table->regions, address / HF_REGION_BYTES);
    if (!region)
        return NULL;
    if (!*region)
        *region = (uintptr_t)hf_new(hf_region);
    return (hf_region *)(uintptr_t)*region;
}

hf_error *hf_block_numbers_mark(hf_block_numbers *table, uintptr_t start, uintptr_t end, uint8_t mark)
{
    for (uintptr_t page = start - start % HF_REGION_PAGE_BYTES; page < end; page += HF_REGION_PAGE_BYTES) {
        hf_region *region = hf_block_numbers_add(table, page);
        if (!region)
            return &hf_out_of_memory;
        *hf_region_mark(region, page) = mark;
    }
    return NULL;
}
