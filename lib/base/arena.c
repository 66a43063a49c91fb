#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

enum {
    BLOCK_BYTES = 32 * 1024
};

struct hf_arena_block {
    struct hf_arena_block *older;
    uint64_t data[];
};

void hf_arena_deinit(hf_arena *arena)
{
    while (arena->newest) {
        struct hf_arena_block *block = arena->newest;
        arena->newest = block->older;
        hf_free(block);
    }
    *arena = (hf_arena){0};
}

void *hf_arena_allocate(hf_arena *arena, size_t count, size_t size)
{
    if (size && count > (size_t)PTRDIFF_MAX / size)
        return NULL;

    size_t bytes = HF_MAX((count * size + 7) & ~(size_t)7, 8);
    if (bytes > arena->remaining) {
        size_t block_bytes = HF_MAX(bytes, (size_t)BLOCK_BYTES);
        struct hf_arena_block *block = hf_allocate(1, sizeof *block + block_bytes);
        if (!block)
            return NULL;
        block->older = arena->newest;
        *arena = (hf_arena){block, (char *)block->data, block_bytes};
    }
    void *memory = arena->next;
    arena->next += bytes;
    arena->remaining -= bytes;
    return memory;
}

char *hf_arena_duplicate(hf_arena *arena, const char *text, size_t length)
{
    char *copy = hf_arena_allocate(arena, length + 1, 1);
    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}

char *hf_arena_printf(hf_arena *arena, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = vsnprintf(NULL, 0, format, values);
    va_end(values);

    char *text = length < 0 ? NULL : hf_arena_allocate(arena, (size_t)length + 1, 1);
    if (!text)
        return NULL;

    va_start(values, format);
    vsnprintf(text, (size_t)length + 1, format, values);
    va_end(values);
    return text;
}
