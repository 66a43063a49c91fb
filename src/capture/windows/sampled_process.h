/* Another process as the sampler sees it: its memory, its executable and DLLs, and the names of its code.
 *
 * Code and tables do not change, so what is read from an image is kept. All other memory is kept for one sample. */
#ifndef HF_CAPTURE_WINDOWS_SAMPLED_PROCESS_H
#define HF_CAPTURE_WINDOWS_SAMPLED_PROCESS_H

#include "capture/windows/stack_walk.h"
#include "ocaml/code_names.h"
#include "os/windows/win32.h"

typedef struct hf_sampled_process hf_sampled_process;

typedef struct {
    uint64_t parent_pid;
    const char *executable;
    const char *command_line;
} hf_sampled_process_identity;

/* Gives NULL and no error for a program that is not OCaml; a stripped one also gets a notice. HF_ERROR_ABSENT means
 * that the process is gone, not of 64 bits, or still being created. The handle must outlive the target. */
hf_error *hf_sampled_process_create(HANDLE process, hf_sampled_process **target_out) HF_MUST_USE;
void hf_sampled_process_destroy(hf_sampled_process *target);

hf_sampled_process_identity hf_sampled_process_identify(hf_sampled_process *target);

/* The program as it is now: call it after stopping a thread. */
const hf_walked_program *hf_sampled_process_look(hf_sampled_process *target);

/* The executable's names. */
const hf_code_names *hf_sampled_process_names(hf_sampled_process *target);

/* For the keys of hf_stack_walk. */
hf_code_resolver hf_sampled_process_resolver(hf_sampled_process *target);

#endif
