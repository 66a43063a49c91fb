/* The calling thread's stack, by the CPU sampler's unwinder. Threads borrow unwinders from a pool, so that a thread
 * costs no memory, and its end needs no handler. */
#ifndef HF_RECORDER_NATIVE_CAPTURE_H
#define HF_RECORDER_NATIVE_CAPTURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uintptr_t *keys; /* innermost first, from the caller of malloc */
    size_t depth;
    size_t loan;
} hf_captured_stack;

/* False if the C library lacks what it needs. */
bool hf_capture_init(void);

/* It cannot fail: at worst the stack is `*caller`, marked as incomplete, for which that has room for two keys. */
hf_captured_stack hf_capture_stack(uintptr_t *caller);
void hf_capture_release(hf_captured_stack stack);

uint64_t hf_capture_memory(void);
void hf_capture_forked(void);

#endif
