/* The sampler of C's memory, a library that `holdfast run --native` preloads.
 *
 * Each word is sampled with the same chance, so each thread counts down the words before its next sample. That, and one
 * look at the table of blocks in free, is all that most calls cost. A sample is unwound at once, and is named and
 * written later: by a thread of ours, or by the program's when many are queued.
 *
 * LOCKS. Our callers may hold any lock of the program or the C library, so the order is theirs, the dynamic linker's
 * (loader.h), the platform's, the allocator's, and last the ledger's. An allocator that maps memory holds its own, and
 * is let through untouched. So is a thread that is in the sampler already, and any process that no fork handler has
 * prepared: the child of vfork, and a snapshot's copy.
 *
 * Nothing here changes errno, or is a point of cancellation. */
#ifndef HF_RECORDER_NATIVE_SAMPLER_H
#define HF_RECORDER_NATIVE_SAMPLER_H

#include "base/compiler.h"
#include "native/block_table.h"

#define HF_EXPORTED __attribute__((visibility("default")))
#define HF_CALLER ((uintptr_t)__builtin_return_address(0))

/* The words that this thread may allocate before it has to ask. */
extern _Thread_local intptr_t hf_native_countdown __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Counts a request. If it is due, hf_native_allocated must follow, even if the request fails. */
static inline bool hf_native_is_due(size_t bytes)
{
    return HF_UNLIKELY((hf_native_countdown -= (intptr_t)((bytes + sizeof(uintptr_t) - 1) / sizeof(uintptr_t))) < 0);
}

/* Gives `block` back. */
void *hf_native_allocated(void *block, size_t bytes, uintptr_t caller);

/* As in ledger.h: a block is taken before it is freed, and then settled. */
bool hf_native_take(const void *address, hf_native_block *block_out);
void hf_native_settle(hf_native_block block, bool is_freed);
void hf_native_end(const void *address);

static inline void hf_native_before_free(const void *address)
{
    if (HF_UNLIKELY(hf_block_table_is_near((uintptr_t)address)))
        hf_native_end(address);
}

void hf_native_mapped(const void *address, size_t bytes, uintptr_t caller);

/* Says whether any of the range was an anonymous mapping. What stays of one counts as mapped anew. */
bool hf_native_before_unmap(const void *address, size_t bytes, uintptr_t caller);

/* Calls the real dlclose. */
int hf_native_unload(int (*close)(void *library), void *library);

/* Whether `attempt` calls our malloc or one of its kin. It is not sampled. */
bool hf_native_sees(void (*attempt)(const void *context), const void *context);

/* `allocator` is the real malloc. Nothing is sampled before the start. */
hf_error *hf_native_prepare(uintptr_t allocator) HF_MUST_USE;
hf_error *hf_native_start(const char *path) HF_MUST_USE;
void hf_native_stop(void);

#endif
