/* Many small allocations that never move and are freed together. A zeroed arena is empty. */
#ifndef HF_BASE_ARENA_H
#define HF_BASE_ARENA_H

#include <stddef.h>

#include "base/compiler.h"

typedef struct {
    struct hf_arena_block *newest;
    char *next;
    size_t remaining;
} hf_arena;

void hf_arena_deinit(hf_arena *arena);

/* Zeroed memory aligned to 8 bytes. Like the functions below, it returns NULL when memory runs out. */
void *hf_arena_allocate(hf_arena *arena, size_t count, size_t size);

/* A copy of `length` bytes with a NUL after them. */
char *hf_arena_duplicate(hf_arena *arena, const char *text, size_t length);
char *hf_arena_printf(hf_arena *arena, const char *format, ...) HF_PRINTF(2, 3);

#endif
