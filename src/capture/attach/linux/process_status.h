/* What Linux says of another process. */
#ifndef HF_CAPTURE_ATTACH_LINUX_PROCESS_STATUS_H
#define HF_CAPTURE_ATTACH_LINUX_PROCESS_STATUS_H

#include <stdint.h>

#include "base/error.h"

/* The error for an errno from tracing or reading the process. */
hf_error *hf_tracee_refusal(int pid, int cause) HF_MUST_USE;

/* The number after a label such as "TracerPid:" in the process's status, or 0. */
uint64_t hf_process_status(int pid, const char *label);

#endif
