/* A hash table from 64-bit keys to 64-bit values, with linear probing. Every key is valid; a zeroed map is empty.
 *
 * A pointer to a value lasts until the next insertion or removal. */
#ifndef HF_BASE_MAP_H
#define HF_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    uint64_t key;
    uint64_t value;
} hf_map_entry;

typedef struct {
    /* `capacity` slots in which key 0 means empty, then one slot for the real key 0. */
    hf_map_entry *entries;
    size_t capacity;
    size_t count;
    bool has_zero;
} hf_map;

void hf_map_deinit(hf_map *map);

static inline uint64_t hf_hash_u64(uint64_t value)
{
    value = (value ^ (value >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
    return value ^ (value >> 29);
}

/* A place in a table of 2 to the power of `bits`. */
static inline size_t hf_hash_slot(uint64_t key, unsigned bits)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

uint64_t hf_hash_bytes(const void *bytes, size_t length);

/* Two 32-bit numbers as one key. */
static inline uint64_t hf_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The key's value, or NULL. */
static inline uint64_t *hf_map_find(const hf_map *map, uint64_t key)
{
    if (map->count == 0)
        return NULL;
    if (key == 0)
        return map->has_zero ? &map->entries[map->capacity].value : NULL;

    size_t mask = map->capacity - 1;
    for (size_t slot = (size_t)hf_hash_u64(key) & mask; map->entries[slot].key; slot = (slot + 1) & mask) {
        if (map->entries[slot].key == key)
            return &map->entries[slot].value;
    }
    return NULL;
}

/* The key's value, added as 0 if it was absent; NULL when memory runs out. */
uint64_t *hf_map_slot(hf_map *map, uint64_t key);
hf_error *hf_map_put(hf_map *map, uint64_t key, uint64_t value) HF_MUST_USE;

/* Whether the key was there. `value_out` may be NULL. */
bool hf_map_remove(hf_map *map, uint64_t key, uint64_t *value_out);

/* The next entry in no particular order, or NULL. `*position` starts at 0. */
hf_map_entry *hf_map_next(const hf_map *map, size_t *position);

#endif
