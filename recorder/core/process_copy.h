/* A copy of this process, which writes a snapshot while the program goes on. */
#ifndef HF_RECORDER_CORE_PROCESS_COPY_H
#define HF_RECORDER_CORE_PROCESS_COPY_H

#include "base/system.h"
#include "os/os.h"

/* Each copy can cost as much memory as the program changes while it lives. */
enum {
    HF_MAX_PROCESS_COPIES = 3
};

typedef struct {
    void (*work)(void *context);
    void *context;
    int kept_descriptor;
    uint64_t allowance; /* the bytes that it may allocate */
} hf_copy_task;

#ifdef HF_USES_LINUX

/* Runs the task in a copy of this process that has only the calling thread and the one descriptor. There malloc must
 * not be called, but base/memory.h works. False if no copy can be made. One caller at a time. */
bool hf_process_copy_start(hf_copy_task task);

/* Waits until at most that many copies run, and returns how many do. Any thread may call it, like the next three. */
size_t hf_process_copy_wait(size_t at_most);

/* At most how much the program has changed since the latest copy was made, and so no longer shares with it. */
uint64_t hf_process_copy_changed_bytes(void);

/* The signal that has killed a copy since the last call, or 0. */
int hf_process_copy_fatal_signal(void);

/* Copies that have ended are left as zombies, since their time would otherwise count as that of the program's children.
 * This waits for all and lets go of them, for when the process is about to end. */
void hf_process_copy_release(void);

#else

/* Other systems have no child that the program cannot notice, so snapshots are written in place. */
static inline bool hf_process_copy_start(hf_copy_task task)
{
    (void)task;
    return false;
}

static inline size_t hf_process_copy_wait(size_t at_most)
{
    (void)at_most;
    return 0;
}

static inline uint64_t hf_process_copy_changed_bytes(void)
{
    return 0;
}

static inline int hf_process_copy_fatal_signal(void)
{
    return 0;
}

static inline void hf_process_copy_release(void)
{
}

#endif

#endif
