#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

const hf_allocator *hf_replacement_allocator;
bool (*hf_allocation_should_fail)(void);

/* The bytes to ask for, or 0 if the request must fail. */
static size_t request_size(size_t count, size_t size)
{
    if (hf_allocation_should_fail && hf_allocation_should_fail())
        return 0;
    if (count == 0 || size == 0)
        return 1;
    return count > (size_t)PTRDIFF_MAX / size ? 0 : count * size;
}

void *hf_allocate(size_t count, size_t size)
{
    size_t bytes = request_size(count, size);
    if (!bytes)
        return NULL;
    return hf_replacement_allocator ? hf_replacement_allocator->allocate_zeroed(bytes) : calloc(1, bytes);
}

void *hf_reallocate(void *memory, size_t count, size_t size)
{
    size_t bytes = request_size(count, size);
    if (!bytes)
        return NULL;
    return hf_replacement_allocator ? hf_replacement_allocator->reallocate(memory, bytes) : realloc(memory, bytes);
}

void hf_free(void *memory)
{
    if (hf_replacement_allocator)
        hf_replacement_allocator->release(memory);
    else
        free(memory);
}

char *hf_duplicate(const char *text, size_t length)
{
    char *copy = hf_allocate(length + 1, 1);
    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}
