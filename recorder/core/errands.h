/* Work that comes from outside the program, yet must be done where its collector could run.
 *
 * There are two ways to such a point, and an errand takes whichever opens first. The runtime is nudged, so that a
 * thread that runs the program's code calls hf_errands_run soon. If none has by the next look, the program is probably
 * in a system call, and a thread of ours borrows the runtime; the program waits for it only if the call returns
 * meanwhile. Neither way needs samples, a signal or a debugger, and neither interrupts a system call.
 *
 * Nothing here takes a lock. */
#ifndef HF_RECORDER_CORE_ERRANDS_H
#define HF_RECORDER_CORE_ERRANDS_H

#include "core/control.h"

/* The language's share. */
typedef struct {
    void (*nudge)(void); /* may be called in a signal handler */

    /* On a thread of its own: takes the runtime if it comes free while errands wait, and runs them. It may be NULL. */
    void (*borrow)(void);
} hf_runtime_access;

typedef struct {
    const hf_control_job *job; /* NULL for a signal's errand */
    const void *context;       /* for the snapshot policy */

    /* The program is in a system call, or about to be. Its C code may point into the heap, so nothing must move, and
     * the thread may be unknown to the runtime, so no callback must run. */
    bool is_in_call;
} hf_errand;

typedef void hf_errand_work(const hf_errand *errand);

/* `access` must last. */
void hf_errands_start(const hf_runtime_access *access);

bool hf_errands_can_borrow(void);
bool hf_errands_are_waiting(void);
bool hf_errands_have_borrower(void);

/* It keeps errno. */
void hf_errands_run(const void *context, bool is_in_call);

/* For a verb's `advance`. It gives HF_JOB_DONE once `work` has returned. */
hf_job_state hf_errand_advance(hf_control_job *job, hf_errand_work *work);

/* For a signal. The first is safe in its handler, and the second is for a thread of ours from then on. */
void hf_errand_post_for_signal(hf_errand_work *work);
void hf_errand_pursue_for_signal(void);

#endif
