/* The registers of x86-64, and the sizes of its code. */
#ifndef HF_ARCH_X86_64_REGISTERS_H
#define HF_ARCH_X86_64_REGISTERS_H

#include <stdint.h>

enum {
    HF_ARGUMENT_REGISTERS = 10, /* of OCaml's calling convention */
    HF_JUMP_MAX_BYTES = 14,
    HF_TRAP_STUB_BYTES = 48,
    HF_CALL_REACH_BYTES = 1 << 30,
};

/* DWARF's numbers. */
enum {
    HF_DWARF_STACK_POINTER = 7,
    HF_DWARF_HANDLER = 11,
    HF_DWARF_ADDRESS = 16,
    HF_DWARF_REGISTER_COUNT,
    HF_KEPT_REGISTER_COUNT = 7,
};

/* Those that a caller can rely on: rbx, rbp, r12 to r15, and last the return address. */
#define HF_KEPT_REGISTERS 3, 6, 12, 13, 14, 15, HF_DWARF_ADDRESS

/* Their places in the context of a signal on Linux, by DWARF's number. */
#define HF_SIGNAL_REGISTERS                                                                                            \
    REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, \
        REG_R13, REG_R14, REG_R15, REG_RIP

/* In the order in which ptrace and core files give them. */
typedef struct {
    uint64_t r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi;
    uint64_t system_call; /* -1 outside one */
    uint64_t rip, cs, flags, rsp, ss, fs_base, gs_base, ds, es, fs, gs;
} hf_registers;

/* In the order in which OCaml saves them for the collector. */
#define HF_COLLECTOR_REGISTERS(from)                                                                                   \
    (from).rax, (from).rbx, (from).rdi, (from).rsi, (from).rdx, (from).rcx, (from).r8, (from).r9, (from).r12,          \
        (from).r13, (from).r10, (from).r11, (from).rbp

#endif
