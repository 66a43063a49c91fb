#include "arch/arch.h"

#if defined(HF_ARCH_X86_64) && defined(HF_USES_LINUX)

#pragma GCC visibility push(hidden)
uintptr_t hf_closure_c_call;
uintptr_t hf_closure_young_ptr;
void hf_closure_enter(void);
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

uintptr_t hf_arch_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

#endif
