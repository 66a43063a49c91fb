#include "arch/arch.h"

#if defined(HF_ARCH_ARM64) && defined(HF_ARCH_HAS_TRAMPOLINES)

#include "arch/arm64/encodings.h"
#include "arch/arm64/instruction.h"
#include "base/bytes.h"

enum {
    STUB_CODE_BYTES = 16,
    TRUE_REACH_BYTES = 128 << 20,
};

/* Where a system enforces them, a jump or a call through a register must arrive at one. Elsewhere it does nothing. */
#define LANDING_PAD "    hint 38\n"

#pragma GCC visibility push(hidden)
uintptr_t hf_closure_c_call;
void hf_closure_enter(void);
void hf_trap_enter(void);
#pragma GCC visibility pop

/* OCaml passes the argument in x0 and the closure in x1, and caml_c_call wants the C function in x8. The jump to it
 * leaves no frame of ours on the OCaml stack, so the collector needs no descriptor for it. */
__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl hf_closure_enter\n"
        ".hidden hf_closure_enter\n"
        ".type hf_closure_enter, %function\n"
        "hf_closure_enter:\n"
        "    .cfi_startproc\n" LANDING_PAD "    ldr x8, [x1, 16]\n"
        "    adrp x16, hf_closure_c_call\n"
        "    ldr x16, [x16, :lo12:hf_closure_c_call]\n"
        "    br x16\n"
        "    .cfi_endproc\n"
        ".size hf_closure_enter, . - hf_closure_enter\n"
        ".popsection\n");

/* Every version's caml_c_call reloads the allocation pointer here. */
uintptr_t hf_arch_closure_entry(uintptr_t caml_c_call, uint32_t young_ptr)
{
    (void)young_ptr;
    hf_closure_c_call = caml_c_call;
    return (uintptr_t)hf_closure_enter;
}

/* x16 holds the trap and x17 the callee. OCaml keeps nothing in x19 to x25 across a call, while C preserves them, so
 * those two and the stack pointer wait there. caml_c_call keeps its return address in x19 in OCaml 4, and just under
 * that stack pointer in OCaml 5; each place is free in the other version, so both get the address that resumes. */
__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".macro hf_trap_arguments operation\n"
        "    .set .Lhf_offset, 32\n"
        "    .irp register, x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15, "
        "d0, d1, d2, d3, d4, d5, d6, d7\n"
        "    \\operation \\register, [x22, .Lhf_offset]\n"
        "    .set .Lhf_offset, .Lhf_offset + 8\n"
        "    .endr\n"
        ".endm\n"
        ".globl hf_trap_enter\n"
        ".hidden hf_trap_enter\n"
        ".type hf_trap_enter, %function\n"
        "hf_trap_enter:\n"
        "    .cfi_startproc\n" LANDING_PAD "1:  ldxr x19, [x16]\n"
        "    sub x19, x19, 1\n"
        "    stxr w20, x19, [x16]\n"
        "    cbnz w20, 1b\n"
        "    cbz x19, 2f\n"
        "    br x17\n"
        "2:  mov x21, x17\n"
        "    mov x22, x16\n"
        "    mov x23, sp\n"
        "    hf_trap_arguments str\n"
        "    mov x0, x22\n"
        "    adr x8, 3f\n"
        "    ldr x16, [x22, 8]\n"
        "    br x16\n"
        "3:\n" LANDING_PAD "    stp x29, x30, [sp, -16]!\n"
        "    .cfi_adjust_cfa_offset 16\n"
        "    .cfi_offset x29, -16\n"
        "    .cfi_offset x30, -8\n"
        "    mov x29, sp\n"
        "    ldr x1, [x22, 16]\n"
        "    blr x1\n"
        "    ldp x29, x30, [sp], 16\n"
        "    .cfi_adjust_cfa_offset -16\n"
        "    .cfi_restore x29\n"
        "    .cfi_restore x30\n"
        "    adr x19, 4f\n"
        "    str x19, [x23, -8]\n"
        "    ret\n"
        "4:  ldr x30, [x22, 24]\n"
        "    hf_trap_arguments ldr\n"
        "    mov x17, x21\n"
        "    br x17\n"
        "    .cfi_endproc\n"
        ".size hf_trap_enter, . - hf_trap_enter\n"
        ".popsection\n");

_Static_assert(offsetof(hf_call_trap, arguments) == 32 && offsetof(hf_call_trap, floats) == 160, "as above");

/* Four instructions, then the addresses of the trap and of a direct call's callee. */
void hf_call_trap_write_stub(hf_call_trap *trap, uint8_t *stub)
{
    hf_arm64_instruction call = hf_arm64_decode(&(hf_address_space){0}, trap->return_address - HF_ARM64_BYTES);
    uint8_t *code = hf_store_u32(stub, LOAD_LITERAL(HF_X_SCRATCH, STUB_CODE_BYTES));
    code = hf_store_u32(code, call.target ? LOAD_LITERAL(HF_X_SECOND_SCRATCH, STUB_CODE_BYTES + HF_ARM64_BYTES)
                                          : MOVE(HF_X_SECOND_SCRATCH, call.base));
    code = hf_store_u32(code, LOAD(HF_X_FIRST_KEPT, HF_X_SCRATCH, offsetof(hf_call_trap, enter)));
    code = hf_store_u32(code, JUMP_X19);
    hf_store_u64(hf_store_u64(code, (uintptr_t)trap), call.target);
    trap->enter = hf_trap_enter;
    hf_arch_code_has_changed(stub, HF_TRAP_STUB_BYTES);
}

bool hf_call_trap_install(const hf_call_trap *trap, const uint8_t *stub)
{
    uintptr_t address = trap->return_address - HF_ARM64_BYTES;
    uintptr_t distance = (uintptr_t)stub - address;
    uint8_t call[HF_ARM64_BYTES];
    hf_store_u32(call, CALL_BY(distance));
    return distance + TRUE_REACH_BYTES < 2 * (uintptr_t)TRUE_REACH_BYTES &&
           hf_arch_patch_code((hf_function)address, call, sizeof call);
}

uintptr_t hf_arch_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mrs %0, tpidr_el0" : "=r"(pointer));
    return pointer;
}

#endif
