#include "arch/arch.h"

#if defined(HF_ARCH_X86_64) && defined(HF_ARCH_HAS_TRAMPOLINES)

#include "base/bytes.h"

enum {
    CALL_BYTES = 5 /* of a direct call, and of the two instructions that call a closure */
};

#pragma GCC visibility push(hidden)
uintptr_t hf_closure_c_call;
uintptr_t hf_closure_young_ptr;
void hf_closure_enter(void);
void hf_trap_enter(void);
void hf_trap_handle(hf_call_trap *trap);
void hf_trap_resume(void);
#pragma GCC visibility pop

/* OCaml passes the argument in rax and the closure in rbx, and keeps the domain's state in r14. OCaml 4 leaves it to
 * the caller to reload the allocation pointer, r15, after a C function that may have allocated. The jump to
 * caml_c_call leaves no frame of ours on the OCaml stack, so the collector needs no descriptor for it. */
__asm__(".pushsection .text\n"
        ".globl hf_closure_enter\n"
        ".hidden hf_closure_enter\n"
        ".type hf_closure_enter, @function\n"
        "hf_closure_enter:\n"
        "    .cfi_startproc\n"
        "    mov %rax, %rdi\n"
        "    mov 16(%rbx), %rsi\n"
        "    lea 1f(%rip), %rax\n"
        "    jmp *hf_closure_c_call(%rip)\n"
        "1:  sub $8, %rsp\n"
        "    .cfi_adjust_cfa_offset 8\n"
        "    call *%rsi\n"
        "    add $8, %rsp\n"
        "    .cfi_adjust_cfa_offset -8\n"
        "    mov hf_closure_young_ptr(%rip), %rcx\n"
        "    mov (%r14, %rcx), %r15\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size hf_closure_enter, . - hf_closure_enter\n"
        ".popsection\n");

uintptr_t hf_arch_closure_entry(uintptr_t caml_c_call, uint32_t young_ptr)
{
    hf_closure_c_call = caml_c_call;
    hf_closure_young_ptr = young_ptr;
    return (uintptr_t)hf_closure_enter;
}

/* r10 holds the trap; it and r11 are free at any call. r15 is reloaded from the domain's young_ptr. */
__asm__(".pushsection .text\n"
        ".globl hf_trap_enter, hf_trap_resume\n"
        ".hidden hf_trap_enter, hf_trap_resume\n"
        "hf_trap_enter:\n"
        "    .set .Lhf_offset, 32\n"
        "    .irp register, rax, rbx, rdi, rsi, rdx, rcx, r8, r9, r12, r13\n"
        "    mov %\\register, .Lhf_offset(%r10)\n"
        "    .set .Lhf_offset, .Lhf_offset + 8\n"
        "    .endr\n"
        "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "    movsd %xmm\\number, 112 + 8 * \\number(%r10)\n"
        "    .endr\n"
        "    mov %rsp, 192(%r10)\n"
        "    mov %r10, %rbx\n"
        "    mov %r10, %rdi\n"
        "    lea hf_trap_handle(%rip), %rax\n"
        "    jmp *8(%r10)\n"
        "hf_trap_resume:\n"
        "    mov %rbx, %r10\n"
        "    pushq 24(%r10)\n"
        "    mov 8(%r14), %r15\n"
        "    .set .Lhf_offset, 32\n"
        "    .irp register, rax, rbx, rdi, rsi, rdx, rcx, r8, r9, r12, r13\n"
        "    mov .Lhf_offset(%r10), %\\register\n"
        "    .set .Lhf_offset, .Lhf_offset + 8\n"
        "    .endr\n"
        "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "    movsd 112 + 8 * \\number(%r10), %xmm\\number\n"
        "    .endr\n"
        "    jmp *184(%r10)\n"
        ".popsection\n");

_Static_assert(offsetof(hf_call_trap, arguments) == 32 && offsetof(hf_call_trap, return_slot) == 192, "as above");

static uint8_t *emit(uint8_t *code, const char *bytes, size_t length)
{
    memcpy(code, bytes, length);
    return code + length;
}

void hf_call_trap_write_stub(hf_call_trap *trap, uint8_t *stub)
{
    uintptr_t target = hf_arch_call_target(&(hf_address_space){0}, trap->return_address);
    uint8_t *code = target ? stub : emit(stub, "\x48\x8b\x3b", 3);                     /* mov (%rbx), %rdi */
    code = hf_store_u64(emit(code, "\x49\xba", 2), (uintptr_t)trap);                   /* mov $trap, %r10 */
    code = emit(code, "\xf0\x49\xff\x0a", 4);                                          /* lock decq (%r10) */
    code = emit(code, "\x75\x07", 2);                                                  /* jnz onward */
    code = hf_store_u32(emit(code, "\x41\xff\xa2", 3), offsetof(hf_call_trap, enter)); /* jmp *enter(%r10) */
    trap->enter = hf_trap_enter;
    trap->onward = (uintptr_t)code;
    if (target)
        hf_store_u32(emit(code, "\xe9", 1), (uint32_t)(target - trap->onward - CALL_BYTES)); /* jmp target */
    else
        emit(code, "\xff\xe7", 2); /* jmp *%rdi */
}

bool hf_call_trap_install(const hf_call_trap *trap, const uint8_t *stub)
{
    uint8_t call[CALL_BYTES];
    hf_store_u32(emit(call, "\xe8", 1), (uint32_t)((uintptr_t)stub - trap->return_address));
    return hf_arch_patch_code((hf_function)(trap->return_address - sizeof call), call, sizeof call);
}

void hf_trap_handle(hf_call_trap *trap)
{
    trap->handler(trap);
    *trap->return_slot = hf_trap_resume;
}

uintptr_t hf_arch_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

#endif
