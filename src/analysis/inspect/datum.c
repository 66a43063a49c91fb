#include "analysis/inspect/datum.h"

#include "analysis/heap/contexts.h"
#include "analysis/heap/names.h"
#include "analysis/heap/type_names.h"
#include "ocaml/layout.h"

static const hf_slice nothing = {"", 0};

static const hf_type_layout *layout_of(const hf_heap *heap, hf_type_number type)
{
    return type != 0 ? hf_names_table_type(&heap->graph.names, type) : NULL;
}

static const hf_type_field *field_of(const hf_heap *heap, const hf_type_case *found, uint64_t field)
{
    if (!found)
        return NULL;
    uint64_t index = found->words == 0 && found->tag != HF_TAG_FLOAT_ARRAY ? 0 : field;
    return index < found->fields.count ? &heap->graph.names.fields.items[found->fields.first + index] : NULL;
}

static hf_slice declared_label(const hf_heap *heap, const hf_type_case *found, uint64_t field)
{
    const hf_type_field *declared = field_of(heap, found, field);
    return declared && declared->label.length > 0 ? declared->label : nothing;
}

/* A block has the first type that reached it, which may say less than the field that it is now read from. */
static const hf_type_layout *best_layout(const hf_heap *heap, hf_datum datum)
{
    const hf_type_layout *expected = layout_of(heap, datum.type);
    const hf_type_layout *own = layout_of(heap, hf_node_shape(&heap->graph, hf_datum_node(datum))->declared);
    if (!expected || expected->role == HF_TYPE_ONE_OF)
        return own;
    return own && (expected->is_partial || expected->role != HF_TYPE_PLAIN) ? own : expected;
}

static bool is_type(const hf_reading *reading, const char *ending)
{
    return reading->layout && hf_type_applies(reading->layout->name, ending);
}

static hf_slice constant_name(const hf_heap *heap, const hf_type_layout *layout, int64_t number)
{
    for (uint32_t index = 0; layout && index < layout->constants.count; index++) {
        const hf_type_constant *constant = &heap->graph.names.constants.items[layout->constants.first + index];
        if (constant->number == number)
            return constant->name;
    }
    return nothing;
}

hf_slice hf_reading_constant(const hf_heap *heap, const hf_reading *immediate)
{
    return constant_name(heap, immediate->layout, immediate->value.number);
}

/* After the case that stands for all of a polymorphic variant's blocks, there is one for each tag. */
static void read_tagged(const hf_heap *heap, hf_reading *reading)
{
    const hf_names_table *table = &heap->graph.names;
    hf_value hash = hf_value_field(&heap->graph, reading->value, 0);
    reading->first_field = 1;
    reading->constructor = hash.kind == HF_VALUE_IMMEDIATE ? constant_name(heap, reading->layout, hash.number)
                                                           : declared_label(heap, reading->found, 1);
    for (uint32_t index = 1; index < reading->layout->cases.count; index++) {
        const hf_type_case *tagged = &table->cases.items[reading->layout->cases.first + index];
        hf_slice label = declared_label(heap, tagged, 1);
        if (label.length == reading->constructor.length &&
            memcmp(label.text, reading->constructor.text, label.length) == 0)
            reading->found = tagged;
    }
}

/* The name in the block that is an exception's constructor; or empty, if it is no such block or was not kept whole. */
static hf_slice extension_name(const hf_heap_graph *graph, hf_value constructor)
{
    hf_preview block = hf_value_preview(graph, constructor);
    if (block.tag != HF_TAG_OBJECT || block.words != 2)
        return nothing;
    hf_preview name = hf_value_preview(graph, hf_value_field(graph, constructor, 0));
    return name.tag == HF_TAG_STRING && name.has_data && name.data.length == name.data_length ? name.data : nothing;
}

static bool read_extension(const hf_heap *heap, hf_reading *reading)
{
    const hf_heap_graph *graph = &heap->graph;
    bool is_constant = reading->preview.tag == HF_TAG_OBJECT;
    if (!is_constant && reading->preview.tag != 0)
        return false;
    hf_slice name = extension_name(graph, is_constant ? reading->value : hf_value_field(graph, reading->value, 0));
    bool is_declared = reading->layout && (hf_slice_starts_with(reading->layout->name, "exception ") ||
                                           hf_slice_starts_with(reading->layout->name, "extension "));
    bool is_extensible = reading->layout && reading->layout->role == HF_TYPE_EXTENSIBLE;
    if (!is_declared && !is_extensible && !(is_constant && name.length > 0))
        return false;

    reading->constructor =
        name.length == 0 && is_declared ? hf_slice_from(reading->layout->name, strlen("exception ")) : name;
    reading->first_field = is_constant ? reading->end_field : 1;
    return true;
}

static hf_syntax syntax_of_tag(unsigned tag)
{
    switch (tag) {
    case HF_TAG_STRING:
        return HF_SYNTAX_STRING;
    case HF_TAG_FLOAT:
        return HF_SYNTAX_FLOAT;
    case HF_TAG_FLOAT_ARRAY:
        return HF_SYNTAX_FLOATS;
    case HF_TAG_CUSTOM:
        return HF_SYNTAX_CUSTOM;
    case HF_TAG_CLOSURE:
    case HF_TAG_INFIX:
        return HF_SYNTAX_CLOSURE;
    case HF_TAG_FORWARD:
        return HF_SYNTAX_FORCED;
    default:
        return HF_SYNTAX_OPAQUE;
    }
}

/* A constructor's fields are called "Some", "Pair.0" or "Node.left". */
static hf_syntax read_declared(const hf_heap *heap, hf_reading *reading)
{
    hf_slice type = reading->layout->name;
    hf_slice label = declared_label(heap, reading->found, 0);
    if (reading->layout->immediates == HF_IMMEDIATES_TAGS) {
        read_tagged(heap, reading);
        return HF_SYNTAX_CONSTRUCTOR;
    }
    if (hf_slice_starts_with(type, "module ") || hf_slice_starts_with(type, "(module "))
        return HF_SYNTAX_OPAQUE;
    if (reading->found->words == 0)
        return HF_SYNTAX_ARRAY;
    if (label.length == 0 || (type.length > label.length && type.text[label.length] == ':' &&
                              memcmp(type.text, label.text, label.length) == 0))
        return HF_SYNTAX_TUPLE;
    if (label.text[0] != ':' && (label.text[0] < 'A' || label.text[0] > 'Z'))
        return HF_SYNTAX_RECORD;
    hf_slice field;
    if (!hf_slice_split_last(label, '.', &reading->constructor, &field))
        reading->constructor = label;
    return HF_SYNTAX_CONSTRUCTOR;
}

static hf_syntax read_ocaml_block(const hf_heap *heap, hf_reading *reading)
{
    hf_node_id node = hf_datum_node((hf_datum){reading->value});
    const hf_shape *shape = hf_node_shape(&heap->graph, node);
    if (node != 0 && shape->space != HF_SPACE_HEAP)
        return HF_SYNTAX_OPAQUE;
    if (read_extension(heap, reading))
        return HF_SYNTAX_CONSTRUCTOR;
    if (reading->preview.tag >= HF_TAG_CONTINUATION)
        return syntax_of_tag(reading->preview.tag);

    reading->form = reading->found && is_type(reading, " list") ? HF_FORM_LIST : shape->form;
    if (hf_form_has_entries(reading->form))
        return HF_SYNTAX_CONTAINER;
    if (reading->found)
        return read_declared(heap, reading);
    if (reading->preview.tag != 0)
        return HF_SYNTAX_CONSTRUCTOR;
    bool is_array = reading->preview.words == 0 || reading->preview.words > HF_WIDEST_RECORD;
    return is_array || shape->form == HF_FORM_BUCKETS ? HF_SYNTAX_ARRAY : HF_SYNTAX_TUPLE;
}

static bool is_haskell_constructor(hf_slice type)
{
    hf_slice module;
    hf_slice name;
    return !memchr(type.text, ' ', type.length) && hf_slice_split_last(type, '.', &module, &name);
}

static uint64_t end_of_known_fields(const hf_heap_graph *graph, const hf_reading *reading)
{
    uint64_t end = HF_MIN(reading->end_field, (uint64_t)HF_WIDEST_RECORD);
    while (end > 0 && hf_value_field(graph, reading->value, end - 1).kind == HF_VALUE_UNKNOWN)
        end--;
    return end;
}

/* A header's size depends on how the program was built, so a closure's last fields are known only by their values. */
static hf_syntax read_haskell_block(const hf_heap *heap, hf_reading *reading)
{
    const hf_heap_graph *graph = &heap->graph;
    hf_node_id node = hf_datum_node((hf_datum){reading->value});
    hf_slice type = hf_datum_type_name(heap, (hf_datum){reading->value});
    reading->form = node != 0 ? hf_container_form(heap, node) : HF_FORM_NONE;
    if (hf_form_has_entries(reading->form))
        return HF_SYNTAX_CONTAINER;
    if (hf_slice_equals(type, "ByteArray#"))
        return HF_SYNTAX_STRING;
    if (node != 0 && hf_slice_ends_with(type, "Array#")) {
        uint32_t end = graph->first_edge[node + 1];
        reading->first_field = hf_slice_starts_with(type, "Small") ? 1 : 2;
        reading->end_field = end > graph->first_edge[node] ? (uint64_t)graph->edge_field[end - 1] + 1 : 0;
        return HF_SYNTAX_ARRAY;
    }
    if (!is_haskell_constructor(type))
        return HF_SYNTAX_OPAQUE;
    hf_slice module;
    const char *symbol = memchr(type.text, '(', type.length);
    if (symbol)
        reading->constructor = hf_slice_from(type, (size_t)(symbol - type.text));
    else
        hf_slice_split_last(type, '.', &module, &reading->constructor);
    reading->end_field = end_of_known_fields(graph, reading);
    return HF_SYNTAX_CONSTRUCTOR;
}

hf_reading hf_datum_read(const hf_heap *heap, hf_datum datum)
{
    hf_reading reading = {datum.value, .layout = best_layout(heap, datum), .constructor = nothing};
    if (datum.value.kind == HF_VALUE_UNKNOWN)
        return reading;
    if (datum.value.kind != HF_VALUE_IMMEDIATE) {
        reading.preview = hf_value_preview(&heap->graph, datum.value);
        reading.end_field = reading.preview.words;
        if (reading.layout)
            reading.found =
                hf_names_table_case(&heap->graph.names, reading.layout, reading.preview.tag, reading.preview.words);
    }
    if (!reading.found && is_type(&reading, " lazy_t"))
        reading.syntax = HF_SYNTAX_FORCED;
    else if (datum.value.kind == HF_VALUE_IMMEDIATE)
        reading.syntax = HF_SYNTAX_IMMEDIATE;
    else
        reading.syntax = (hf_heap_is_haskell(heap) ? read_haskell_block : read_ocaml_block)(heap, &reading);
    return reading;
}

hf_datum hf_reading_field(const hf_heap *heap, const hf_reading *block, uint64_t field)
{
    if (block->syntax == HF_SYNTAX_FORCED && !block->found && is_type(block, " lazy_t"))
        return (hf_datum){block->value, block->layout->otherwise};
    return (hf_datum){hf_value_field(&heap->graph, block->value, field), hf_reading_field_type(heap, block, field)};
}

hf_type_number hf_reading_field_type(const hf_heap *heap, const hf_reading *block, uint64_t field)
{
    const hf_type_field *declared = field_of(heap, block->found, field);
    return declared ? declared->type : 0;
}

hf_slice hf_reading_label(const hf_heap *heap, const hf_reading *block, uint64_t field)
{
    hf_node_id node = hf_datum_node((hf_datum){block->value});
    if (hf_node_shape(&heap->graph, node)->labels_are_inferred && field <= UINT32_MAX)
        return hf_slice_of(hf_code_name(heap->code, hf_node_label(&heap->graph, node, (uint32_t)field)));

    hf_slice label = declared_label(heap, block->found, field);
    hf_slice constructor;
    uint64_t position;
    if (block->syntax != HF_SYNTAX_CONSTRUCTOR)
        return label;
    return hf_slice_split_last(label, '.', &constructor, &label) && !hf_slice_to_count(label, &position) ? label
                                                                                                         : nothing;
}

hf_slice hf_reading_step_name(const hf_heap *heap, const hf_reading *block, uint64_t field)
{
    hf_slice label = hf_reading_label(heap, block, field);
    return label.length == 0 && block->first_field + 1 == block->end_field ? block->constructor : label;
}

hf_slice hf_datum_type_name(const hf_heap *heap, hf_datum datum)
{
    if (hf_datum_node(datum) != 0)
        return hf_slice_of(hf_type_name(heap->code, hf_node_shape(&heap->graph, hf_datum_node(datum))->type));
    if (datum.type != 0 && layout_of(heap, datum.type)->name.length > 0)
        return layout_of(heap, datum.type)->name;
    return hf_slice_of(hf_code_name(heap->code, hf_value_preview(&heap->graph, datum.value).custom));
}
