/* Catches the next call of a function in the program, by writing a jump over its first instructions.
 *
 * Calls within one executable are bound when it is linked, so no library can interpose on them. The replacement must
 * remove the hook before it calls the original. */
#ifndef HF_RECORDER_CORE_FUNCTION_HOOK_H
#define HF_RECORDER_CORE_FUNCTION_HOOK_H

#include "arch/arch.h"
#include "os/os.h"

/* A zeroed one is not installed. */
typedef struct {
    hf_function original;
    uint8_t displaced[HF_JUMP_MAX_BYTES];
    size_t displaced_length;
} hf_function_hook;

/* Does nothing if `original` is NULL, on an unknown processor, or where code cannot be written. The function
 * must be at least HF_JUMP_MAX_BYTES long, and no thread may be about to enter it. */
void hf_function_hook_install(hf_function_hook *hook, hf_function original, hf_function replacement);
void hf_function_hook_remove(hf_function_hook *hook);

#endif
