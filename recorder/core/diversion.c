#include "core/diversion.h"

#include <string.h>

#include "base/bytes.h"

/* Stores a jump to `target` that works at any address and changes no register, and returns its length. */
static size_t encode_jump(uint8_t *code, uintptr_t target)
{
#if defined(__x86_64__) || defined(_M_X64)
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

void hf_diversion_install(hf_diversion *diversion, hf_function original, hf_function replacement)
{
    uint8_t jump[HF_JUMP_MAX_BYTES];
    size_t length = encode_jump(jump, (uintptr_t)replacement);
    if (!original || length == 0 || diversion->displaced_length > 0)
        return;

    diversion->original = original;
    memcpy(diversion->displaced, (const void *)original, length);
    if (hf_platform_patch_code(original, jump, length))
        diversion->displaced_length = length;
}

void hf_diversion_remove(hf_diversion *diversion)
{
    if (diversion->displaced_length > 0)
        hf_platform_patch_code(diversion->original, diversion->displaced, diversion->displaced_length);
    diversion->displaced_length = 0;
}
