#include "arch/arch.h"

#include "arch/unwind_rule.h"
#include "arch/x86_64/instruction.h"

#ifdef HF_ARCH_X86_64

enum {
    LONGEST_CALL = 7,
    DIRECT_CALL_BYTES = 5,
    POINTER_CALL_BYTES = 6,
    COMPARE_BYTES = 3,
    IF_ABOVE = 7,
};

#define COMPARE_R15_WITH_LIMIT "\x4d\x3b\x3e"
#define DIRECT_CALL "\xe8????"
#define CALL_THROUGH_POINTER "\xff\x15????"
#define POP_HANDLER "\x41\x8f\x46?"         /* pop OFFSET(%r14) */
#define POP_AND_JUMP "\x41\x5b\x41\xff\xe3" /* pop %r11; jmp *%r11 */

/* Whether the code from `address` on is these bytes, of which '?' matches any. */
#define CODE_IS(space, address, literal) code_is(space, address, literal, sizeof(literal) - 1)

static bool code_is(hf_address_space *space, uintptr_t address, const char *pattern, size_t length)
{
    const char *code = hf_space_bytes(space, address, length);
    for (size_t index = 0; code && index < length; index++) {
        if (pattern[index] != '?' && pattern[index] != code[index])
            return false;
    }
    return code != NULL;
}

/* Where the offset of 32 bits that ends at `end` leads. */
static uintptr_t relative_to(hf_address_space *space, uintptr_t end)
{
    return end + (uintptr_t)(int32_t)hf_space_u32(space, end - 4);
}

uintptr_t hf_arch_call_start(hf_address_space *space, uintptr_t address)
{
    if (CODE_IS(space, address - DIRECT_CALL_BYTES, DIRECT_CALL))
        return address - DIRECT_CALL_BYTES;
    for (uintptr_t length = 2; length <= LONGEST_CALL; length++) {
        hf_instruction instruction;
        if (hf_instruction_decode(space, address - length, &instruction) && instruction.next == address &&
            (instruction.opcode == 0xE8 || (instruction.opcode == 0xFF && instruction.extension == 2)))
            return address - length;
    }
    return 0;
}

bool hf_arch_follows_call(hf_address_space *space, uintptr_t address)
{
    return hf_arch_call_start(space, address) != 0;
}

uintptr_t hf_arch_call_target(hf_address_space *space, uintptr_t return_address)
{
#ifdef _WIN32
    if (CODE_IS(space, return_address - POINTER_CALL_BYTES, CALL_THROUGH_POINTER))
        return hf_space_word(space, relative_to(space, return_address));
#endif
    return CODE_IS(space, return_address - DIRECT_CALL_BYTES, DIRECT_CALL) ? relative_to(space, return_address) : 0;
}

uintptr_t hf_arch_jump_target(hf_address_space *space, uintptr_t address)
{
    if (CODE_IS(space, address, "\xeb?"))
        return address + 2 + (uintptr_t)(int8_t)hf_space_u8(space, address + 1);
    return CODE_IS(space, address, "\xe9????") ? relative_to(space, address + 5) : 0;
}

/* A prefix, the operation, the byte that selects an operand relative to the next instruction, and the offset. The
 * operations add, compare, store, load and point; the last has one more byte. */
static uintptr_t accessed_variable(hf_address_space *space, uintptr_t address)
{
    static const uint8_t operations[] = {0x03, 0x39, 0x3b, 0x89, 0x8b, 0x8d, 0x83};
    const size_t length = 7;
    const uint8_t *code = hf_space_bytes(space, address, length);
    if (!code || (code[0] != 0x48 && code[0] != 0x4c) || !memchr(operations, code[1], sizeof operations) ||
        (code[2] & 0xc7) != 0x05)
        return 0;
    return relative_to(space, address + length) + (code[1] == 0x83);
}

/* Compiled C is not decoded here, so every byte is tried as the start of an instruction. */
void hf_arch_each_variable(hf_address_space *space, hf_code_range code, hf_variable_visitor visit, void *context)
{
    for (uintptr_t address = code.start; address < code.end; address++) {
        uintptr_t variable = accessed_variable(space, address);
        if (variable)
            visit(context, variable);
    }
}

bool hf_arch_pushes_frame_pointer(hf_address_space *space, uintptr_t function)
{
    return CODE_IS(space, function, "\x55");
}

bool hf_arch_is_return(hf_address_space *space, uintptr_t address)
{
    return CODE_IS(space, address, "\xc3");
}

bool hf_arch_is_signal_return(hf_address_space *space, uintptr_t address)
{
    return CODE_IS(space, address, "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05");
}

/* mov (%rbx), %rdi; call *%rdi */
bool hf_arch_is_closure_call(hf_address_space *space, uintptr_t return_address)
{
    return CODE_IS(space, return_address - DIRECT_CALL_BYTES, "\x48\x8b\x3b\xff\xd7");
}

/* lea PRIMITIVE(%rip), %rax; or, in a program with a fixed address, mov $PRIMITIVE, %rax; on Windows, movabs */
uintptr_t hf_arch_called_primitive(hf_address_space *space, uintptr_t return_address)
{
    uintptr_t call = return_address - DIRECT_CALL_BYTES;
    if (CODE_IS(space, return_address - POINTER_CALL_BYTES - 10, "\x48\xb8????????" CALL_THROUGH_POINTER))
        return hf_space_word(space, return_address - POINTER_CALL_BYTES - HF_WORD_BYTES);
    if (CODE_IS(space, call - 7, "\x48\x8d\x05????"))
        return relative_to(space, call);
    return CODE_IS(space, call - 7, "\x48\xc7\xc0????") ? hf_space_u32(space, call - 4) : 0;
}

/* sub $BYTES, %r15; cmp (%r14), %r15; then a branch to the collector, or in a loop's poll, back into the loop. */
uintptr_t hf_arch_skip_heap_check(hf_address_space *space, uintptr_t address)
{
    if (CODE_IS(space, address, "\x49\x83\xef"))
        address += 4;
    else if (CODE_IS(space, address, "\x49\x81\xef"))
        address += 7;
    if (CODE_IS(space, address, COMPARE_R15_WITH_LIMIT))
        address += COMPARE_BYTES;
    hf_instruction branch;
    if (!CODE_IS(space, address - COMPARE_BYTES, COMPARE_R15_WITH_LIMIT) ||
        !hf_instruction_decode(space, address, &branch))
        return address;
    return (branch.opcode & 0xf) == IF_ABOVE ? branch.next + (uintptr_t)branch.immediate : branch.next;
}

uintptr_t hf_arch_skip_collector_call(hf_address_space *space, uintptr_t address, bool is_stopped)
{
    uintptr_t jump = address + 1;
    if (is_stopped)
        jump = CODE_IS(space, address, "\xe8") ? address + DIRECT_CALL_BYTES : address;
    uintptr_t target = hf_arch_call_target(space, jump) ? hf_arch_jump_target(space, jump) : 0;
    return target && target <= jump ? target : address;
}

size_t hf_arch_pops_left_in_raise(hf_address_space *space, uintptr_t address, bool *is_handler_in_register_out)
{
    *is_handler_in_register_out = CODE_IS(space, address - 2, POP_AND_JUMP);
    if (CODE_IS(space, address, POP_HANDLER POP_AND_JUMP) || CODE_IS(space, address, POP_HANDLER "\xc3"))
        return 2;
    return CODE_IS(space, address, POP_AND_JUMP) || CODE_IS(space, address - 4, POP_HANDLER "\xc3");
}

/* With frame pointers, OCaml's tables miss the `pop %rbp` before a return or a tail call. */
bool hf_arch_has_left_frame(hf_address_space *space, uintptr_t address)
{
    return hf_arch_is_return(space, address) || CODE_IS(space, address - 1, "\x5d\xe9") ||
           CODE_IS(space, address - 1, "\x5d\xeb") || CODE_IS(space, address - 1, "\x5d\xff") ||
           CODE_IS(space, address - 1, "\x5d\x41\xff");
}

const hf_unwind_rule hf_arch_frameless_rule = {
    .base = HF_DWARF_STACK_POINTER, .offset = HF_WORD_BYTES, .saved[HF_RULE_RETURN] = -1};

/* The functions above cover all that the tables get wrong. */
bool hf_arch_mend_rule(hf_address_space *space, uintptr_t address, bool has_rule, hf_unwind_rule *rule)
{
    (void)space;
    (void)address;
    (void)rule;
    return has_rule;
}

#endif
