#include "arch/arch.h"

#include "base/bytes.h"

/* The recorder also links with programs for processors that have no folder. */
size_t hf_arch_encode_jump(uint8_t code[HF_JUMP_MAX_BYTES], uintptr_t target)
{
#ifdef HF_ARCH_X86_64
    static const uint8_t jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    memcpy(code, jump_through_next_word, sizeof jump_through_next_word);
    return (size_t)(hf_store_u64(code + sizeof jump_through_next_word, target) - code);
#elif defined(__i386__) || defined(_M_IX86)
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
