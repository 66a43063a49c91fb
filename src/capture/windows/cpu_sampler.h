/* Samples the CPU time of the OCaml programs in a job, from outside: nothing is loaded into them or written to them. */
#ifndef HF_CAPTURE_WINDOWS_CPU_SAMPLER_H
#define HF_CAPTURE_WINDOWS_CPU_SAMPLER_H

#include "os/windows/win32.h"

/* Resumes the suspended `program`, and appends samples to the recording at `path` until it ends. `job` may be NULL, and
 * then its children are missed. After an error the program runs on, and may still be running. */
hf_error *hf_cpu_sampler_run(const PROCESS_INFORMATION *program, HANDLE job, const char *path) HF_MUST_USE;

#endif
