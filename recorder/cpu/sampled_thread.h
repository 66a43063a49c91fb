/* Samples one thread's CPU time, without ever interrupting a system call.
 *
 * Two clocks send SIGURG, which a program that resets its signals merely ignores:
 * - A perf event ticks once a period, but only when it finds the thread in user code. It needs no privilege unless
 *   the system forbids perf events altogether.
 * - A CPU timer follows the kernel's own tick, and its signal is sent on the way back to user code. It accounts for
 *   time in the kernel, and without the perf event for all time, at the tick's lower rate.
 * The handler runs on a stack of ours, as a fiber's is small and the runtime's signal stack may be too. */
#ifndef HF_RECORDER_CPU_SAMPLED_THREAD_H
#define HF_RECORDER_CPU_SAMPLED_THREAD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define HF_SAMPLE_SIGNAL SIGURG

/* Once, before any thread is sampled. */
bool hf_sampled_threads_init(void);

/* Samples the calling thread until it ends. `function` is what it was started with, or 0 for the main thread. In a
 * forked child, it goes on with the thread that forked. */
void hf_sampled_thread_start(uintptr_t function);

uint64_t hf_sample_period_ns(void);

/* For an HF_SAMPLE_SIGNAL. */
bool hf_is_sample_signal(const siginfo_t *signal);

/* Takes a sample if the signal is one of ours, and says whether it was. */
bool hf_sampled_thread_signal(const siginfo_t *signal, void *context);

/* sigaltstack for the program: it sees what it asked for, while ours stays unless its own is larger. */
int hf_sampled_thread_signal_stack(const stack_t *wanted, stack_t *previous_out);

/* Whether some thread had to do without the perf event. */
bool hf_sampled_threads_are_coarse(void);

/* In a fork, before its thread starts. */
void hf_sampled_threads_forked(void);

/* Any thread. While the process stands by, no thread has a timer or an event. */
void hf_sampled_threads_switch(bool samples);
bool hf_sampled_threads_stand_by(void);

#endif
