/* Windows cannot copy a process, so snapshots are written in place. */
#include "core/process_copy.h"

#include <malloc.h>
#include <windows.h>

bool hf_process_copy_start(void (*work)(void *context), void *context, int kept_descriptor)
{
    (void)work;
    (void)context;
    (void)kept_descriptor;
    return false;
}

size_t hf_process_copy_wait(size_t at_most)
{
    (void)at_most;
    return 0;
}

size_t hf_malloc_block_bytes(uintptr_t address)
{
    size_t bytes = _msize((void *)address);
    return bytes == (size_t)-1 ? 0 : bytes;
}

void hf_yield_processor(void)
{
    SwitchToThread();
}
