/* How to get from a frame to its caller, and what a processor's folder knows of that beyond the unwinding tables. */
#ifndef HF_ARCH_UNWIND_RULE_H
#define HF_ARCH_UNWIND_RULE_H

#include "arch/arch.h"

enum {
    HF_RULE_UNCHANGED = 0,
    HF_RULE_UNKNOWN =
        (1 << (8 * sizeof(hf_saved_slot) - 1)) - 1, /* of the return address: the thread's outermost frame */
    HF_RULE_RETURN = HF_KEPT_REGISTER_COUNT - 1,
};

/* The frame address (CFA) is the caller's stack pointer. */
typedef struct {
    const uint8_t *expression; /* that gives the CFA, with its length in front; or NULL */
    int32_t offset;            /* otherwise added to the register */
    uint8_t base;
    uint8_t return_register;                     /* that holds the return address while that is unchanged */
    hf_saved_slot saved[HF_KEPT_REGISTER_COUNT]; /* in words from the CFA, or one of the two values above */
} hf_unwind_rule;

/* The rule at a function's first instruction. */
extern const hf_unwind_rule hf_arch_frameless_rule;

/* Corrects the tables' rule where OCaml's are known to be wrong, or supplies one that they lack. `address` lies in the
 * instruction that is about to run, or in the call that is under way. Gives whether there is a rule now. */
bool hf_arch_mend_rule(hf_address_space *space, uintptr_t address, bool has_rule, hf_unwind_rule *rule);

#endif
