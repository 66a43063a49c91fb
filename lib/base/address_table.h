/* Pairs that are added in any order, sorted once by address and then searched. A zeroed table is empty. */
#ifndef HF_BASE_ADDRESS_TABLE_H
#define HF_BASE_ADDRESS_TABLE_H

#include "base/vector.h"

typedef struct {
    uintptr_t address;
    uintptr_t value;
} hf_address_entry;

typedef hf_vector(hf_address_entry) hf_address_table;

/* Entries with equal addresses keep their order. Unlike qsort, it takes memory only through base/memory.h. */
hf_error *hf_address_table_sort(hf_address_table *table) HF_MUST_USE;

/* The number of entries whose address is lower. */
size_t hf_address_table_rank(const hf_address_table *table, uintptr_t address);

/* The first entry at exactly this address, or NULL. */
const hf_address_entry *hf_address_table_find(const hf_address_table *table, uintptr_t address);

#endif
