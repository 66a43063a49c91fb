/* Stops and releases the threads of another process.
 *
 * Nothing here leaves a trace that would outlive us: no signal is sent, no breakpoint or single step is set, and a
 * signal that is on its way stays with the kernel. So if we die at any moment, the kernel lets the process go on. */
#ifndef HF_CAPTURE_ATTACH_LINUX_TRACEE_H
#define HF_CAPTURE_ATTACH_LINUX_TRACEE_H

#include "capture/attach/linux/image.h"

typedef struct {
    hf_native_thread thread;
    bool is_stopped;    /* otherwise only asked to */
    int signal;         /* that it was about to take */
    bool hides_signals; /* its system call was made to start again, even after a handler */
} hf_held_thread;

/* Zeroed but for the pid, it holds no thread. */
typedef struct {
    int pid;
    hf_vector(hf_held_thread) held;
    hf_vector(hf_call_sighting) sightings; /* of each thread that was ever held */
    bool is_suspended;                     /* by a signal such as SIGSTOP, so it won't run when released */
} hf_tracee;

/* Releases all. */
void hf_tracee_deinit(hf_tracee *tracee);

/* Stops each thread that is not held yet. */
hf_error *hf_tracee_stop(hf_tracee *tracee) HF_MUST_USE;
void hf_tracee_release_thread(hf_tracee *tracee, int id);
void hf_tracee_release(hf_tracee *tracee);

/* Whether the thread was asleep in a system call when it was stopped, or was waiting for a lock or handing one on. */
bool hf_thread_was_waiting(hf_address_space *memory, const hf_registers *registers);

/* The error for an errno from tracing or reading the process. */
hf_error *hf_tracee_refusal(int pid, int cause) HF_MUST_USE;

/* The number after a label such as "TracerPid:" in the process's status, or 0. */
uint64_t hf_process_status(int pid, const char *label);

#endif
