#include "model/values.h"

#include "base/cursor.h"

static hf_contents_record record_of(const hf_heap_graph *graph, hf_value block)
{
    const hf_heap_contents *contents = &graph->contents;
    if (block.kind != HF_VALUE_NODE && block.kind != HF_VALUE_STATIC)
        return (hf_contents_record){0};
    return hf_contents_records_find(block.kind == HF_VALUE_NODE ? &contents->of_nodes : &contents->of_constants,
                                    (uint32_t)block.number);
}

static hf_preview outline_of(const hf_heap_graph *graph, hf_value block)
{
    if (block.kind == HF_VALUE_STATIC) {
        const hf_constant *constant = &graph->contents.constants.items[block.number];
        return (hf_preview){.tag = constant->tag, .words = constant->words, .custom = constant->type};
    }
    if (block.kind != HF_VALUE_NODE)
        return (hf_preview){0};
    const hf_shape *shape = hf_node_shape(graph, (hf_node_id)block.number);
    return (hf_preview){.tag = shape->tag, .words = hf_shape_words(graph, shape)};
}

hf_preview hf_value_preview(const hf_heap_graph *graph, hf_value block)
{
    hf_preview preview = outline_of(graph, block);
    hf_contents_record record = record_of(graph, block);
    if (!record.body || record.kind == HF_CONTENTS_FIELDS)
        return preview;

    hf_cursor body = hf_cursor_over(record.body, record.length, 0);
    preview.has_data = true;
    preview.data_length = hf_cursor_varint(&body);
    preview.data = (hf_slice){(const char *)body.next, hf_cursor_remaining(&body)};
    if (record.kind != HF_CONTENTS_DATA)
        preview.custom = graph->contents.types[record.kind];
    return preview;
}

static hf_value kept_field(hf_contents_record record, uint64_t field)
{
    hf_cursor body = hf_cursor_over(record.body, record.kind == HF_CONTENTS_FIELDS ? record.length : 0, 0);
    for (uint64_t next_field = 0; next_field <= field && hf_cursor_remaining(&body); next_field++) {
        uint64_t head = hf_cursor_varint(&body);
        uint64_t number = hf_cursor_varint(&body);
        next_field += head >> 1;
        if (next_field == field)
            return head & 1 ? (hf_value){HF_VALUE_STATIC, (int64_t)number}
                            : (hf_value){HF_VALUE_IMMEDIATE, hf_unzigzag(number)};
    }
    return (hf_value){HF_VALUE_UNKNOWN};
}

hf_value hf_value_field(const hf_heap_graph *graph, hf_value block, uint64_t field)
{
    hf_node_id target = block.kind == HF_VALUE_NODE ? hf_node_field(graph, (hf_node_id)block.number, field) : 0;
    if (target || !graph->has_contents || field >= HF_KEPT_FIELDS)
        return hf_value_of_node(target);
    return kept_field(record_of(graph, block), field);
}
