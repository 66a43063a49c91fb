/* The memory outside the heap that Bigarrays and channels own, whose size can be read. */
#include "ocaml/walker.h"

#include "ocaml/bigarray.h"

typedef struct {
    uintptr_t address; /* 0 if there is none; the same for all its owners */
    bool is_shared;
    hf_snapshot_shape shape; /* its used bytes are those that this owner shows */
} buffer;

const char *hf_ocaml_custom_identifier(const hf_ocaml_walker *walker, uintptr_t block)
{
    uintptr_t operations = hf_space_word(walker->space, block);
    uintptr_t identifier = operations ? hf_space_field(walker->space, operations, HF_CUSTOM_IDENTIFIER) : 0;
    return identifier ? hf_space_text(walker->space, identifier) : "";
}

static buffer array_buffer(const hf_ocaml_walker *walker, uintptr_t block)
{
    hf_address_space *space = walker->space;
    uintptr_t flags = hf_space_field(space, block, HF_BIGARRAY_FLAGS);
    if (!(flags & (HF_BIGARRAY_IS_ALLOCATED | HF_BIGARRAY_IS_MAPPED)))
        return (buffer){0};

    bool is_mapped = flags & HF_BIGARRAY_IS_MAPPED;
    uintptr_t shared = hf_space_field(space, block, HF_BIGARRAY_SHARED);
    uintptr_t address = hf_bigarray_buffer(space, block);
    uint64_t shown = hf_bigarray_bytes(space, block);
    uint64_t bytes = shown;

    /* The array that was sliced may be gone, and with it the only record of its size. */
    const hf_ocaml_program *program = walker->program;
    if (shared && is_mapped)
        bytes = hf_space_field(space, shared, HF_BIGARRAY_SHARED_MAPPED_BYTES);
    else if (shared && program->allocated_bytes && address)
        bytes = program->allocated_bytes(program->context, address);
    else if (shared)
        bytes += hf_space_field(space, block, HF_BIGARRAY_DATA) - address;

    hf_snapshot_shape shape = {bytes, HF_SPACE_OUTSIDE, is_mapped ? "mapped file" : "bigarray data"};
    shape.outside = (hf_outside_part){is_mapped ? HF_OUTSIDE_MAPPED_FILE : HF_OUTSIDE_BIGARRAY, HF_MIN(shown, bytes)};
    return (buffer){address, shared != 0, shape};
}

/* False for a custom block of any other kind. */
static bool find_buffer(const hf_ocaml_walker *walker, uintptr_t block, buffer *found)
{
    const char *identifier = hf_ocaml_custom_identifier(walker, block);
    if (hf_is_bigarray(identifier)) {
        *found = array_buffer(walker, block);
        return true;
    }
    if (strcmp(identifier, "_chan") != 0)
        return false;
    *found = (buffer){.address = hf_space_field(walker->space, block, 1),
                      .shape = {walker->layout->at.channel_bytes, HF_SPACE_OUTSIDE, "channel buffer"}};
    return true;
}

/* Slices that overlap count twice, so the used bytes are an upper bound. */
static void link_known_buffer(hf_ocaml_walker *walker, uint32_t node, const buffer *found)
{
    hf_ocaml_add_old_edge(walker, 0, node);
    const uint64_t *place = hf_map_find(&walker->shared_of_node, node);
    if (!place)
        return;
    hf_snapshot_shape *shape = &walker->shared_buffers.items[*place].described;
    shape->bytes = HF_MAX(shape->bytes, found->shape.bytes);
    shape->outside.used_bytes = HF_MIN(shape->outside.used_bytes + found->shape.outside.used_bytes, shape->bytes);
}

static hf_error *link_new_buffer(hf_ocaml_walker *walker, const buffer *found)
{
    uint32_t shape = hf_snapshot_writer_shape(&walker->writer, &found->shape);
    uint32_t node;
    HF_TRY(hf_ocaml_add_stand_in(walker, (hf_ocaml_stand_in){shape}, &node));
    if (found->is_shared) {
        HF_TRY(hf_map_put(&walker->shared_of_node, node, walker->shared_buffers.count));
        HF_TRY(hf_vector_push(&walker->shared_buffers, (hf_ocaml_shared_buffer){node, shape, found->shape}));
    }
    return hf_map_put(&walker->buffers, found->address, node);
}

hf_error *hf_ocaml_link_outside(hf_ocaml_walker *walker, uintptr_t block)
{
    buffer found;
    if (!find_buffer(walker, block, &found)) {
        HF_TRY(hf_ocaml_link_declared(walker, block));
        return hf_ocaml_tie_words(walker, block, hf_ocaml_declared_bytes(walker, block));
    }
    if (!found.address)
        return hf_ocaml_tie_words(walker, block, 0);

    hf_ocaml_count_elsewhere(walker, found.address);
    if (walker->c_states && found.shape.outside.kind == HF_OUTSIDE_BUFFER)
        hf_ocaml_count_elsewhere(walker,
                                 hf_space_word(walker->space, found.address + walker->layout->at.channel_end) - 1);
    else if (walker->c_states)
        hf_ocaml_count_elsewhere(walker, hf_space_field(walker->space, block, HF_BIGARRAY_SHARED));

    const uint64_t *known = hf_map_find(&walker->buffers, found.address);
    if (!known)
        return link_new_buffer(walker, &found);
    link_known_buffer(walker, (uint32_t)*known, &found);
    return NULL;
}

void hf_ocaml_finish_buffers(hf_ocaml_walker *walker)
{
    for (size_t index = 0; index < walker->shared_buffers.count; index++) {
        const hf_ocaml_shared_buffer *shared = &walker->shared_buffers.items[index];
        uint32_t shape = hf_snapshot_writer_shape(&walker->writer, &shared->described);
        if (shape != shared->shape)
            hf_snapshot_writer_reshape(&walker->writer, shared->node, shared->shape, shape);
    }
}

uint32_t hf_ocaml_outside_node(const hf_ocaml_walker *walker, uintptr_t block)
{
    buffer found;
    if (find_buffer(walker, block, &found)) {
        const uint64_t *node = hf_map_find(&walker->buffers, found.address);
        return node ? (uint32_t)*node : 0;
    }
    const uint64_t *place = hf_map_find(&walker->declaration_of_block, block);
    return place ? walker->declarations.items[*place].node : 0;
}
