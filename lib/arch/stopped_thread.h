/* How a stopped thread came from OCaml into C. Only a processor with a folder has these. */
#ifndef HF_ARCH_STOPPED_THREAD_H
#define HF_ARCH_STOPPED_THREAD_H

#include "arch/arch.h"

/* A place in an OCaml frame that has made a call. */
typedef struct {
    uintptr_t return_address;
    uintptr_t stack_pointer;
} hf_call_place;

/* Where a return would lead from here. */
hf_call_place hf_arch_place_of_return(hf_address_space *memory, const hf_registers *registers);

typedef struct {
    hf_address_space *memory;
    const hf_registers *registers;
    hf_code_range compiled; /* by ocamlopt */
    hf_code_range glue;     /* the runtime's assembly */
} hf_thread_in_c;

typedef enum {
    HF_ENTERED_BY_RUNTIME, /* so what the runtime has saved is current */
    HF_ENTERED_DIRECTLY,   /* as a [@@noalloc] external is; the place's stack pointer may be too low, or wrong */
    HF_ENTRY_IS_LOST,
    HF_NOT_FROM_OCAML,
} hf_entry_kind;

typedef struct {
    hf_entry_kind kind;
    hf_call_place place;
} hf_c_entry;

/* OCaml 4 runs C on its own stack. `saved` and `handler` are what the domain's state has, which may be stale. */
hf_c_entry hf_arch_entry_on_shared_stack(const hf_thread_in_c *thread, hf_call_place saved, uintptr_t handler);

/* OCaml 5 leaves its fiber for the C stack, at `top`. The place's stack pointer is what the register holds in which
 * the caller kept it; C may have saved that on its stack instead. */
hf_c_entry hf_arch_entry_on_c_stack(const hf_thread_in_c *thread, uintptr_t top);

enum {
    /* No C code is taken to use more stack, nor is more searched. */
    HF_MAX_C_STACK_BYTES = 1 << 20,
};

/* The first word from `start` on that points into the code, or 0. */
static inline uintptr_t hf_find_on_stack(hf_address_space *memory, uintptr_t start, uintptr_t end, hf_code_range code)
{
    for (uintptr_t slot = start; slot < end && slot - start < HF_MAX_C_STACK_BYTES; slot += HF_WORD_BYTES) {
        if (hf_code_range_holds(code, hf_saved_code_address(memory, slot)))
            return slot;
    }
    return 0;
}

#endif
