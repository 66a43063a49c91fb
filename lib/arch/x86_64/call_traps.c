/* The stub of a trap. It is written as bytes, since MSVC has no inline assembly.
 *
 * r10 holds the trap; it and r11 are free at any call. While C runs it is in rbx, which every convention preserves. */
#include "arch/arch.h"

#if defined(HF_ARCH_X86_64) && defined(HF_ARCH_HAS_TRAMPOLINES)

#include "arch/x86_64/instruction.h"
#include "base/bytes.h"

enum {
    CALL_BYTES = 5, /* of a direct call, and of the two instructions that call a closure */
    FLOAT_REGISTERS = 8,
};

#define EMIT(code, literal) emit(code, literal, sizeof(literal) - 1)

static uint8_t *emit(uint8_t *code, const char *bytes, size_t length)
{
    memcpy(code, bytes, length);
    return code + length;
}

/* Ends an instruction whose operands are a register, or three more bits of its opcode, and a field of the trap. */
static uint8_t *emit_operands(uint8_t *code, unsigned reg, size_t field)
{
    *code = (uint8_t)(0x80 | (reg & 7) << 3 | (HF_R10 & 7));
    return hf_store_u32(code + 1, (uint32_t)field);
}

static uint8_t *emit_arguments(uint8_t *code, bool is_load)
{
    static const hf_register registers[HF_ARGUMENT_REGISTERS] = {HF_RAX, HF_RBX, HF_RDI, HF_RSI, HF_RDX,
                                                                 HF_RCX, HF_R8,  HF_R9,  HF_R12, HF_R13};
    for (size_t index = 0; index < HF_ARGUMENT_REGISTERS; index++) {
        *code++ = registers[index] >= HF_R8 ? 0x4d : 0x49;
        *code++ = is_load ? 0x8b : 0x89; /* mov */
        code = emit_operands(code, registers[index], offsetof(hf_call_trap, arguments) + index * HF_WORD_BYTES);
    }
    for (unsigned index = 0; index < FLOAT_REGISTERS; index++) {
        code = is_load ? EMIT(code, "\xf2\x41\x0f\x10") : EMIT(code, "\xf2\x41\x0f\x11"); /* movsd */
        code = emit_operands(code, index, offsetof(hf_call_trap, floats) + index * sizeof(double));
    }
    return code;
}

static void handle(hf_call_trap *trap)
{
    trap->handler(trap);
    *trap->return_slot = trap->resume;
}

/* Leaves in rax the C function that caml_c_call is to call, and its argument where it expects that. */
static uint8_t *emit_call_of_c(uint8_t *code)
{
    code = hf_store_u64(EMIT(code, "\x48\xb8"), (uintptr_t)handle); /* mov $handle, %rax */
#ifdef _WIN32
    /* C may overwrite the 32 bytes above its return address, which in OCaml 4 are the caller's frame. */
    code = EMIT(code, "\x4c\x89\xd1"                 /* mov %r10, %rcx */
                      "\x48\x89\xc2"                 /* mov %rax, %rdx */
                      "\x48\x8d\x05\x02\x00\x00\x00" /* lea 1f(%rip), %rax */
                      "\xeb\x0b"                     /* jmp 2f */
                      "\x48\x83\xec\x28"             /* 1: sub $40, %rsp */
                      "\xff\xd2"                     /* call *%rdx */
                      "\x48\x83\xc4\x28"             /* add $40, %rsp */
                      "\xc3");                       /* ret; 2: */
#else
    code = EMIT(code, "\x4c\x89\xd7"); /* mov %r10, %rdi */
#endif
    return emit_operands(EMIT(code, "\x41\xff"), 4, offsetof(hf_call_trap, caml_c_call)); /* jmp */
}

void hf_call_trap_write_stub(hf_call_trap *trap, uint8_t *stub)
{
    uintptr_t target = hf_arch_call_target(&(hf_address_space){0}, trap->return_address);
    uint8_t *code = target ? stub : EMIT(stub, "\x48\x8b\x3b");   /* mov (%rbx), %rdi */
    code = hf_store_u64(EMIT(code, "\x49\xba"), (uintptr_t)trap); /* mov $trap, %r10 */
    code = EMIT(code, "\xf0\x49\xff\x0a");                        /* lock decq (%r10) */
    uint8_t *branch = EMIT(code, "\x0f\x85");                     /* jnz onward */

    code = emit_arguments(branch + sizeof(uint32_t), false);
    code = emit_operands(EMIT(code, "\x49\x89"), HF_RSP, offsetof(hf_call_trap, return_slot)); /* mov */
    code = emit_call_of_c(EMIT(code, "\x4c\x89\xd3"));                                         /* mov %r10, %rbx */

    trap->resume = (hf_function)(uintptr_t)code;
    code = EMIT(code, "\x49\x89\xda");                                                       /* mov %rbx, %r10 */
    code = emit_operands(EMIT(code, "\x41\xff"), 6, offsetof(hf_call_trap, return_address)); /* push */
    code = emit_arguments(EMIT(code, "\x4d\x8b\x7e\x08"), true);                             /* mov young_ptr, %r15 */

    hf_store_u32(branch, (uint32_t)((size_t)(code - branch) - sizeof(uint32_t)));
    if (target)
        hf_arch_encode_jump(code, target);
    else
        EMIT(code, "\xff\xe7"); /* jmp *%rdi */
}

/* A call through a pointer is one byte longer, which a nop takes. */
bool hf_call_trap_install(const hf_call_trap *trap, const uint8_t *stub)
{
    hf_address_space own = {0};
    size_t length = HF_MAX(trap->return_address - hf_arch_call_start(&own, trap->return_address), (size_t)CALL_BYTES);
    uint8_t call[1 + CALL_BYTES];
    hf_store_u32(EMIT(call, "\x90\xe8"), (uint32_t)((uintptr_t)stub - trap->return_address));
    return hf_arch_patch_code((hf_function)(trap->return_address - length), call + sizeof call - length, length);
}

#endif
