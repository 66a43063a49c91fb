/* The instructions of OCaml's interpreter, reduced to what they do to the stack, the accumulator and the course of the
 * program. scripts/describe-ocaml checks the numbers that are named here against each version. */
#ifndef HF_OCAML_OPCODES_H
#define HF_OCAML_OPCODES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HF_OPCODE_ACC0 = 0,
    HF_OPCODE_POP = 19,
    HF_OPCODE_RETURN = 40,
    HF_OPCODE_GRAB = 42,
    HF_OPCODE_PUSHOFFSETCLOSURE0 = 50,
    HF_OPCODE_C_CALL1 = 93,
    HF_OPCODE_C_CALL2,
    HF_OPCODE_GETPUBMET = 141, /* its second operand is a cache, which is 0 in the file */
    HF_OPCODE_COUNT_IN_4 = 149,
    HF_OPCODE_COUNT = 153,

    HF_POP_WORDS = 2,
};

/* What an instruction does after any push, and before it pops. Most leave a new value in the accumulator. */
typedef enum {
    HF_DOES_COMPUTE,
    HF_DOES_KEEP,     /* the accumulator */
    HF_DOES_LOAD,     /* the word of the stack that `number` counts from its top */
    HF_DOES_ASSIGN,   /* to that word */
    HF_DOES_UNPACK,   /* loads field `number` of the running closure */
    HF_DOES_RECUR,    /* loads the closure that lies `number` fields from the running one */
    HF_DOES_BLOCK,    /* of tag 0, from the `number` values on top */
    HF_DOES_CLOSURE,  /* for its target, from the `number` values on top */
    HF_DOES_CLOSURES, /* the same for several targets, and it pushes them after popping */
    HF_DOES_BEGIN_CALL,
    HF_DOES_BEGIN_TRY, /* its target is the handler */
    HF_DOES_BRANCH,    /* to a target, or to the next instruction */
    HF_DOES_JUMP,      /* to a target */
    HF_DOES_RETURN,    /* also by a tail call; the frame has `number` words */
    HF_DOES_LEAVE,     /* in another way */
    HF_DOES_PUBLISH,   /* stores the accumulator in slot `number` of the global data */
} hf_operation_effect;

typedef struct {
    uint32_t words;
    hf_operation_effect effect;
    bool pushes; /* the accumulator, first */
    uint32_t pops;
    int32_t number;

    /* These words each hold a distance from the first of them. */
    uint32_t first_target;
    uint32_t target_count;
} hf_operation;

/* False if there is no whole instruction at that offset. */
bool hf_operation_decode(const int32_t *code, size_t words, uint32_t offset, hf_operation *instruction_out);

static inline uint32_t hf_operation_target(const int32_t *code, const hf_operation *instruction, uint32_t index)
{
    return instruction->first_target + (uint32_t)code[instruction->first_target + index];
}

#endif
