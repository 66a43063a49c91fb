/* Stops and releases the threads of another process; linux/ and windows/ implement it. */
#ifndef HF_CAPTURE_ATTACH_TRACEE_H
#define HF_CAPTURE_ATTACH_TRACEE_H

#include "capture/attach/image.h"

#ifdef __linux__
#include "arch/linux/threads.h"
#endif

typedef struct {
    hf_native_thread thread;
    void *handle;       /* on Windows; the rest is for Linux */
    bool is_stopped;    /* otherwise only asked to */
    int signal;         /* that it was about to take */
    bool hides_signals; /* its system call was made to start again, even after a handler */
} hf_held_thread;

/* Zeroed but for the pid, it holds no thread. */
typedef struct {
    int pid;
    hf_vector(hf_held_thread) held;
    bool is_suspended; /* by a signal such as SIGSTOP or by another tool, so it won't run when released */
#ifdef __linux__
    hf_vector(hf_call_sighting) sightings; /* of each thread that was ever held */
#endif
} hf_tracee;

/* Releases all. */
void hf_tracee_deinit(hf_tracee *tracee);

/* Stops each thread that is not held yet. */
hf_error *hf_tracee_stop(hf_tracee *tracee) HF_MUST_USE;
void hf_tracee_release_thread(hf_tracee *tracee, int id);
void hf_tracee_release(hf_tracee *tracee);

/* Lets the released threads run for less than a millisecond or two. */
void hf_tracee_pause(long nanoseconds);

/* Whether the thread was asleep in a system call when it was stopped, or was waiting for a lock or handing one on. */
bool hf_thread_was_waiting(hf_address_space *memory, const hf_registers *registers);

#endif
