/* All allocation goes through here, so that sizes are checked for overflow and tests can make any one of them fail. */
#ifndef HF_BASE_MEMORY_H
#define HF_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed memory, or NULL. An empty request still gives a pointer. */
void *hf_allocate(size_t count, size_t size);

/* As realloc: added bytes are not zeroed, and on failure `memory` stays valid. */
void *hf_reallocate(void *memory, size_t count, size_t size);
void hf_free(void *memory);

/* A copy of `length` bytes with a NUL after them, or NULL. */
char *hf_duplicate(const char *text, size_t length);

#define hf_new(type) ((type *)hf_allocate(1, sizeof(type)))
#define hf_array_new(type, count) ((type *)hf_allocate((count), sizeof(type)))

typedef struct {
    void *(*allocate_zeroed)(size_t bytes);
    void *(*reallocate)(void *memory, size_t bytes);
    void (*release)(void *memory);
} hf_allocator;

/* When set, used in place of the C library's: in a cloned process, another thread may have held malloc's lock. */
extern const hf_allocator *hf_replacement_allocator;

/* When set, asked before each allocation; true makes it fail. */
extern bool (*hf_allocation_should_fail)(void);

#endif
