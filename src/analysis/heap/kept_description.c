#include "analysis/heap/kept_description.h"

#include "analysis/heap/describe.h"
#include "analysis/heap/kept.h"
#include "analysis/heap/names.h"

typedef struct {
    const hf_heap *heap;
    hf_node_id node;
    hf_buffer words;
    bool is_inferred;
} description;

static hf_error *describe(void *context, hf_shelf *shelf)
{
    (void)shelf;
    description *made = context;
    made->is_inferred = hf_describe_block(made->heap, made->node, &made->words);
    return hf_buffer_error(&made->words);
}

static void pack(void *context, hf_packer *packer)
{
    description *made = context;
    hf_pack_value(packer, &made->is_inferred);
    hf_pack_buffer(packer, &made->words);
}

static void discard(void *context)
{
    hf_buffer_deinit(&((description *)context)->words);
}

bool hf_describe_block_once(const hf_heap *heap, hf_node_id node, uint64_t weight, hf_buffer *text)
{
    hf_heap without_contents = *heap;
    without_contents.graph.has_contents = false;
    without_contents.graph.contents = (hf_heap_contents){0};
    if (weight < hf_amount_weight(heap->total) / HF_KEPT_ONE_IN)
        return hf_describe_block(&without_contents, node, text);

    static const hf_result_type type = {describe, pack, discard};
    hf_short_key key =
        hf_short_key_of("description", hf_pair(heap->parts & (HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS), node));
    description made = {&without_contents, node};
    hf_shelf *shelf;
    text->failed |=
        hf_has_failed(hf_result_obtain(heap->source, heap->snapshot, hf_slice_of(key.text), &type, &made, &shelf));
    hf_shelf_close(shelf);
    hf_buffer_append(text, made.words.bytes, made.words.length);
    discard(&made);
    return made.is_inferred;
}
