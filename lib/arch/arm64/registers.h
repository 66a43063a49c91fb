/* The registers of arm64, and the sizes of its code. */
#ifndef HF_ARCH_ARM64_REGISTERS_H
#define HF_ARCH_ARM64_REGISTERS_H

#include <stdint.h>

#define HF_PROCESSOR_NAME "arm64"
#define HF_BY_PROCESSOR(x86_64, arm64) (arm64)

/* In the bits above these, C keeps the signature of a saved return address, and OCaml 5.5 its collector's mark. */
#define HF_CODE_ADDRESS_MASK (((uintptr_t)1 << 48) - 1)

enum {
    HF_GENERAL_REGISTERS = 32,  /* with the stack pointer */
    HF_ARGUMENT_REGISTERS = 16, /* of OCaml's calling convention */
    HF_HAS_LINK_REGISTER = 1,
    HF_NAME_PIECE_BYTES = 80, /* see ocaml/long_names.h */
    HF_JUMP_MAX_BYTES = 16,
    HF_TRAP_STUB_BYTES = 32,
    HF_CALL_REACH_BYTES = 96 << 20,
};

/* DWARF's numbers. */
enum {
    HF_DWARF_HANDLER = 16,
    HF_DWARF_RETURN_ADDRESS = 30,
    HF_DWARF_STACK_POINTER,
    HF_DWARF_ADDRESS,
    HF_DWARF_REGISTER_COUNT,
    HF_KEPT_REGISTER_COUNT = 4,
};

/* Those that a caller can rely on and that rules use: x19 and x21 in OCaml's, x29, and last the return address. */
#define HF_KEPT_REGISTERS 19, 21, 29, HF_DWARF_RETURN_ADDRESS

/* They are saved at the bottom of a frame, however large it is. */
typedef int16_t hf_saved_slot;

/* The result of a system call, in the context of a signal on Linux. */
#define HF_SIGNAL_RESULT(context) ((int64_t)(context).uc_mcontext.regs[0])

/* Up to the flags, in the order in which ptrace and core files give them. */
typedef struct {
    union {
        uint64_t x[28];
        uint64_t result;
    };
    uint64_t domain_state, frame_pointer, link, stack_pointer, address, flags;
    uint64_t thread_pointer;
} hf_registers;

/* In the order in which OCaml saves them for the collector. */
#define HF_COLLECTOR_REGISTERS(from)                                                                                   \
    (from).x[0], (from).x[1], (from).x[2], (from).x[3], (from).x[4], (from).x[5], (from).x[6], (from).x[7],            \
        (from).x[8], (from).x[9], (from).x[10], (from).x[11], (from).x[12], (from).x[13], (from).x[14], (from).x[15],  \
        (from).x[19], (from).x[20], (from).x[21], (from).x[22], (from).x[23], (from).x[24], (from).x[25]

#endif
