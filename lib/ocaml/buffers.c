/* The memory outside the heap that Bigarrays and channels own. Other custom blocks don't say what they own. */
#include "ocaml/walker.h"

const char *hf_ocaml_custom_identifier(const hf_ocaml_walker *walker, uintptr_t block)
{
    uintptr_t operations = hf_space_word(walker->space, block);
    uintptr_t identifier = operations ? hf_space_word(walker->space, operations) : 0;
    return identifier ? hf_space_text(walker->space, identifier) : "";
}

uint64_t hf_ocaml_array_bytes(hf_address_space *space, uintptr_t block)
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

static hf_ocaml_buffer array_buffer(const hf_ocaml_walker *walker, uintptr_t block)
{
    hf_address_space *space = walker->space;
    uintptr_t flags = hf_space_field(space, block, HF_BIGARRAY_FLAGS);
    if (!(flags & (HF_BIGARRAY_IS_ALLOCATED | HF_BIGARRAY_IS_MAPPED)))
        return (hf_ocaml_buffer){0};

    uintptr_t data = hf_space_field(space, block, HF_BIGARRAY_DATA);
    hf_ocaml_buffer buffer = {data, hf_ocaml_array_bytes(space, block),
                              flags & HF_BIGARRAY_IS_MAPPED ? "mapped file" : "bigarray data"};
    uintptr_t shared = hf_space_field(space, block, HF_BIGARRAY_SHARED);
    if (!shared)
        return buffer;

    /* The array that was sliced may be gone, and with it the only record of its size. */
    const hf_ocaml_program *program = walker->program;
    buffer.address = hf_space_field(space, shared, HF_BIGARRAY_SHARED_DATA);
    if (flags & HF_BIGARRAY_IS_MAPPED)
        buffer.bytes = hf_space_field(space, shared, HF_BIGARRAY_SHARED_MAPPED_BYTES);
    else if (program->allocated_bytes && buffer.address)
        buffer.bytes = program->allocated_bytes(program->context, buffer.address);
    else
        buffer.bytes += data - buffer.address;
    return buffer;
}

hf_ocaml_buffer hf_ocaml_buffer_of(const hf_ocaml_walker *walker, uintptr_t block)
{
    const char *identifier = hf_ocaml_custom_identifier(walker, block);
    if (strcmp(identifier, "_bigarr02") == 0 ||
        strcmp(identifier, "_bigarray") == 0) /* the second is Unix.map_file's */
        return array_buffer(walker, block);
    if (strcmp(identifier, "_chan") != 0)
        return (hf_ocaml_buffer){0};
    return (hf_ocaml_buffer){hf_space_field(walker->space, block, 1), walker->layout->at.channel_bytes,
                             "channel buffer"};
}
