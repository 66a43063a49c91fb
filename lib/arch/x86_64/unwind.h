/* Steps from a frame to its caller on x86-64 Windows: by the system's unwind data, or else by emulating the code. */
#ifndef HF_ARCH_X86_64_UNWIND_H
#define HF_ARCH_X86_64_UNWIND_H

#include "arch/x86_64/instruction.h"
#include "base/address_table.h"

/* An executable or a DLL, where it is loaded. */
typedef struct {
    uintptr_t base;
    uintptr_t functions; /* the table of those with unwind data */
    uint32_t function_count;
    bool holds_ocaml;
} hf_pe_image;

typedef struct {
    hf_address_space *space;
    uintptr_t glue_start; /* the runtime's assembly, which passes between OCaml and C */
    uintptr_t glue_end;

    /* The size of the OCaml frame that makes a call, with the return address; 0 if the call has no descriptor. */
    uint32_t (*frame_bytes)(const void *context, uintptr_t return_address);
    const void *context;
} hf_emulated_program;

typedef struct {
    uintptr_t address;
    uintptr_t registers[HF_REGISTER_COUNT]; /* 0 where unknown */
} hf_machine;

static inline uintptr_t hf_machine_pop(hf_machine *machine, hf_address_space *space)
{
    machine->registers[HF_RSP] += HF_WORD_BYTES;
    return hf_space_word(space, machine->registers[HF_RSP] - HF_WORD_BYTES);
}

/* Returns from an OCaml function whose frame, with the return address, has this size. OCaml keeps no register for its
 * caller but r14, the domain's state. */
static inline void hf_machine_leave_ocaml_frame(hf_machine *machine, hf_address_space *space, uint32_t frame_bytes)
{
    hf_machine caller = {0};
    caller.registers[HF_RSP] = machine->registers[HF_RSP] + frame_bytes - HF_WORD_BYTES;
    caller.registers[HF_R14] = machine->registers[HF_R14];
    caller.address = hf_machine_pop(&caller, space);
    *machine = caller;
}

/* The address of the table's entry for the function that holds `address`, or 0. */
uintptr_t hf_unwind_data_find(hf_address_space *space, const hf_pe_image *image, uintptr_t address);

/* Takes `machine` to the moment after that function has returned. A stopped thread may also be in a prologue or an
 * epilogue. False for data that is not understood. */
bool hf_unwind_data_apply(hf_address_space *space, const hf_pe_image *image, uintptr_t entry, bool is_stopped,
                          hf_machine *machine);

/* It lasts for one walk, since an outer frame's assembly reads what an inner one's has put back. */
typedef struct {
    hf_address_entry entries[2048];
    size_t count;
} hf_store_log;

/* The word at `address` after the first `count` stores; 0 at address 0, which stands for an unknown one. */
uintptr_t hf_store_log_load(const hf_store_log *stores, size_t count, hf_address_space *space, uintptr_t address);

/* Takes `machine` to the moment after the function has returned. False, with nothing changed, if no path shows that. */
bool hf_emulate_return(const hf_emulated_program *program, hf_store_log *stores, hf_machine *machine);

#endif
