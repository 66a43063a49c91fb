/* A number for each block that a walk has found, by address, without writing to the heap. A zeroed table is empty.
 *
 * Blocks are two words apart at least, so each pair of words gets one slot. The slots are kept by region, and only the
 * pages of them that are touched take memory: a quarter of the size of the live heap's pages, or half with 32 bits. */
#ifndef HF_RECORDING_BLOCK_NUMBERS_H
#define HF_RECORDING_BLOCK_NUMBERS_H

#include "base/address_space.h"
#include "base/map.h"

enum {
    HF_REGION_BYTES = 32 << 20,
    HF_REGION_PAGE_BYTES = 4096,
    HF_GRANULE_BYTES = 2 * HF_WORD_BYTES,
};

typedef struct {
    uint8_t page_marks[HF_REGION_BYTES / HF_REGION_PAGE_BYTES]; /* the walker's own; 0 at first */
    uint32_t numbers[HF_REGION_BYTES / HF_GRANULE_BYTES];       /* 0 until the block is found */
} hf_region;

typedef struct {
    hf_map regions;
} hf_block_numbers;

void hf_block_numbers_deinit(hf_block_numbers *table);

/* NULL unless the region has been added. */
static inline hf_region *hf_block_numbers_find(const hf_block_numbers *table, uintptr_t address)
{
    const uint64_t *region = hf_map_find(&table->regions, address / HF_REGION_BYTES);
    return region ? (hf_region *)(uintptr_t)*region : NULL;
}

/* Finds or adds the region. NULL when memory runs out. */
hf_region *hf_block_numbers_add(hf_block_numbers *table, uintptr_t address);

/* Marks every page that the range touches. */
hf_error *hf_block_numbers_mark(hf_block_numbers *table, uintptr_t start, uintptr_t end, uint8_t mark) HF_MUST_USE;

static inline uint32_t *hf_region_number(hf_region *region, uintptr_t address)
{
    return &region->numbers[address % HF_REGION_BYTES / HF_GRANULE_BYTES];
}

static inline uint8_t *hf_region_mark(hf_region *region, uintptr_t address)
{
    return &region->page_marks[address % HF_REGION_BYTES / HF_REGION_PAGE_BYTES];
}

/* 0 unless the block has been found. */
static inline uint32_t hf_block_number(const hf_block_numbers *table, uintptr_t address)
{
    hf_region *region = hf_block_numbers_find(table, address);
    return region ? *hf_region_number(region, address) : 0;
}

#endif
