/* Lets the library link on other systems than Linux and Windows, where it records allocations but no snapshots. */
#include "runtime/symbols.h"
#include "snapshot_system.h"

#if !defined(__linux__) && !defined(_WIN32)

#include <sched.h>

hf_error *hf_symbols_load_own(hf_symbols *symbols)
{
    (void)symbols;
    return hf_error_create(HF_ERROR_UNRECOGNISED, "heap snapshots work only on Linux and Windows");
}

bool hf_process_copy_start(void (*work)(void *context), void *context, int kept_descriptor)
{
    (void)work, (void)context, (void)kept_descriptor;
    return false;
}

size_t hf_process_copy_wait(size_t at_most)
{
    (void)at_most;
    return 0;
}

size_t hf_malloc_block_bytes(uintptr_t address)
{
    (void)address;
    return 0;
}

void hf_yield_processor(void)
{
    sched_yield();
}

#endif
