/* Numbers the sampled blocks, keeps the table of live ones, and queues their events for the writer.
 *
 * Its lock is the innermost of the process: the holder calls nothing but the kernel. So it can be taken whatever locks
 * malloc's caller has, and fork need not wait for it. */
#ifndef HF_RECORDER_NATIVE_LEDGER_H
#define HF_RECORDER_NATIVE_LEDGER_H

#include "core/native_sampler.h"

typedef struct {
    uint64_t time;
    uint64_t id;
    uint64_t bytes;
    uint64_t samples; /* 0 for the end of a block */
    size_t depth;
    uintptr_t stack[];
} hf_native_event;

/* Gives the block its id. `stack` is innermost first. */
void hf_ledger_begin(hf_native_block block, bool is_mapping, const uintptr_t *stack, size_t depth);

/* A block leaves the table before its memory is freed, as another thread may get the address at once. It is then
 * either ended or, if the call has failed, restored. See block_table.h for the first two. */
bool hf_ledger_take(uintptr_t address, hf_native_block *block_out);
bool hf_ledger_take_mapping(uintptr_t address, size_t bytes, hf_native_block *block_out);
void hf_ledger_end(hf_native_block block);
void hf_ledger_restore(hf_native_block block);

/* Whether so much is queued that it should not wait for the next tick. */
bool hf_ledger_is_crowded(void);

/* Visits the queued events in order, and says whether any was lost since the last call. One caller at a time. */
bool hf_ledger_drain(void (*visit)(const hf_native_event *event));

uint64_t hf_ledger_memory(void);

/* In a fork: drops the parent's events. Its blocks stay in the table, but their ends are not written. */
void hf_ledger_forked(void);

#endif
