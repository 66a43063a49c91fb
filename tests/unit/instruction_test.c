/* The decoder of x86-64 instructions. */
#include "unit.h"

#include "arch/x86_64/instruction.h"

#define CODE(text) text, sizeof(text) - 1

static bool decode(const char *bytes, size_t length, hf_instruction *instruction_out, size_t *length_out)
{
    char padded[32] = {0};
    hf_address_space here = {0};
    memcpy(padded, bytes, length);
    bool known = hf_instruction_decode(&here, (uintptr_t)padded, instruction_out);
    *length_out = instruction_out->next - (uintptr_t)padded;
    return known;
}

static hf_instruction decoded(const char *bytes, size_t length)
{
    hf_instruction instruction;
    size_t taken;
    assert_true(decode(bytes, length, &instruction, &taken));
    assert_int_equal(taken, length);
    return instruction;
}

static void each_shape_has_its_length(void **state)
{
    (void)state;
    decoded(CODE("\xC3"));                                     /* ret */
    decoded(CODE("\x48\xB8\x01\x02\x03\x04\x05\x06\x07\x08")); /* movabs $0x807060504030201, %rax */
    decoded(CODE("\xB0\x01"));                                 /* mov $1, %al */
    decoded(CODE("\x66\xC7\x00\x34\x12"));                     /* movw $0x1234, (%rax) */
    decoded(CODE("\x48\xC7\x44\x24\x08\x01\x00\x00\x00"));     /* movq $1, 8(%rsp) */
    decoded(CODE("\x48\x8D\x04\x85\x01\x00\x00\x00"));         /* lea 1(,%rax,4), %rax */
    decoded(CODE("\x48\xF7\xC0\x01\x00\x00\x00"));             /* test $1, %rax */
    decoded(CODE("\x48\xF7\xD8"));                             /* neg %rax */
    decoded(CODE("\xF6\xC3\x01"));                             /* test $1, %bl */
    decoded(CODE("\x0F\x84\x00\x01\x00\x00"));                 /* je */
    decoded(CODE("\x48\x0F\xC8"));                             /* bswap %rax */
    decoded(CODE("\xF2\x0F\xC2\xC1\x01"));                     /* cmpltsd %xmm1, %xmm0 */
    decoded(CODE("\x66\x0F\x3A\x0B\xC1\x09"));                 /* roundsd $9, %xmm1, %xmm0 */
    decoded(CODE("\x66\x2E\x0F\x1F\x84\x00\x00\x00\x00\x00")); /* nopw %cs:0(%rax,%rax) */
}

static void operands_are_told_apart(void **state)
{
    (void)state;
    hf_instruction load = decoded(CODE("\x4D\x8B\x56\xF8")); /* mov -8(%r14), %r10 */
    assert_true(load.is_wide && load.reg == HF_R10 && load.base == HF_R14 && load.operand == HF_NO_REGISTER);
    assert_int_equal(load.displacement, -8);
    assert_int_equal(decoded(CODE("\x49\x8B\x04\x24")).base, HF_R12);                     /* mov (%r12), %rax */
    assert_int_equal(decoded(CODE("\x4A\x8B\x04\x20")).base, HF_NO_REGISTER);             /* mov (%rax,%r12), %rax */
    assert_int_equal(decoded(CODE("\x48\x8B\x05\x00\x00\x00\x00")).base, HF_NO_REGISTER); /* mov 0(%rip), %rax */
    assert_int_equal(decoded(CODE("\x41\x5B")).reg, HF_R11);                              /* pop %r11 */

    hf_instruction subtract = decoded(CODE("\x48\x83\xEC\x80")); /* sub $-128, %rsp */
    assert_true(subtract.extension == 5 && subtract.operand == HF_RSP && subtract.immediate == -128);
}

static void avx_is_refused(void **state)
{
    (void)state;
    hf_instruction instruction;
    size_t length;
    assert_false(decode(CODE("\xC5\xF8\x77"), &instruction, &length)); /* vzeroupper */
}

#ifdef HF_ARCH_X86_64

static void only_a_call_comes_before_a_return_address(void **state)
{
    (void)state;
    static const char code[48] = "\x90\x90\x90\x90\x90\x90\x90\x90\xE8\0\0\0\0\x41\xFF\xD4\xFF\xE0\xC3";
    hf_address_space here = {0};
    for (uintptr_t offset = 8; offset < 24; offset++)
        assert_int_equal(hf_arch_follows_call(&here, (uintptr_t)code + offset), offset == 13 || offset == 16);
}

static void keep_variable(void *kept, uintptr_t address)
{
    *(uintptr_t *)kept = address;
}

static uintptr_t variable_at(uintptr_t address)
{
    uintptr_t variable = 0;
    hf_arch_each_variable(&(hf_address_space){0}, (hf_code_range){address, address + 1}, keep_variable, &variable);
    return variable;
}

static void calls_and_jumps_lead_to_their_targets(void **state)
{
    (void)state;
    static const char code[48] = "\xE8\x10\0\0\0\xEB\xF9\xE9\x04\0\0\0\x48\x8B\x05\x08\0\0\0\x48\x83\x3D\x08\0\0\0\x01";
    hf_address_space here = {0};
    uintptr_t start = (uintptr_t)code;
    assert_int_equal(hf_arch_call_target(&here, start + 5), start + 21);
    assert_int_equal(hf_arch_call_target(&here, start + 12), 0);
    assert_int_equal(hf_arch_jump_target(&here, start + 5), start);
    assert_int_equal(hf_arch_jump_target(&here, start + 7), start + 16);
    assert_int_equal(hf_arch_jump_target(&here, start), 0);
    assert_int_equal(variable_at(start + 12), start + 27); /* mov 8(%rip), %rax */
    assert_int_equal(variable_at(start + 19), start + 35); /* cmpq $1, 8(%rip) */
    assert_int_equal(variable_at(start + 7), 0);
}

static void an_allocation_goes_on_at_one_place_from_its_check_and_from_its_slow_path(void **state)
{
    (void)state;
    /* 4: sub $16, %r15; 8: cmp (%r14), %r15; 11: jb 14; 13: ret; 14: call; 19: jmp 13 */
    static const char code[48] = "\x90\x90\x90\x90\x49\x83\xEF\x10\x4D\x3B\x3E\x72\x01\xC3\xE8\0\1\0\0\xEB\xF8";
    hf_address_space here = {0};
    uintptr_t start = (uintptr_t)code;
    assert_int_equal(hf_arch_skip_heap_check(&here, start + 3), start + 3);
    assert_int_equal(hf_arch_skip_heap_check(&here, start + 4), start + 13);
    assert_int_equal(hf_arch_skip_heap_check(&here, start + 8), start + 13);
    assert_int_equal(hf_arch_skip_heap_check(&here, start + 11), start + 13);
    assert_int_equal(hf_arch_skip_collector_call(&here, start + 11, true), start + 11);
    assert_int_equal(hf_arch_skip_collector_call(&here, start + 14, true), start + 13);
    assert_int_equal(hf_arch_skip_collector_call(&here, start + 18, false), start + 13);
    assert_int_equal(hf_arch_skip_collector_call(&here, start + 19, true), start + 13);
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_shape_has_its_length),
        cmocka_unit_test(operands_are_told_apart),
        cmocka_unit_test(avx_is_refused),
#ifdef HF_ARCH_X86_64
        cmocka_unit_test(only_a_call_comes_before_a_return_address),
        cmocka_unit_test(calls_and_jumps_lead_to_their_targets),
        cmocka_unit_test(an_allocation_goes_on_at_one_place_from_its_check_and_from_its_slow_path),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
