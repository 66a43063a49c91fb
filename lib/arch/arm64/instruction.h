/* Decodes the arm64 instructions that move control, addresses and words. Of any other it tells only what it writes. */
#ifndef HF_ARCH_ARM64_INSTRUCTION_H
#define HF_ARCH_ARM64_INSTRUCTION_H

#include "arch/arch.h"

enum {
    HF_ARM64_BYTES = 4, /* of every instruction */
    HF_ARM64_PAGE_BYTES = 1 << 12,
};

/* Instructions write both the stack pointer and the zero register as 31. Here the latter is no register. */
enum {
    HF_X_PRIMITIVE = 8, /* the C function, in a call of caml_c_call */
    HF_X_SCRATCH = 16,
    HF_X_SECOND_SCRATCH,
    HF_X_FIRST_KEPT = 19,
    HF_X_YOUNG = 27,
    HF_X_FRAME = 29,
    HF_X_LINK,
    HF_X_STACK,
    HF_X_NONE,
};

typedef enum {
    HF_ARM64_OTHER, /* it may write `first` and `second` */
    HF_ARM64_CALL,  /* these three go to `target`, or with a `base` to where that points */
    HF_ARM64_JUMP,
    HF_ARM64_RETURN,
    HF_ARM64_BRANCH,  /* to `target`, on a condition */
    HF_ARM64_ADDRESS, /* first = target */
    HF_ARM64_ADD,     /* first = base + offset, which is also a move */
    HF_ARM64_LOAD,    /* these two access base + offset, and then add `step` to the base */
    HF_ARM64_STORE,
} hf_arm64_kind;

typedef enum {
    HF_IF_NOT_BELOW = 2,
    HF_IF_BELOW = 3,
    HF_IF_ABOVE = 8,
    HF_IF_NOT_ABOVE = 9,
    HF_IF_REGISTER_SAYS = 16,
} hf_arm64_condition;

typedef struct {
    hf_arm64_kind kind;
    unsigned first; /* registers; a floating-point one is none */
    unsigned second;
    unsigned base;
    int32_t offset;
    int32_t step;
    unsigned word_count; /* that an access moves whole, to or from general registers at a known offset */
    uintptr_t target;
    unsigned condition;
} hf_arm64_instruction;

/* 0, which is no instruction, where the bytes are absent or the address is not one that an instruction can have. */
uint32_t hf_arm64_word(hf_address_space *space, uintptr_t address);

hf_arm64_instruction hf_arm64_decode(hf_address_space *space, uintptr_t address);

/* The same, but it looks through the jump by which a linker has moved a load or a store out of line. */
hf_arm64_instruction hf_arm64_decode_as_compiled(hf_address_space *space, uintptr_t address);

static inline bool hf_arm64_writes(const hf_arm64_instruction *instruction, unsigned number)
{
    bool is_named = instruction->first == number || instruction->second == number;
    return (is_named && instruction->kind != HF_ARM64_STORE) || (instruction->step && instruction->base == number);
}

#endif
