/* A growable array of any type. A zeroed vector is empty; a failed growth leaves it as it was.
 *
 * The macros evaluate `vector`, a pointer, more than once. Growth moves the items, so a pushed value must not be
 * read through an older pointer into the same vector. */
#ifndef HF_BASE_VECTOR_H
#define HF_BASE_VECTOR_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

#define hf_vector(type)                                                                                                \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count;                                                                                                  \
        size_t capacity;                                                                                               \
    }

typedef hf_vector(uint32_t) hf_u32_vector;
typedef hf_vector(uint64_t) hf_u64_vector;

/* Makes room for `wanted` items in all. Yields an hf_error pointer. */
#define hf_vector_reserve(vector, wanted)                                                                              \
    ((size_t)(wanted) <= (vector)->capacity                                                                            \
         ? (hf_error *)NULL                                                                                            \
         : hf_vector_grow(&(vector)->items, &(vector)->capacity, (wanted), sizeof *(vector)->items))

/* Appends a value, which may be a compound literal. Yields an hf_error pointer. */
#define hf_vector_push(vector, ...)                                                                                    \
    (hf_vector_reserve(vector, (vector)->count + 1)                                                                    \
         ? hf_vector_no_room()                                                                                         \
         : ((vector)->items[(vector)->count] = (__VA_ARGS__), (vector)->count++, (hf_error *)NULL))

/* Appends zeroed items until there are at least `wanted`. Yields an hf_error pointer. */
#define hf_vector_extend(vector, wanted)                                                                               \
    ((size_t)(wanted) <= (vector)->count                                                                               \
         ? (hf_error *)NULL                                                                                            \
         : hf_vector_grow_zeroed(&(vector)->items, &(vector)->count, &(vector)->capacity, (wanted),                    \
                                 sizeof *(vector)->items))

/* Sorts with a qsort comparison. */
#define hf_vector_sort(vector, compare) hf_sort((vector)->items, (vector)->count, sizeof *(vector)->items, (compare))

/* Frees the items and leaves the vector empty. */
#define hf_vector_deinit(vector)                                                                                       \
    (hf_free((void *)(vector)->items), (vector)->items = NULL, (void)((vector)->count = (vector)->capacity = 0))

/* A function, so that compilers let a push stand as a condition. */
static inline hf_error *hf_vector_no_room(void)
{
    return &hf_out_of_memory;
}

/* `items` is the address of the vector's pointer. */
hf_error *hf_vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) HF_MUST_USE;
hf_error *hf_vector_grow_zeroed(void *items, size_t *count, size_t *capacity, size_t wanted,
                                size_t item_size) HF_MUST_USE;

/* qsort, but `items` may be NULL when there are none. */
void hf_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));

#endif
