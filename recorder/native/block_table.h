/* The sampled blocks that are live, and every anonymous mapping, by address.
 *
 * It is a chained hash table whose entries are never unmapped, and one store adds or removes an entry. So it is whole
 * at every instruction, and can be read without a lock: by every call of free, and by a copy of the process. Those who
 * change it take turns. */
#ifndef HF_RECORDER_NATIVE_BLOCK_TABLE_H
#define HF_RECORDER_NATIVE_BLOCK_TABLE_H

#include <stdatomic.h>

#include "core/native_sampler.h"

enum {
    HF_BLOCK_BUCKET_BITS = 16
};

typedef struct hf_block_entry *_Atomic hf_block_link;
extern hf_block_link hf_block_buckets[1 << HF_BLOCK_BUCKET_BITS] __attribute__((visibility("hidden")));

static inline hf_block_link *hf_block_bucket(uintptr_t address)
{
    return &hf_block_buckets[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HF_BLOCK_BUCKET_BITS)];
}

/* The next four need no turn. The first is all that most calls of free cost, and the second is seldom true in vain. */
static inline bool hf_block_table_is_near(uintptr_t address)
{
    return atomic_load_explicit(hf_block_bucket(address), memory_order_relaxed) != NULL;
}

bool hf_block_table_may_have(uintptr_t address);
void hf_block_table_each(void (*visit)(void *context, const hf_native_block *block), void *context);
uint64_t hf_block_table_memory(void);

/* A mapping may have no samples, and then has no id. False if memory ran out. */
bool hf_block_table_add(hf_native_block block, bool is_mapping);

/* Removes the block that starts there, or a mapping that overlaps the range. False if there is none. */
bool hf_block_table_take(uintptr_t address, hf_native_block *block_out);
bool hf_block_table_take_mapping(uintptr_t address, size_t bytes, hf_native_block *block_out);

/* In a fork that was made during another thread's turn. */
void hf_block_table_repair(void);

#endif
