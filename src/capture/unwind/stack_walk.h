/* The whole stack of a stopped thread of a Windows program, through OCaml, C, callbacks and fibers. */
#ifndef HF_CAPTURE_UNWIND_STACK_WALK_H
#define HF_CAPTURE_UNWIND_STACK_WALK_H

#include "capture/unwind/machine.h"

typedef hf_vector(uintptr_t) hf_stack_keys;

/* Appends the thread's address plus HF_STOPPED_HERE, then each return address. A walk that does not reach the start of
 * the thread ends in HF_INCOMPLETE_KEY. */
hf_error *hf_stack_walk(const hf_walked_program *program, hf_machine machine, hf_stack_keys *keys) HF_MUST_USE;

#endif
