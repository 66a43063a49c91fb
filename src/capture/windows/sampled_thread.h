/* Samples one thread of another process by its CPU time.
 *
 * Windows counts a thread's CPU time in steps of 10 to 16 ms, too coarse to trigger samples. So a thread that is at
 * work has its stack taken at every poll, and each step of its clock is shared out evenly among the stacks that were
 * taken since the last. The totals are then the system's own, at the resolution of the polls. A stack that is found
 * waiting gets no share. */
#ifndef HF_CAPTURE_WINDOWS_SAMPLED_THREAD_H
#define HF_CAPTURE_WINDOWS_SAMPLED_THREAD_H

#include "capture/windows/sampled_process.h"
#include "capture/windows/stack_walk.h"
#include "recording/cpu_writer.h"

typedef struct {
    uint64_t time;
    size_t start; /* in `keys` */
    size_t depth;
} hf_taken_stack;

/* Zeroed but for the handle, which it owns, and the id, it is new. */
typedef struct {
    HANDLE handle;
    DWORD id;
    bool is_named;
    uint64_t cycles;
    uint64_t periods; /* of CPU time, at the last poll */
    uint64_t periods_written;
    uint64_t last_active;
    hf_vector(hf_taken_stack) stacks;
    hf_stack_keys keys;
} hf_sampled_thread;

hf_error *hf_sampled_thread_poll(hf_sampled_thread *thread, hf_sampled_process *target,
                                 hf_event_writer *writer) HF_MUST_USE;

/* Writes the rest of its time, and releases it. */
void hf_sampled_thread_finish(hf_sampled_thread *thread, hf_sampled_process *target, hf_event_writer *writer);

/* The CPU time that a sample stands for. */
uint64_t hf_sampled_thread_period_ns(void);

#endif
