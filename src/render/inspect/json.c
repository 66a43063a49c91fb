#include "render/heap/json_parts.h"
#include "render/heap/outside.h"
#include "render/inspect/inspection.h"
#include "render/inspect/words.h"

enum {
    KEY_WIDTH = 100,
    LEAST_PART_WIDTH = 52,
    PARTS_IN_A_WIDTH = 8,
};

/* Null if the buffer is empty, as it is afterwards. */
static json_t *take_text(hf_buffer *text)
{
    json_t *taken = text->length > 0 ? hf_json_name(hf_buffer_text(text)) : json_null();
    if (text->failed)
        json_decref(taken);
    text->length = 0;
    return text->failed ? NULL : taken;
}

static size_t part_width(const hf_inspection *inspection)
{
    return HF_MAX(inspection->width / PARTS_IN_A_WIDTH, (size_t)LEAST_PART_WIDTH);
}

static json_t *id_json(hf_node_id node)
{
    return node != 0 ? json_integer(node) : json_null();
}

/* Adds `type`, `what`, `inferred`, `value` and `site`. */
static json_t *set_datum(json_t *object, const hf_heap *heap, hf_datum datum, size_t width, hf_buffer *text)
{
    hf_slice type = hf_datum_type_name(heap, datum);
    hf_buffer_append(text, type.text, type.length);
    object = hf_json_set(object, "type", take_text(text));
    object = hf_json_set(object, "inferred", json_boolean(hf_append_description(heap, datum, text)));
    object = hf_json_set(object, "what", take_text(text));
    hf_append_value(heap, datum, width, text);
    object = hf_json_set(object, "value", take_text(text));
    hf_append_site(heap, hf_datum_node(datum), text);
    return hf_json_set(object, "site", take_text(text));
}

static json_t *owner_json(const hf_heap *heap, hf_node_id node)
{
    hf_owner_id owner = heap->owners.of_node[node];
    return owner != 0 ? hf_json_name(heap->owners.list.items[owner].short_name) : json_null();
}

static json_t *part_json(const hf_inspection *inspection, const hf_weighed_part *weighed, hf_buffer *text)
{
    const hf_heap *heap = inspection->heap;
    const hf_value_part *part = &weighed->part;
    hf_node_id node = hf_part_node(part, inspection->whole);
    hf_append_key(heap, part, KEY_WIDTH, text);
    json_t *object = json_pack("{s:o,s:o,s:o,s:o,s:o,s:o,s:b,s:o}", "id", id_json(node), "key", take_text(text),
                               "key_id", id_json(hf_datum_node(part->key)), "position",
                               hf_heap_json_count(part->position), "bytes", hf_heap_json_count(weighed->weight.bytes),
                               "alone_bytes", hf_heap_json_count(weighed->weight.alone_bytes), "leads_back",
                               weighed->weight.leads_back, "owner", owner_json(heap, node));
    return set_datum(object, heap, part->value, part_width(inspection), text);
}

static json_t *sum_json(hf_parts_sum sum)
{
    return json_pack("{s:o,s:o,s:o}", "count", hf_heap_json_count(sum.count), "bytes", hf_heap_json_count(sum.bytes),
                     "alone_bytes", hf_heap_json_count(sum.alone_bytes));
}

static json_t *set_parts(json_t *object, const hf_inspection *inspection, hf_buffer *text)
{
    json_t *parts = json_array();
    for (size_t index = 0; index < inspection->parts.count; index++)
        parts = hf_json_append(parts, part_json(inspection, &inspection->parts.items[index], text));
    json_t *classes = json_array();
    for (size_t size_class = 0; size_class < HF_SIZE_CLASSES; size_class++) {
        if (inspection->by_size[size_class].count == 0)
            continue;
        json_t *row = sum_json(inspection->by_size[size_class]);
        row = hf_json_set(row, "from_bytes", hf_heap_json_count(hf_size_class_start(size_class)));
        classes = hf_json_append(
            classes, hf_json_set(row, "below_bytes", hf_heap_json_count(hf_size_class_start(size_class + 1))));
    }
    object = hf_json_set(object, "entries_are", json_string(hf_parts_kind_names[inspection->kind]));
    object = hf_json_set(object, "entries_of", id_json(inspection->whole));
    object = hf_json_set(object, "entries", parts);
    object = hf_json_set(object, "offset", hf_heap_json_count(inspection->offset));
    object = hf_json_set(object, "rest", sum_json(hf_inspection_rest(inspection)));
    object = hf_json_set(object, "all_entries", sum_json(inspection->total));
    return hf_json_set(object, "histogram", classes);
}

static json_t *set_shared(json_t *object, const hf_inspection *inspection, hf_buffer *text)
{
    const hf_heap *heap = inspection->heap;
    json_t *blocks = json_array();
    for (const hf_node_id *node = inspection->shared; *node != 0; node++) {
        json_t *block =
            json_pack("{s:o,s:o,s:o}", "id", id_json(*node), "bytes",
                      hf_heap_json_count(hf_retained_bytes(&heap->retained, *node)), "owner", owner_json(heap, *node));
        blocks = hf_json_append(blocks, set_datum(block, heap, hf_datum_of_node(*node), part_width(inspection), text));
    }
    object = hf_json_set(object, "structure_bytes", hf_heap_json_count(inspection->structure_bytes));
    object = hf_json_set(object, "shared_bytes", hf_heap_json_count(inspection->shared_bytes));
    return hf_json_set(object, "shared", blocks);
}

static json_t *set_path(json_t *object, const hf_access_path *path, hf_buffer *text)
{
    json_t *steps = json_array();
    for (size_t index = 0; index < path->steps.count; index++) {
        const hf_access_step *step = &path->steps.items[index];
        size_t left_out = index == HF_ACCESS_STEPS_AT_AN_END ? path->left_out : 0;
        steps = hf_json_append(steps, json_pack("{s:o,s:o,s:o,s:o}", "id", id_json(step->node), "via",
                                                hf_json_name(step->via), "repeats", hf_heap_json_count(step->repeats),
                                                "left_out_before", hf_heap_json_count(left_out)));
    }
    hf_access_path_append(path, text);
    return hf_json_set(hf_json_set(object, "path", take_text(text)), "steps", steps);
}

static json_t *referrer_json(const hf_heap *heap, hf_referrer referrer, hf_buffer *text)
{
    hf_append_referrer(heap, referrer.node, text);
    json_t *object = json_pack("{s:o,s:o,s:b,s:b,s:o}", "id", id_json(referrer.node), "name", take_text(text), "root",
                               hf_node_root(&heap->graph, referrer.node) != NULL, "weak", referrer.is_weak, "owner",
                               owner_json(heap, referrer.node));
    hf_append_referring_field(heap, referrer, text);
    return hf_json_set(object, "field", take_text(text));
}

static json_t *set_referrers(json_t *object, const hf_inspection *inspection, hf_buffer *text)
{
    json_t *referrers = json_array();
    for (size_t index = 0; index < inspection->referrers.count; index++)
        referrers =
            hf_json_append(referrers, referrer_json(inspection->heap, inspection->referrers.items[index], text));
    object = hf_json_set(object, "referrers", referrers);
    return hf_json_set(object, "referrer_count", hf_heap_json_count(inspection->referrer_count));
}

static json_t *subject_json(const hf_inspection *inspection, hf_buffer *text)
{
    static const char *const kinds[] = {"block", "roots", "blocks"};
    const hf_heap *heap = inspection->heap;
    const hf_inspected *subject = &inspection->subject;
    hf_node_id block = hf_inspected_block(inspection);
    bool is_one = subject->nodes.count == 1 && subject->kind != HF_SUBJECT_BLOCKS;
    json_t *object = json_pack(
        "{s:o,s:o,s:s,s:o,s:o,s:b,s:b,s:o,s:o,s:o}", "snapshot", hf_heap_json_snapshot(heap->source, heap->snapshot),
        "name", hf_json_name(inspection->name), "kind", kinds[subject->kind], "id",
        id_json(is_one ? subject->nodes.items[0] : 0), "count", hf_heap_json_count(subject->nodes.count), "sampled",
        subject->is_sampled, "has_contents", heap->graph.has_contents, "bytes", hf_heap_json_count(inspection->bytes),
        "own_bytes", block != 0 ? hf_heap_json_count(hf_node_shape(&heap->graph, block)->bytes) : json_null(), "owner",
        owner_json(heap, block));
    object = set_datum(object, heap, hf_datum_of_node(block), inspection->width, text);
    if (subject->kind != HF_SUBJECT_ROOTS)
        return object;
    hf_append_root_node(heap, subject->nodes.items[0], text);
    return hf_json_set(object, "what", take_text(text));
}

json_t *hf_inspection_json(const hf_inspection *inspection)
{
    hf_buffer text = {0};
    json_t *object = subject_json(inspection, &text);
    object = hf_json_set(object, "outside_kinds", hf_outside_kinds_json(inspection->heap, inspection->outside));
    object = set_path(object, &inspection->path, &text);
    object = set_parts(object, inspection, &text);
    object = set_shared(object, inspection, &text);
    object = set_referrers(object, inspection, &text);
    hf_buffer_deinit(&text);
    return object;
}
