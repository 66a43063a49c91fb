#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

hf_error *hf_vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted <= *capacity)
        return NULL;

    size_t grown = HF_MAX(*capacity + *capacity / 2 + 8, wanted);
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = hf_reallocate(memory, grown, item_size);
    if (!memory)
        return &hf_out_of_memory;

    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return NULL;
}

hf_error *hf_vector_grow_zeroed(void *items, size_t *count, size_t *capacity, size_t wanted, size_t item_size)
{
    HF_TRY(hf_vector_grow(items, capacity, wanted, item_size));

    char *memory;
    memcpy(&memory, items, sizeof memory);
    memset(memory + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
    return NULL;
}

void hf_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}
