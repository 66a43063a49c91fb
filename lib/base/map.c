#include "base/map.h"

#include <string.h>

#include "base/memory.h"

void hf_map_deinit(hf_map *map)
{
    hf_free(map->entries);
    *map = (hf_map){0};
}

uint64_t hf_hash_bytes(const void *bytes, size_t length)
{
    const char *next = bytes;
    uint64_t hash = hf_hash_u64(length + 1);
    for (; length >= 8; next += 8, length -= 8) {
        uint64_t word;
        memcpy(&word, next, 8);
        hash = hf_hash_u64(hash + word);
    }
    uint64_t tail = 0;
    if (length)
        memcpy(&tail, next, length);
    return hf_hash_u64(hf_hash_u64(hash + tail));
}

/* The slot that holds `key`, or the empty one where it belongs. */
static inline hf_map_entry *probe(const hf_map *map, uint64_t key)
{
    if (key == 0)
        return &map->entries[map->capacity];

    size_t mask = map->capacity - 1;
    size_t slot = (size_t)hf_hash_u64(key) & mask;
    while (map->entries[slot].key && map->entries[slot].key != key)
        slot = (slot + 1) & mask;
    return &map->entries[slot];
}

static bool grow(hf_map *map)
{
    hf_map grown = *map;
    grown.capacity = map->capacity ? map->capacity * 2 : 16;
    grown.entries = hf_array_new(hf_map_entry, grown.capacity + 1);
    if (!grown.entries)
        return false;

    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(map, &position));)
        *probe(&grown, entry->key) = *entry;
    hf_free(map->entries);
    *map = grown;
    return true;
}

static HF_ALWAYS_INLINE uint64_t *find_or_add(hf_map *map, uint64_t key)
{
    if (map->count * 3 >= map->capacity * 2 && !grow(map))
        return NULL;

    hf_map_entry *entry = probe(map, key);
    if (key ? entry->key == 0 : !map->has_zero) {
        *entry = (hf_map_entry){key, 0};
        map->has_zero |= key == 0;
        map->count++;
    }
    return &entry->value;
}

uint64_t *hf_map_slot(hf_map *map, uint64_t key)
{
    return find_or_add(map, key);
}

hf_error *hf_map_put(hf_map *map, uint64_t key, uint64_t value)
{
    uint64_t *slot = find_or_add(map, key);
    if (!slot)
        return &hf_out_of_memory;
    *slot = value;
    return NULL;
}

/* Moves later entries of the run back, so that no probe meets the hole before its key. */
static void close_hole(hf_map *map, size_t hole)
{
    size_t mask = map->capacity - 1;
    for (size_t slot = (hole + 1) & mask; map->entries[slot].key; slot = (slot + 1) & mask) {
        size_t home = (size_t)hf_hash_u64(map->entries[slot].key) & mask;
        if (((slot - home) & mask) >= ((slot - hole) & mask)) {
            map->entries[hole] = map->entries[slot];
            hole = slot;
        }
    }
    map->entries[hole].key = 0;
}

bool hf_map_remove(hf_map *map, uint64_t key, uint64_t *value_out)
{
    if (map->count == 0)
        return false;

    hf_map_entry *entry = probe(map, key);
    if (key ? entry->key == 0 : !map->has_zero)
        return false;

    if (value_out)
        *value_out = entry->value;
    map->count--;
    if (key)
        close_hole(map, (size_t)(entry - map->entries));
    else
        map->has_zero = false;
    return true;
}

hf_map_entry *hf_map_next(const hf_map *map, size_t *position)
{
    while (*position < map->capacity) {
        hf_map_entry *entry = &map->entries[(*position)++];
        if (entry->key)
            return entry;
    }
    if (*position == map->capacity && map->has_zero)
        return &map->entries[(*position)++];
    return NULL;
}
