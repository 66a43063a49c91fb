#include "arch/arch.h"

#include "arch/arm64/encodings.h"
#include "arch/arm64/instruction.h"
#include "base/bytes.h"

#ifdef __APPLE__
#include "os/macos/libsystem.h"
#endif

/* The recorder is also built without a processor's folder: for Haskell, and for processors that have none. */
size_t hf_arch_encode_jump(uint8_t code[HF_JUMP_MAX_BYTES], uintptr_t target)
{
#if defined(HF_ARCH_X86_64)
    static const uint8_t jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    memcpy(code, jump_through_next_word, sizeof jump_through_next_word);
    return (size_t)(hf_store_u64(code + sizeof jump_through_next_word, target) - code);
#elif defined(HF_ARCH_ARM64)
    /* A function may clobber x16 before it starts, and a landing pad for calls accepts a jump through it. */
    uint8_t *literal = hf_store_u32(hf_store_u32(code, LOAD_LITERAL(HF_X_SCRATCH, 2 * HF_ARM64_BYTES)), JUMP_X16);
    return (size_t)(hf_store_u64(literal, target) - code);
#elif defined(HF_ARCH_I386)
    const uint8_t push_immediate = 0x68;
    const uint8_t return_near = 0xc3;
    code[0] = push_immediate;
    *hf_store_u32(code + 1, target) = return_near;
    return 6;
#else
    (void)code;
    (void)target;
    return 0;
#endif
}

/* An x86 sees new code by itself, but Valgrind would go on running its translation of the old. On a real processor the
 * request to Valgrind does nothing. */
void hf_arch_code_has_changed(const void *code, size_t length)
{
#if defined(HF_ARCH_ARM64) && defined(__APPLE__)
    sys_icache_invalidate((void *)code, length);
#elif defined(HF_ARCH_ARM64) && defined(__GNUC__)
    __builtin___clear_cache((char *)code, (char *)code + length);
#elif defined(HF_ARCH_X86_64) && defined(__GNUC__) && !defined(_WIN32)
    const uint64_t discard_translations = 0x1002;
    const uint64_t request[6] = {discard_translations, (uintptr_t)code, length};
    uint64_t result = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
                     : "+d"(result)
                     : "a"(request)
                     : "cc", "memory");
#else
    (void)code;
    (void)length;
#endif
}

bool hf_arch_patch_code(hf_function function, const void *bytes, size_t length)
{
    if (!hf_platform_patch_code(function, bytes, length))
        return false;
    hf_arch_code_has_changed((const void *)(uintptr_t)function, length);
    return true;
}
