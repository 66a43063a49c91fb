#include "core/function_hook.h"

void hf_function_hook_install(hf_function_hook *hook, hf_function original, hf_function replacement)
{
    uint8_t jump[HF_JUMP_MAX_BYTES];
    size_t length = hf_arch_encode_jump(jump, (uintptr_t)replacement);
    if (!original || length == 0 || hook->displaced_length > 0)
        return;

    hook->original = original;
    memcpy(hook->displaced, (const void *)original, length);
    if (hf_arch_patch_code(original, jump, length))
        hook->displaced_length = length;
}

void hf_function_hook_remove(hf_function_hook *hook)
{
    if (hook->displaced_length > 0)
        hf_arch_patch_code(hook->original, hook->displaced, hook->displaced_length);
    hook->displaced_length = 0;
}
