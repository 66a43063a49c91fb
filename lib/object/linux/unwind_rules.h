/* How to find the caller of a frame, from the .eh_frame tables that C compilers and ocamlopt both emit.
 *
 * Safe in a signal handler: nothing here allocates or locks. */
#ifndef HF_OBJECT_LINUX_UNWIND_RULES_H
#define HF_OBJECT_LINUX_UNWIND_RULES_H

#include "arch/arch.h"

extern const uint8_t hf_kept_registers[HF_KEPT_REGISTER_COUNT];

enum {
    HF_RULE_UNCHANGED = 0,
    HF_RULE_UNKNOWN = INT8_MAX, /* of the return address: the thread's outermost frame */
};

/* The frame address (CFA) is the caller's stack pointer. */
typedef struct {
    const uint8_t *expression; /* that gives the CFA, with its length in front; or NULL */
    int32_t offset;            /* otherwise added to the register */
    uint8_t base;
    int8_t saved[HF_KEPT_REGISTER_COUNT]; /* in words from the CFA, or one of the two values above */
} hf_unwind_rule;

/* `index` is the .eh_frame_hdr of the object that holds `address`. False if it has no rule that is understood. */
bool hf_unwind_rule_find(const uint8_t *index, uintptr_t address, hf_unwind_rule *rule_out);

/* Where the function that holds `address` starts, or 0. */
uintptr_t hf_unwind_function_start(const uint8_t *index, uintptr_t address);

#endif
