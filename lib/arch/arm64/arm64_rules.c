/* What OCaml's unwinding tables get wrong on arm64. */
#include "arch/unwind_rule.h"

#ifdef HF_ARCH_ARM64

#include "arch/arm64/encodings.h"
#include "arch/arm64/instruction.h"

enum {
    STEP = HF_ARM64_BYTES,
    PUSH_BYTES = 16,
    DIRECT_C_CALL_LENGTH = 7,

    /* Places among the kept registers. */
    KEPT_X19 = 0,
    KEPT_X21,
    KEPT_X29,

    CALLBACK_FRAME_WORDS = 20,
};

const hf_unwind_rule hf_arch_frameless_rule = {.base = HF_DWARF_STACK_POINTER, .return_register = HF_X_LINK};

/* The tables tell where the return address will lie before it is stored, and keep to that after the frame is gone. */
static void find_link(hf_address_space *space, uintptr_t address, hf_unwind_rule *rule)
{
    hf_arm64_instruction next = hf_arm64_decode(space, address);
    bool moves_link = next.base == HF_X_STACK && (next.first == HF_X_LINK || next.second == HF_X_LINK);
    bool is_below_stack = !rule->expression && rule->base == HF_DWARF_STACK_POINTER &&
                          rule->offset + rule->saved[HF_RULE_RETURN] * HF_WORD_BYTES < 0;
    if (moves_link ? next.kind == HF_ARM64_STORE : is_below_stack) {
        rule->saved[HF_RULE_RETURN] = rule->saved[KEPT_X29] = HF_RULE_UNCHANGED;
        rule->return_register = HF_X_LINK;
    }
}

/* OCaml 5.3 pushes x29 around a direct call of C, and OCaml 4 tells of a new handler one instruction late. */
static bool has_untold_push(hf_address_space *space, uintptr_t address)
{
    if (hf_arm64_word(space, address) == STORE_HANDLER_ADDRESS)
        return hf_arm64_word(space, address - STEP) == PUSH_HANDLER_LINK;
    for (uintptr_t count = 1; count < DIRECT_C_CALL_LENGTH; count++) {
        uintptr_t start = address - count * STEP;
        uintptr_t last = start + (DIRECT_C_CALL_LENGTH - 1) * (uintptr_t)STEP;
        if (hf_arm64_word(space, start) == PUSH_X29)
            return hf_arm64_word(space, last) == POP_X29 && hf_arm64_word(space, last - STEP) == STACK_FROM_X29;
    }
    return false;
}

/* OCaml 5 grows a stack from just before the function that needs it, where the tables have nothing. */
static bool is_growing_stack(hf_address_space *space, uintptr_t address)
{
    uintptr_t call = hf_arm64_word(space, address) == POP_WANTED_SIZE ? address - STEP : address;
    return hf_arm64_word(space, call - STEP) == PUSH_WANTED_SIZE &&
           hf_arm64_word(space, call + STEP) == POP_WANTED_SIZE;
}

bool hf_arch_mend_rule(hf_address_space *space, uintptr_t address, bool has_rule, hf_unwind_rule *rule)
{
    /* What x19 points to, plus 8, holds the OCaml stack's pointer, under a return address and x29. */
    static const uint8_t through_x19[] = {5, 0x70 + HF_X_FIRST_KEPT, 8, 0x06, 0x23, PUSH_BYTES};
    address -= address % STEP;
    if (!has_rule && is_growing_stack(space, address)) {
        *rule = (hf_unwind_rule){.base = HF_DWARF_STACK_POINTER, .offset = PUSH_BYTES, .saved[HF_RULE_RETURN] = -1};
        return true;
    }
    if (!has_rule || rule->saved[HF_RULE_RETURN] == HF_RULE_UNKNOWN)
        return has_rule;

    uint32_t word = hf_arm64_word(space, address);
    if (rule->saved[HF_RULE_RETURN] != HF_RULE_UNCHANGED)
        find_link(space, address, rule);
    if (has_untold_push(space, address))
        rule->offset += PUSH_BYTES;

    /* A callback saves C's registers untold, and in OCaml 4 an outer call of C has its return address in x19. */
    if (word == CALL_X17 && rule->saved[KEPT_X29] == -CALLBACK_FRAME_WORDS && !rule->saved[KEPT_X19]) {
        rule->saved[KEPT_X19] = 2 - CALLBACK_FRAME_WORDS;
        rule->saved[KEPT_X21] = 4 - CALLBACK_FRAME_WORDS;
    }

    /* OCaml 5.3 copies a C function's further arguments to its stack untold. */
    if (word == CALL_X8 && rule->expression && hf_arm64_word(space, address + STEP) == STACK_FROM_X19)
        rule->expression = through_x19;
    return true;
}

#endif
