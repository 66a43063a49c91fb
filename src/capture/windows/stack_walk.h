/* The whole stack of a stopped thread of a Windows program, through OCaml, C, callbacks and fibers. */
#ifndef HF_CAPTURE_WINDOWS_STACK_WALK_H
#define HF_CAPTURE_WINDOWS_STACK_WALK_H

#include "arch/x86_64/unwind.h"
#include "ocaml/frames.h"

typedef struct {
    hf_address_space *space;
    const hf_ocaml_frames *frames;
    const hf_ocaml_layout *fibers; /* NULL for a runtime without them */
    uintptr_t glue_start;          /* as for the emulator */
    uintptr_t glue_end;
    const hf_pe_image *(*image_at)(void *context, uintptr_t address); /* NULL outside all of them */
    void *context;
} hf_walked_program;

typedef hf_vector(uintptr_t) hf_stack_keys;

/* Appends the thread's address plus HF_STOPPED_HERE, then each return address. A walk that does not reach the start of
 * the thread ends in HF_INCOMPLETE_KEY. */
hf_error *hf_stack_walk(const hf_walked_program *program, hf_machine machine, hf_stack_keys *keys) HF_MUST_USE;

#endif
