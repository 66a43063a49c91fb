/* A set of allocations' ids, which a copy of the process can fill. A zeroed one is empty and has no room. */
#ifndef HF_RECORDER_OCAML_ID_SET_H
#define HF_RECORDER_OCAML_ID_SET_H

#include "os/os.h"

typedef struct {
    uint8_t *bits;
    uint64_t limit; /* every id is less */
} hf_id_set;

/* It has no room if memory is short. */
static inline hf_id_set hf_id_set_create(uint64_t limit)
{
    uint8_t *bits = hf_platform_shared_memory((size_t)(limit / 8 + 1));
    return (hf_id_set){bits, bits ? limit : 0};
}

static inline void hf_id_set_destroy(hf_id_set *set)
{
    hf_platform_free_shared_memory(set->bits, (size_t)(set->limit / 8 + 1));
    *set = (hf_id_set){0};
}

static inline void hf_id_set_add(const hf_id_set *set, uint64_t id)
{
    if (id < set->limit)
        set->bits[id / 8] |= (uint8_t)(1 << id % 8);
}

static inline bool hf_id_set_has(const hf_id_set *set, uint64_t id)
{
    return id < set->limit && set->bits[id / 8] >> id % 8 & 1;
}

#endif
