/* How to find the caller of a frame on x86-64, from the .eh_frame tables that C compilers and ocamlopt both emit.
 *
 * Safe in a signal handler: nothing here allocates or locks. */
#ifndef HF_RECORDER_CPU_UNWIND_RULES_H
#define HF_RECORDER_CPU_UNWIND_RULES_H

#include <stdbool.h>
#include <stdint.h>

/* DWARF's numbers. */
enum {
    HF_RBX = 3,
    HF_RBP = 6,
    HF_RSP = 7,
    HF_R11 = 11,
    HF_R12 = 12,
    HF_RIP = 16,
    HF_REGISTER_COUNT,
};

enum {
    HF_KEPT_REGISTER_COUNT = 7
};

/* The registers that a caller can rely on. The return address is last. */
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

#endif
