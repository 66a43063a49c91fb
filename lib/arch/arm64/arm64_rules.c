/* What OCaml's unwinding tables get wrong on arm64, and the rules of code that has no tables. */
#include "arch/unwind_rule.h"

#ifdef HF_ARCH_ARM64

#include "arch/arm64/encodings.h"
#include "arch/arm64/instruction.h"
#include "base/map.h"

enum {
    STEP = HF_ARM64_BYTES,
    PUSH_BYTES = 16,
    DIRECT_C_CALL_LENGTH = 7,

    /* Places among the kept registers. */
    KEPT_X19 = 0,
    KEPT_X21,
    KEPT_X29,

    CALLBACK_FRAME_WORDS = 20,
    MOST_INSTRUCTIONS = 256,
    MOST_PATHS = 8,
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

typedef struct {
    int32_t popped; /* bytes, so far */
    bool has_called;
    bool is_stored[HF_KEPT_REGISTER_COUNT]; /* on this path, so later loads only get that back */
    bool is_loaded[HF_KEPT_REGISTER_COUNT];
    int32_t places[HF_KEPT_REGISTER_COUNT]; /* from the first stack pointer */
} way_out;

static void note_stack_access(way_out *way, const hf_arm64_instruction *access)
{
    static const uint8_t kept[] = {HF_KEPT_REGISTERS};
    for (size_t index = 0; access->word_count && index < HF_KEPT_REGISTER_COUNT; index++) {
        if (access->first != kept[index] && access->second != kept[index])
            continue;
        if (access->kind == HF_ARM64_STORE) {
            way->is_stored[index] = true;
        } else if (!way->is_stored[index]) {
            way->is_loaded[index] = true;
            way->places[index] = way->popped + access->offset + (access->second == kept[index] ? HF_WORD_BYTES : 0);
        }
    }
    way->popped += access->step;
}

static bool make_rule(const way_out *way, hf_unwind_rule *rule_out)
{
    hf_unwind_rule rule = {.base = HF_DWARF_STACK_POINTER, .offset = way->popped, .return_register = HF_X_LINK};
    for (size_t index = 0; index < HF_KEPT_REGISTER_COUNT; index++) {
        int32_t slot = way->is_loaded[index] ? (way->places[index] - way->popped) / HF_WORD_BYTES : 0;
        if (way->is_loaded[index] && (way->places[index] < 0 || slot >= 0 || slot < -HF_RULE_UNKNOWN))
            return false;
        rule.saved[index] = (hf_saved_slot)slot;
    }
    if (way->popped < 0 || (way->has_called && !way->is_loaded[HF_RULE_RETURN]))
        return false;
    *rule_out = rule;
    return true;
}

/* Branches are taken in no pattern, which leaves every loop. What follows a later call is not trusted, as that may
 * never return. */
static bool follow_path(hf_address_space *space, uintptr_t address, uint64_t path, hf_unwind_rule *rule_out)
{
    way_out way = {0};
    for (uint32_t count = 0; count < MOST_INSTRUCTIONS; count++) {
        uint32_t word = hf_arm64_word(space, address);
        if (!word || IS_BREAKPOINT(word))
            return false;
        hf_arm64_instruction next = hf_arm64_decode(space, address);
        bool is_taken = next.kind == HF_ARM64_JUMP ||
                        (next.kind == HF_ARM64_BRANCH && hf_hash_u64(hf_hash_u64(path) + count) >> 63);
        address = is_taken ? next.target : address + STEP;
        way.has_called |= next.kind == HF_ARM64_CALL;
        if (next.kind == HF_ARM64_RETURN)
            return next.base == HF_X_LINK && make_rule(&way, rule_out);
        if ((next.kind == HF_ARM64_JUMP && !next.target) || (next.kind == HF_ARM64_CALL && count > 0))
            return false;
        if (next.kind == HF_ARM64_ADD && next.first == HF_X_STACK && next.base == HF_X_STACK)
            way.popped += next.offset;
        else if ((next.kind == HF_ARM64_LOAD || next.kind == HF_ARM64_STORE) && next.base == HF_X_STACK)
            note_stack_access(&way, &next);
        else if (hf_arm64_writes(&next, HF_X_STACK))
            return false;
    }
    return false;
}

/* The kernel's own library, which tells the time, has no tables on arm64. Any path to a return shows how the frame is
 * taken down. */
static bool read_rule_from_code(hf_address_space *space, uintptr_t address, hf_unwind_rule *rule_out)
{
    for (uint64_t path = 0; path < MOST_PATHS; path++) {
        if (follow_path(space, address, path, rule_out))
            return true;
    }
    return false;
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
    if (!has_rule)
        return read_rule_from_code(space, address, rule);
    if (rule->saved[HF_RULE_RETURN] == HF_RULE_UNKNOWN)
        return true;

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
