#include "arch/arch.h"

#ifdef HF_ARCH_ARM64

#include "arch/arm64/encodings.h"
#include "arch/arm64/instruction.h"

enum {
    STEP = HF_ARM64_BYTES,

    /* Between the load of a closure's code and its call, only the argument and the closure are put in place. */
    MOST_BEFORE_CLOSURE_CALL = 6,
    LONGEST_LINKER_STUB = 6,
};

/* The instruction that lies so many after `address`, or before it. */
static uint32_t word_at(hf_address_space *space, uintptr_t address, int count)
{
    return hf_arm64_word(space, address + (uintptr_t)(intptr_t)(count * STEP));
}

static uintptr_t target_if(hf_arm64_instruction instruction, hf_arm64_kind kind)
{
    return instruction.kind == kind ? instruction.target : 0;
}

bool hf_arch_follows_call(hf_address_space *space, uintptr_t address)
{
    return hf_arm64_decode(space, address - STEP).kind == HF_ARM64_CALL;
}

uintptr_t hf_arch_call_start(hf_address_space *space, uintptr_t address)
{
    return hf_arch_follows_call(space, address) ? address - STEP : 0;
}

uintptr_t hf_arch_call_target(hf_address_space *space, uintptr_t return_address)
{
    return target_if(hf_arm64_decode(space, return_address - STEP), HF_ARM64_CALL);
}

uintptr_t hf_arch_jump_target(hf_address_space *space, uintptr_t address)
{
    return target_if(hf_arm64_decode(space, address), HF_ARM64_JUMP);
}

/* Brings up to date which registers are known to hold an address; the others are 0. */
static void follow_addresses(const hf_arm64_instruction *instruction, uintptr_t *held)
{
    uintptr_t base = held[instruction->base];
    for (unsigned number = 0; number < HF_X_NONE; number++) {
        if (hf_arm64_writes(instruction, number) || (instruction->kind == HF_ARM64_CALL && number < HF_X_FIRST_KEPT))
            held[number] = 0;
    }
    if (instruction->kind == HF_ARM64_ADDRESS)
        held[instruction->first] = instruction->target;
    if (instruction->kind == HF_ARM64_ADD && base)
        held[instruction->first] = base + (uintptr_t)(intptr_t)instruction->offset;
    held[HF_X_NONE] = 0;
}

/* Compilers reach all of a file's variables from one address, so to compute an address is not yet to use it. What an
 * early return restores is the caller's, and leaves the code after it as it was. */
void hf_arch_each_variable(hf_address_space *space, hf_code_range code, hf_variable_visitor visit, void *context)
{
    uintptr_t held[HF_X_NONE + 1] = {0};
    for (uintptr_t address = code.start; address < code.end; address += STEP) {
        hf_arm64_instruction instruction = hf_arm64_decode_as_compiled(space, address);
        bool is_access = instruction.kind == HF_ARM64_LOAD || instruction.kind == HF_ARM64_STORE;
        if (is_access && held[instruction.base])
            visit(context, held[instruction.base] + (uintptr_t)(intptr_t)instruction.offset);
        if (instruction.kind == HF_ARM64_CALL && held[0])
            visit(context, held[0]);
        if (!is_access || instruction.base != HF_X_STACK || instruction.first < HF_X_FIRST_KEPT)
            follow_addresses(&instruction, held);
    }
}

bool hf_arch_is_return(hf_address_space *space, uintptr_t address)
{
    hf_arm64_instruction instruction = hf_arm64_decode(space, address);
    return instruction.kind == HF_ARM64_RETURN && instruction.base == HF_X_LINK;
}

bool hf_arch_is_signal_return(hf_address_space *space, uintptr_t address)
{
    return word_at(space, address, 0) == CHOOSE_SIGNAL_RETURN && word_at(space, address, 1) == SYSTEM_CALL;
}

bool hf_arch_pushes_frame_pointer(hf_address_space *space, uintptr_t function)
{
    hf_arm64_instruction first = hf_arm64_decode(space, function);
    return first.kind == HF_ARM64_STORE && first.first == HF_X_FRAME && first.base == HF_X_STACK;
}

/* ldr CODE, [CLOSURE]; then perhaps moves; blr CODE */
bool hf_arch_is_closure_call(hf_address_space *space, uintptr_t return_address)
{
    hf_arm64_instruction call = hf_arm64_decode(space, return_address - STEP);
    if (call.kind != HF_ARM64_CALL || call.base == HF_X_NONE)
        return false;
    for (uintptr_t count = 1; count <= MOST_BEFORE_CLOSURE_CALL; count++) {
        hf_arm64_instruction earlier = hf_arm64_decode_as_compiled(space, return_address - (count + 1) * STEP);
        if (hf_arm64_writes(&earlier, call.base))
            return earlier.kind == HF_ARM64_LOAD && earlier.word_count == 1 && earlier.offset == 0 &&
                   earlier.base != HF_X_STACK;
    }
    return false;
}

/* adrp x8, PAGE; then an addition, or a load of the linker's note. A linker may make the two a nop and an adr. */
uintptr_t hf_arch_called_primitive(hf_address_space *space, uintptr_t return_address)
{
    hf_arm64_instruction page = hf_arm64_decode(space, return_address - 3 * (uintptr_t)STEP);
    hf_arm64_instruction rest = hf_arm64_decode(space, return_address - 2 * (uintptr_t)STEP);
    if (rest.first != HF_X_PRIMITIVE)
        return 0;
    if (rest.base != HF_X_PRIMITIVE || page.kind != HF_ARM64_ADDRESS || page.first != HF_X_PRIMITIVE)
        return target_if(rest, HF_ARM64_ADDRESS);
    uintptr_t address = page.target + (uintptr_t)(intptr_t)rest.offset;
    return rest.kind == HF_ARM64_ADD ? address : hf_space_word(space, address);
}

/* ldr x16, [x28]; in an allocation, sub x27, x27, BYTES; cmp x27, x16; then a branch to the collector or past it. Where
 * a branch would not reach, it skips a jump that does. */
uintptr_t hf_arch_skip_heap_check(hf_address_space *space, uintptr_t address)
{
    uintptr_t next = word_at(space, address, 0) == LOAD_YOUNG_LIMIT ? address + STEP : address;
    hf_arm64_instruction subtraction = hf_arm64_decode(space, next);
    if (subtraction.kind == HF_ARM64_ADD && subtraction.first == HF_X_YOUNG)
        next += STEP;
    if (word_at(space, next, 0) == COMPARE_WITH_YOUNG_LIMIT)
        next += STEP;
    hf_arm64_instruction branch = hf_arm64_decode(space, next);
    if (word_at(space, next, -1) != COMPARE_WITH_YOUNG_LIMIT || branch.kind != HF_ARM64_BRANCH)
        return address;
    if (branch.condition == HF_IF_ABOVE || branch.condition == HF_IF_NOT_BELOW)
        return branch.target;
    next += STEP;
    bool skips_jump = branch.target == next + STEP && hf_arch_jump_target(space, branch.target);
    uintptr_t far = skips_jump ? hf_arch_jump_target(space, next) : 0;
    return far ? far : next;
}

uintptr_t hf_arch_skip_collector_call(hf_address_space *space, uintptr_t address, bool is_stopped)
{
    uintptr_t jump = address + 1;
    if (is_stopped)
        jump = hf_arch_call_target(space, address + STEP) ? address + STEP : address;
    uintptr_t target = hf_arch_call_target(space, jump) ? hf_arch_jump_target(space, jump) : 0;
    return target && target <= jump ? target : address;
}

/* ldp x26, x16, [sp], 16; br x16. OCaml 4 has two loads, of which the second pops. */
size_t hf_arch_pops_left_in_raise(hf_address_space *space, uintptr_t address, bool *is_handler_in_register_out)
{
    uint32_t word = word_at(space, address, 0);
    *is_handler_in_register_out = word == JUMP_X16 && (word_at(space, address, -1) == POP_HANDLER ||
                                                       word_at(space, address, -1) == POP_HANDLER_LINK);
    if (word == LOAD_HANDLER_ADDRESS) {
        address += STEP;
        word = word_at(space, address, 0);
    }
    return (word == POP_HANDLER || word == POP_HANDLER_LINK) && word_at(space, address, 1) == JUMP_X16 ? 2 : 0;
}

/* Linkers write no tables for the stubs that lead into a library, which compute with x16 and x17 and jump. */
bool hf_arch_has_left_frame(hf_address_space *space, uintptr_t address)
{
    for (int count = 0; count < LONGEST_LINKER_STUB; count++) {
        uint32_t word = word_at(space, address, count);
        if (word == JUMP_X17)
            return true;
        hf_arm64_instruction instruction = hf_arm64_decode(space, address + (uintptr_t)count * STEP);
        if (!IS_HINT(word) && !hf_arm64_writes(&instruction, HF_X_SCRATCH) &&
            !hf_arm64_writes(&instruction, HF_X_SECOND_SCRATCH))
            break;
    }
    return hf_arch_is_return(space, address);
}

#endif
