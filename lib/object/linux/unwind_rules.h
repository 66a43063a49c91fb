/* How to find the caller of a frame, from the .eh_frame tables that C compilers and ocamlopt both emit.
 *
 * Safe in a signal handler: nothing here allocates or locks. */
#ifndef HF_OBJECT_LINUX_UNWIND_RULES_H
#define HF_OBJECT_LINUX_UNWIND_RULES_H

#include "arch/unwind_rule.h"

extern const uint8_t hf_kept_registers[HF_KEPT_REGISTER_COUNT];

/* `index` is the .eh_frame_hdr of the object that holds `address`, or NULL. False if it has no rule that is understood.
 */
bool hf_unwind_rule_find(const uint8_t *index, uintptr_t address, hf_unwind_rule *rule_out);

/* Where the function that holds `address` starts, or 0. */
uintptr_t hf_unwind_function_start(const uint8_t *index, uintptr_t address);

#endif
