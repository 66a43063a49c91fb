#include "render/inspect/words.h"

#include "analysis/heap/kept_description.h"
#include "analysis/inspect/print.h"

enum {
    COUNTED_ITEMS = 10000000
};

void hf_append_value(const hf_heap *heap, hf_datum datum, size_t width, hf_buffer *text)
{
    if (heap->graph.has_contents && datum.value.kind != HF_VALUE_UNKNOWN)
        hf_print_value(heap, datum, (hf_print_style){width, COUNTED_ITEMS, &heap->retained}, text);
}

bool hf_append_description(const hf_heap *heap, hf_datum datum, hf_buffer *text)
{
    hf_node_id node = hf_datum_node(datum);
    if (node != 0)
        return hf_describe_block_once(heap, node, hf_retained_bytes(&heap->retained, node), text);
    hf_slice type = hf_datum_type_name(heap, datum);
    hf_buffer_append(text, type.text, type.length);
    return false;
}

void hf_append_key(const hf_heap *heap, const hf_value_part *part, size_t width, hf_buffer *text)
{
    hf_buffer_append(text, part->label.text, part->label.length);
    hf_append_value(heap, part->key, width, text);
}

void hf_append_site(const hf_heap *heap, hf_node_id node, hf_buffer *text)
{
    hf_heap_site_id site = hf_heap_site_of_node(&heap->sites, &heap->graph, node);
    if (site != 0)
        hf_buffer_append_text(text, heap->sites.list.items[site].name);
}

void hf_append_root_node(const hf_heap *heap, hf_node_id root, hf_buffer *text)
{
    const hf_holders *holders = &heap->owners.holders;
    for (hf_holder_id id = 1; id < holders->first_shared; id++) {
        for (hf_node_id next = holders->list.items[id].first_root; next != 0; next = holders->next_root[next]) {
            if (next == root) {
                hf_holder_append_label(holders, id, true, text);
                return;
            }
        }
    }
}

void hf_append_referrer(const hf_heap *heap, hf_node_id node, hf_buffer *text)
{
    hf_slice type = hf_datum_type_name(heap, hf_datum_of_node(node));
    if (hf_node_root(&heap->graph, node))
        hf_append_root_node(heap, node, text);
    else
        hf_buffer_append(text, type.text, type.length);
}

void hf_append_referring_field(const hf_heap *heap, hf_referrer referrer, hf_buffer *text)
{
    if (hf_node_root(&heap->graph, referrer.node))
        hf_buffer_append_text(text,
                              hf_code_name(heap->code, hf_node_label(&heap->graph, referrer.node, referrer.field)));
    else if (!referrer.is_weak)
        hf_append_field_access(heap, referrer.node, referrer.field, text);
}
