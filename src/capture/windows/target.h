/* Another process as the sampler sees it: its memory, its executable and DLLs, and the names of its code.
 *
 * Code and tables do not change, so what is read from an image is kept. All other memory is kept for one sample. */
#ifndef HF_CAPTURE_WINDOWS_TARGET_H
#define HF_CAPTURE_WINDOWS_TARGET_H

#include "capture/unwind/machine.h"
#include "ocaml/code_names.h"
#include "os/windows/win32.h"

typedef struct hf_target hf_target;

typedef struct {
    uint64_t parent_pid;
    const char *executable;
    const char *command_line;
} hf_target_identity;

/* Gives NULL and no error for a program that is not OCaml; a stripped one also gets a notice. HF_ERROR_ABSENT means
 * that the process is gone, not of 64 bits, or still being created. The handle must outlive the target. */
hf_error *hf_target_create(HANDLE process, hf_target **target_out) HF_MUST_USE;
void hf_target_destroy(hf_target *target);

hf_target_identity hf_target_identify(hf_target *target);

/* The program as it is now: call it after stopping a thread. */
const hf_walked_program *hf_target_look(hf_target *target);

/* The executable's names. */
const hf_code_names *hf_target_names(hf_target *target);

/* For the keys of hf_stack_walk. */
hf_code_resolver hf_target_resolver(hf_target *target);

#endif
