/* The registers of x86-64, and the sizes of its code. */
#ifndef HF_ARCH_X86_64_REGISTERS_H
#define HF_ARCH_X86_64_REGISTERS_H

#include <stdint.h>

#define HF_PROCESSOR_NAME "x86-64"
#define HF_BY_PROCESSOR(x86_64, arm64) (x86_64)
#define HF_CODE_ADDRESS_MASK UINTPTR_MAX

enum {
    HF_GENERAL_REGISTERS = 16,
    HF_ARGUMENT_REGISTERS = 10, /* of OCaml's calling convention */
    HF_HAS_LINK_REGISTER = 0,
    HF_NAME_PIECE_BYTES = 0,
    HF_JUMP_MAX_BYTES = 14,
    HF_TRAP_STUB_BYTES = 512,
    HF_CALL_REACH_BYTES = 1 << 30,
};

/* DWARF's numbers. */
enum {
    HF_DWARF_STACK_POINTER = 7,
    HF_DWARF_HANDLER = 11,
    HF_DWARF_RETURN_ADDRESS = 16,
    HF_DWARF_ADDRESS = 16,
    HF_DWARF_REGISTER_COUNT,
    HF_KEPT_REGISTER_COUNT = 7,
};

/* Those that a caller can rely on: rbx, rbp, r12 to r15, and last the return address. */
#define HF_KEPT_REGISTERS 3, 6, 12, 13, 14, 15, HF_DWARF_RETURN_ADDRESS

/* They are saved at the top of a frame. */
typedef int8_t hf_saved_slot;

/* The result of a system call, in the context of a signal on Linux. */
#define HF_SIGNAL_RESULT(context) ((int64_t)(context).uc_mcontext.gregs[REG_RAX])

/* In the order in which ptrace and core files give them. Those that every processor has are named by their roles. */
typedef struct {
    uint64_t r15, domain_state, r13, r12, rbp, rbx, r11, r10, r9, r8, result, rcx, rdx, rsi, rdi;
    uint64_t system_call; /* -1 outside one */
    uint64_t address, cs, flags, stack_pointer, ss, thread_pointer, gs_base, ds, es, fs, gs;
} hf_registers;

/* In the order in which OCaml saves them for the collector. */
#define HF_COLLECTOR_REGISTERS(from)                                                                                   \
    (from).result, (from).rbx, (from).rdi, (from).rsi, (from).rdx, (from).rcx, (from).r8, (from).r9, (from).r12,       \
        (from).r13, (from).r10, (from).r11, (from).rbp

#endif
