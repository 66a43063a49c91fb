/* CPU samples for the portable build, taken at the runtime's safe points.
 *
 * POSIX's profiling timer would interrupt system calls, and outlast exec to kill the next program. So no signal is
 * sent. A thread of ours only tells the runtime that SIGURG has come, and the runtime calls our handler at its next
 * safe point. That reads the running thread's CPU clock, and gives the stack the time since the thread's last sample.
 * Hooks set apart what the collector and the recorder have taken of it.
 *
 * A stack therefore has only OCaml's frames, and code without a safe point counts as the code that follows it. Time
 * that no safe point accounts for is recorded without a stack. */
#ifndef HF_RECORDER_OCAML_LIBRARY_CPU_H
#define HF_RECORDER_OCAML_LIBRARY_CPU_H

#include <stdbool.h>

/* Whether samples are asked for and can be taken. If so, the caller must give the runtime a handler for SIGURG that
 * calls hf_cpu_sampler_take, and then start. */
bool hf_cpu_sampler_prepare(void);
void hf_cpu_sampler_start(void);
void hf_cpu_sampler_take(void);

/* It must come before the runtime's end. */
void hf_cpu_sampler_stop(void);

#endif
