/* Splits x86-64 machine code into instructions: all that ocamlopt and the runtime's assembly use, but no AVX. */
#ifndef HF_ARCH_X86_64_INSTRUCTION_H
#define HF_ARCH_X86_64_INSTRUCTION_H

#include "arch/arch.h"

/* As instructions and unwind data number them. */
typedef enum {
    HF_RAX,
    HF_RCX,
    HF_RDX,
    HF_RBX,
    HF_RSP,
    HF_RBP,
    HF_RSI,
    HF_RDI,
    HF_R8,
    HF_R9,
    HF_R10,
    HF_R11,
    HF_R12,
    HF_R13,
    HF_R14,
    HF_R15,
    HF_REGISTER_COUNT,
    HF_NO_REGISTER = HF_REGISTER_COUNT,
} hf_register;

typedef struct {
    uintptr_t next;  /* the address of the following instruction */
    unsigned opcode; /* with its escape bytes, such as 0x0F84; 0x50 for any push of a register, and so on */
    bool is_wide;    /* it works on 64 bits */
    bool has_f3_prefix;
    unsigned extension;  /* the three bits of `reg`, where they are part of the opcode */
    hf_register reg;     /* the register in the operand byte, or in the opcode */
    hf_register operand; /* the other operand, if that is a register */
    hf_register base;    /* if the other operand is the memory at exactly base + displacement */
    bool is_relative;    /* if it is the memory at next + displacement */
    int32_t displacement;
    int64_t immediate;
} hf_instruction;

/* False for bytes that are absent, or no instruction that is known here. */
bool hf_instruction_decode(hf_address_space *space, uintptr_t address, hf_instruction *instruction_out);

#endif
