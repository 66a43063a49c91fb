#include "arch/stopped_thread.h"

#ifdef HF_ARCH_X86_64

hf_call_place hf_arch_place_of_return(hf_address_space *memory, const hf_registers *registers)
{
    return (hf_call_place){hf_space_word(memory, registers->stack_pointer), registers->stack_pointer + HF_WORD_BYTES};
}

/* What was saved is current if it describes a call that has not returned, and no OCaml code runs below that call. */
hf_c_entry hf_arch_entry_on_shared_stack(const hf_thread_in_c *thread, hf_call_place saved, uintptr_t handler)
{
    uintptr_t start = thread->registers->stack_pointer;
    if (saved.stack_pointer > start && handler >= saved.stack_pointer &&
        hf_space_word(thread->memory, saved.stack_pointer - HF_WORD_BYTES) == saved.return_address)
        return (hf_c_entry){HF_ENTERED_BY_RUNTIME};
    if (handler < start)
        return (hf_c_entry){HF_NOT_FROM_OCAML};

    hf_c_entry entry = {HF_ENTERED_DIRECTLY, {thread->registers->address, start}};
    for (uintptr_t slot; (slot = hf_find_on_stack(thread->memory, start, handler, thread->compiled));) {
        start = slot + HF_WORD_BYTES;
        entry.place = (hf_call_place){hf_space_word(thread->memory, slot), start};
        uintptr_t callee = hf_arch_call_target(thread->memory, entry.place.return_address);
        if (callee && !hf_code_range_holds(thread->compiled, callee))
            break;
    }
    return entry;
}

hf_c_entry hf_arch_entry_on_c_stack(const hf_thread_in_c *thread, uintptr_t top)
{
    uintptr_t caller = hf_space_word(thread->memory, top - HF_WORD_BYTES);
    if (!hf_code_range_holds(thread->compiled, caller))
        return (hf_c_entry){HF_ENTERED_BY_RUNTIME};
    return (hf_c_entry){HF_ENTERED_DIRECTLY, {caller, thread->registers->rbx}};
}

#endif
