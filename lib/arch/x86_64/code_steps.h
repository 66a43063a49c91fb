/* What each instruction of a compilation unit does to the stack and to the flow of control.
 *
 * This reads ocamlopt's code for x86-64 Windows, on any processor. Code there is not described by unwind data, calls
 * through pointers unless it was compiled with -nodynlink, and with MSVC has its jump tables in the midst of it. */
#ifndef HF_ARCH_X86_64_CODE_STEPS_H
#define HF_ARCH_X86_64_CODE_STEPS_H

#include "arch/x86_64/instruction.h"
#include "base/address_table.h"

typedef enum {
    HF_STEP_PLAIN,
    HF_STEP_PADDING,
    HF_STEP_PUSH_HANDLER, /* `target` goes on from the depth before this step */
    HF_STEP_CALL,         /* `target` is 0 for a closure */
    HF_STEP_BRANCH,
    HF_STEP_ENTER_C_STACK, /* rbx keeps the stack pointer */
    HF_STEP_LEAVE_C_STACK,
    HF_STEP_CUT_STACK, /* to the innermost handler's two words */

    /* The next instruction does not follow these. */
    HF_STEP_JUMP,
    HF_STEP_SWITCH, /* `target` is its table */
    HF_STEP_RAISE,  /* a call that does not return */
    HF_STEP_LEAVE,  /* a return, or a jump through a pointer */
    HF_STEP_UNKNOWN,
} hf_step_kind;

typedef struct {
    uintptr_t address;
    uintptr_t target;
    int32_t growth; /* of the stack, in bytes */
    uint8_t length;
    uint8_t kind;
    bool is_if_below; /* of a branch, as in each check of the heap, the stack or an index */
} hf_code_step;

/* Zeroed, it is empty. */
typedef struct {
    hf_vector(hf_code_step) all;
    hf_address_table cases; /* the targets of each switch, by the switch's address */
    bool calls_directly;    /* and so a direct jump may be a tail call */
} hf_code_steps;

void hf_code_steps_deinit(hf_code_steps *steps);

/* Replaces the steps by those of `code`. `assembly` is the runtime's, through which exceptions are raised. */
hf_error *hf_code_steps_read(hf_code_steps *steps, const hf_address_space *space, hf_address_range code,
                             hf_address_range assembly) HF_MUST_USE;

/* The number of steps before `address`. */
size_t hf_code_steps_rank(const hf_code_steps *steps, uintptr_t address);

static inline bool hf_step_goes_on(const hf_code_step *step)
{
    return step->kind < HF_STEP_JUMP;
}

/* Where a call, direct or through a constant pointer, leads; 0 for any other instruction. */
uintptr_t hf_instruction_callee(hf_address_space *space, const hf_instruction *instruction);

/* The same for the call that returns to `address`. */
uintptr_t hf_code_callee_before(hf_address_space *space, uintptr_t address);

bool hf_instruction_is_padding(const hf_instruction *instruction);

/* Whether a raise cuts the stack here: it loads the stack pointer, and then pops the previous handler. */
bool hf_instruction_cuts_stack(hf_address_space *space, const hf_instruction *instruction);

#endif
