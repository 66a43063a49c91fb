/* What the steps of a stack walk share: the program, and the registers of the frame that has been reached. */
#ifndef HF_CAPTURE_UNWIND_MACHINE_H
#define HF_CAPTURE_UNWIND_MACHINE_H

#include "capture/unwind/instruction.h"
#include "ocaml/frames.h"

/* An executable or a DLL, where it is loaded. */
typedef struct {
    uintptr_t base;
    uintptr_t functions; /* the table of those with unwind data */
    uint32_t function_count;
    bool holds_ocaml;
} hf_image;

typedef struct {
    hf_address_space *space;
    const hf_ocaml_frames *frames;
    const hf_ocaml_layout *fibers; /* NULL for a runtime without them */
    uintptr_t glue_start;          /* the runtime's assembly, which passes between OCaml and C */
    uintptr_t glue_end;
    const hf_image *(*image_at)(void *context, uintptr_t address); /* NULL outside all of them */
    void *context;
} hf_walked_program;

typedef struct {
    uintptr_t address;
    uintptr_t registers[HF_REGISTER_COUNT]; /* 0 where unknown */
} hf_machine;

static inline bool hf_is_glue(const hf_walked_program *program, uintptr_t address)
{
    return address >= program->glue_start && address < program->glue_end;
}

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

#endif
