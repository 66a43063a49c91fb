/* A copy of this process, which writes a snapshot while the program goes on. */
#ifndef HF_RECORDER_CORE_PROCESS_COPY_H
#define HF_RECORDER_CORE_PROCESS_COPY_H

#include "os/os.h"

/* Each copy can cost as much memory as the program changes while it lives. */
enum {
    HF_MAX_PROCESS_COPIES = 3
};

#ifdef __linux__

/* Runs `work` in a copy of this process that has only the calling thread and the one descriptor. There malloc must not
 * be called, but base/memory.h works. False if no copy can be made. One caller at a time. */
bool hf_process_copy_start(void (*work)(void *context), void *context, int kept_descriptor);

/* Waits until at most that many copies run, and returns how many do. Any thread may call it. */
size_t hf_process_copy_wait(size_t at_most);

#else

/* Other systems have no child that the program cannot notice, so snapshots are written in place. */
static inline bool hf_process_copy_start(void (*work)(void *context), void *context, int kept_descriptor)
{
    (void)work;
    (void)context;
    (void)kept_descriptor;
    return false;
}

static inline size_t hf_process_copy_wait(size_t at_most)
{
    (void)at_most;
    return 0;
}

#endif

#endif
