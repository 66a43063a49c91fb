/* A copy of this process, which writes a snapshot while the program goes on. */
#ifndef HF_RECORDER_CORE_PROCESS_COPY_H
#define HF_RECORDER_CORE_PROCESS_COPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each copy can cost as much memory as the program changes while it lives. */
enum {
    HF_MAX_PROCESS_COPIES = 3
};

/* Runs `work` in a copy of this process that has only the calling thread and the one descriptor. There malloc must not
 * be called, but base/memory.h works. False if no copy can be made. One caller at a time. */
bool hf_process_copy_start(void (*work)(void *context), void *context, int kept_descriptor);

/* Waits until at most that many copies run, and returns how many do. Any thread may call it. */
size_t hf_process_copy_wait(size_t at_most);

/* The size of a block that malloc returned. */
size_t hf_malloc_block_bytes(uintptr_t address);

void hf_yield_processor(void);

#endif
