/* Reads the custom block of a Bigarray. */
#ifndef HF_OCAML_BIGARRAY_H
#define HF_OCAML_BIGARRAY_H

#include "base/address_space.h"
#include "ocaml/layout.h"

/* By the name in a custom block's operations. The second is Unix.map_file's. */
static inline bool hf_is_bigarray(const char *identifier)
{
    return strcmp(identifier, "_bigarr02") == 0 || strcmp(identifier, "_bigarray") == 0;
}

/* Of its elements. A slice keeps more than that alive. */
static inline uint64_t hf_bigarray_bytes(hf_address_space *space, uintptr_t block)
{
    static const uint8_t element_bytes[] = {4, 8, 1, 1, 2, 2, 4, 8, HF_WORD_BYTES, HF_WORD_BYTES, 8, 16, 1, 2};
    uintptr_t kind = hf_space_field(space, block, HF_BIGARRAY_FLAGS) & HF_BIGARRAY_KIND_MASK;
    uint64_t bytes = kind < HF_COUNT(element_bytes) ? element_bytes[kind] : 1;
    uintptr_t dimensions =
        HF_MIN(hf_space_field(space, block, HF_BIGARRAY_DIMENSION_COUNT), (uintptr_t)HF_BIGARRAY_MAX_DIMENSIONS);
    for (uintptr_t index = 0; index < dimensions; index++)
        bytes *= hf_space_field(space, block, HF_BIGARRAY_DIMENSIONS + index);
    return bytes;
}

/* The start of the buffer that it keeps alive, which is the same for all its slices. */
static inline uintptr_t hf_bigarray_buffer(hf_address_space *space, uintptr_t block)
{
    uintptr_t shared = hf_space_field(space, block, HF_BIGARRAY_SHARED);
    return shared ? hf_space_field(space, shared, HF_BIGARRAY_SHARED_DATA)
                  : hf_space_field(space, block, HF_BIGARRAY_DATA);
}

#endif
