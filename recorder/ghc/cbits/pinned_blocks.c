#include "pinned_blocks.h"

void hf_pinned_blocks_deinit(hf_pinned_blocks *blocks)
{
    hf_map_deinit(&blocks->places);
    hf_vector_deinit(&blocks->all);
}

hf_error *hf_pinned_blocks_use(hf_pinned_blocks *blocks, const StgClosure *object, uint64_t bytes,
                               hf_pinned_block **block_out)
{
    const bdescr *descriptor = Bdescr((StgPtr)object);
    *block_out = NULL;
    if (!(descriptor->flags & BF_PINNED) || descriptor->blocks != 1 || bytes >= LARGE_OBJECT_THRESHOLD)
        return NULL;

    uint64_t *place = hf_map_slot(&blocks->places, (uintptr_t)descriptor);
    if (!place)
        return &hf_out_of_memory;
    if (!*place) {
        HF_TRY(hf_vector_push(&blocks->all, (hf_pinned_block){0}));
        *place = blocks->all.count;
    }
    *block_out = &blocks->all.items[*place - 1];
    (*block_out)->used_bytes += (uint32_t)bytes;
    return NULL;
}

static uint32_t define_shape(hf_snapshot_writer *writer, uint64_t unused_bytes)
{
    hf_snapshot_shape shape = {unused_bytes, HF_SPACE_OUTSIDE, "rest of a pinned block"};
    shape.outside = (hf_outside_part){HF_OUTSIDE_PINNED, BLOCK_SIZE - unused_bytes};
    return hf_snapshot_writer_shape(writer, &shape);
}

void hf_pinned_blocks_begin_node(hf_pinned_blocks *blocks, hf_snapshot_writer *writer)
{
    if (!blocks->first_shape)
        blocks->first_shape = define_shape(writer, 0);
    hf_snapshot_writer_node(writer, blocks->first_shape);
}

uint64_t hf_pinned_blocks_finish(const hf_pinned_blocks *blocks, hf_snapshot_writer *writer)
{
    uint64_t sum = 0;
    for (size_t index = 0; index < blocks->all.count; index++) {
        const hf_pinned_block *block = &blocks->all.items[index];
        uint64_t unused_bytes = BLOCK_SIZE - HF_MIN(block->used_bytes, (uint32_t)BLOCK_SIZE);
        hf_snapshot_writer_reshape(writer, block->node, blocks->first_shape, define_shape(writer, unused_bytes));
        sum += unused_bytes;
    }
    return sum;
}
