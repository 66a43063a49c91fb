/* Finds the caller of code that has no unwind data, by rehearsing the rest of the function.
 *
 * On Windows neither OCaml code nor the runtime's assembly describes its frames between calls. Scanning the stack would
 * find stale return addresses and invent frames. Instead the instructions are followed from where the thread stands,
 * tracking the stack pointer, until one says where the frame ends: a return, a tail call, or a call with a descriptor.
 * Both arms of a branch are tried, as an arm that raises an exception says nothing.
 *
 * In the runtime's assembly the moves between registers and memory are rehearsed too. That code then itself leads from
 * C's stack to a fiber, from a fiber to its parent and from a callback to C, with no table of any version's layout.
 * Nothing is written to the program: stores go in a log that later loads consult. */
#ifndef HF_CAPTURE_UNWIND_REHEARSAL_H
#define HF_CAPTURE_UNWIND_REHEARSAL_H

#include "capture/unwind/machine.h"

/* It lasts for one walk, since an outer frame's assembly reads what an inner one's has put back. */
typedef struct {
    hf_address_entry entries[2048];
    size_t count;
} hf_store_log;

/* The word at `address` after the first `count` stores; 0 at address 0, which stands for an unknown one. */
uintptr_t hf_store_log_load(const hf_store_log *stores, size_t count, hf_address_space *space, uintptr_t address);

/* Takes `machine` to the moment after the function has returned. False, with nothing changed, if no path shows that. */
bool hf_rehearse_return(const hf_walked_program *program, hf_store_log *stores, hf_machine *machine);

#endif
