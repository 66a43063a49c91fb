#include "analysis/inspect/entries.h"

#include "analysis/heap/contexts.h"
#include "ocaml/layout.h"

enum {
    MAX_BOXES = 4,
    FIELDS_WITH_CONTENTS = 1 << 12, /* more than any recorder keeps of one block */
};

const char *const hf_parts_kind_names[] = {"none", "fields", "variables", "elements", "bindings", "blocks"};

static hf_parts_kind kind_of(const hf_heap *heap, const hf_reading *reading)
{
    hf_node_id node = (hf_node_id)reading->value.number;
    switch (reading->syntax) {
    case HF_SYNTAX_CONTAINER:
        return reading->form == HF_FORM_HASHTBL || reading->form == HF_FORM_MAP ? HF_BINDINGS : HF_ELEMENTS;
    case HF_SYNTAX_ARRAY:
        return HF_ELEMENTS;
    case HF_SYNTAX_TUPLE:
    case HF_SYNTAX_RECORD:
    case HF_SYNTAX_CONSTRUCTOR:
        return HF_FIELDS;
    default:
        if (heap->graph.first_edge[node] == heap->graph.first_edge[node + 1] && reading->syntax != HF_SYNTAX_CLOSURE)
            return HF_NO_PARTS;
        return reading->syntax == HF_SYNTAX_CLOSURE || hf_node_shape(&heap->graph, node)->space == HF_SPACE_NONE ||
                       reading->preview.tag == HF_TAG_OBJECT
                   ? HF_VARIABLES
                   : HF_FIELDS;
    }
}

hf_parts_kind hf_parts_kind_of(const hf_heap *heap, hf_node_id node)
{
    hf_reading reading = hf_datum_read(heap, hf_datum_of_node(node));
    return kind_of(heap, &reading);
}

typedef struct {
    const hf_heap *heap;
    hf_part_visitor *visit;
    void *context;
    uint64_t count;
    hf_reading cell; /* of the latest cell's shape */
    uint32_t shape;
} part_walk;

static hf_datum cell_field(const part_walk *walk, uint32_t field)
{
    return field != HF_NO_FIELD ? hf_reading_field(walk->heap, &walk->cell, field) : (hf_datum){0};
}

static hf_error *visit_entry(void *context, hf_entry entry)
{
    part_walk *walk = context;
    if (walk->shape != walk->heap->graph.shape[entry.cell])
        walk->cell = hf_datum_read(walk->heap, hf_datum_of_node(entry.cell));
    walk->shape = walk->heap->graph.shape[entry.cell];
    walk->cell.value = hf_value_of_node(entry.cell);
    hf_value_part part = {
        entry.cell, walk->count++, {""}, cell_field(walk, entry.fields.key), cell_field(walk, entry.fields.value)};
    return walk->visit(walk->context, &part);
}

static hf_error *visit_field(const part_walk *walk, const hf_reading *block, uint64_t field, hf_datum value)
{
    hf_value_part part = {(hf_node_id)block->value.number, field - HF_MIN(field, block->first_field),
                          hf_reading_label(walk->heap, block, field), .value = value};
    return walk->visit(walk->context, &part);
}

/* Merges the edges, which have no fields in a root, with the fields that are no pointers. */
static hf_error *visit_fields(const part_walk *walk, const hf_reading *block)
{
    const hf_heap_graph *graph = &walk->heap->graph;
    hf_node_id node = (hf_node_id)block->value.number;
    bool shows_unknown = !hf_heap_is_haskell(walk->heap) && kind_of(walk->heap, block) == HF_FIELDS &&
                         block->syntax != HF_SYNTAX_OPAQUE && block->syntax != HF_SYNTAX_CUSTOM;
    uint64_t end = HF_MIN(block->end_field, (uint64_t)FIELDS_WITH_CONTENTS);
    uint64_t field = block->first_field;
    for (uint32_t edge = graph->first_edge[node];; edge++) {
        bool is_past_edges = edge == graph->first_edge[node + 1];
        for (; field < (is_past_edges ? end : HF_MIN(end, (uint64_t)graph->edge_field[edge])); field++) {
            hf_datum value = hf_reading_field(walk->heap, block, field);
            if (shows_unknown || value.value.kind != HF_VALUE_UNKNOWN)
                HF_TRY(visit_field(walk, block, field, value));
        }
        if (is_past_edges)
            return NULL;
        hf_datum value = {hf_value_of_node(graph->edges[edge]),
                          hf_reading_field_type(walk->heap, block, graph->edge_field[edge])};
        if (graph->edge_field[edge] >= block->first_field)
            HF_TRY(visit_field(walk, block, graph->edge_field[edge], value));
        field = HF_MAX(field, (uint64_t)graph->edge_field[edge] + 1);
    }
}

hf_error *hf_each_part(const hf_heap *heap, hf_node_id node, hf_part_visitor *visit, void *context)
{
    part_walk walk = {heap, visit, context};
    hf_reading reading = hf_datum_read(heap, hf_datum_of_node(node));
    if (reading.syntax == HF_SYNTAX_CONTAINER)
        return hf_each_entry(heap, node, UINT32_MAX, visit_entry, &walk);
    return kind_of(heap, &reading) != HF_NO_PARTS ? visit_fields(&walk, &reading) : NULL;
}

static bool is_box(const hf_heap *heap, hf_node_id node)
{
    const hf_shape *shape = hf_node_shape(&heap->graph, node);
    bool is_wrapper =
        shape->form == HF_FORM_REF || shape->form == HF_FORM_OPTION ||
        (shape->cell != 0 && !hf_slice_starts_with(hf_slice_of(hf_code_name(heap->code, shape->cell)), "mutable "));
    return is_wrapper && heap->graph.first_edge[node + 1] == heap->graph.first_edge[node] + 1;
}

hf_node_id hf_unboxed(const hf_heap *heap, hf_node_id node)
{
    hf_node_id inner = node;
    hf_node_id held = node;
    bool is_in_cell = false;
    for (unsigned boxes = 0; boxes <= MAX_BOXES; boxes++) {
        hf_parts_kind kind = hf_parts_kind_of(heap, inner);
        if (kind == HF_ELEMENTS || kind == HF_BINDINGS)
            return inner;
        held = kind == HF_FIELDS && is_in_cell ? inner : held;
        if (!is_box(heap, inner))
            break;
        is_in_cell |= hf_node_shape(&heap->graph, inner)->form != HF_FORM_OPTION;
        inner = heap->graph.edges[heap->graph.first_edge[inner]];
    }
    return held;
}

hf_node_id hf_part_node(const hf_value_part *part, hf_node_id whole)
{
    if (hf_datum_node(part->value) != 0)
        return hf_datum_node(part->value);
    return hf_datum_node(part->key) != 0 ? hf_datum_node(part->key) : part->cell != whole ? part->cell : 0;
}

/* Marks. A node is inside the value if one of the value's nodes dominates it, and above if it dominates one. */
enum {
    INSIDE = 1 << 0,
    OUTSIDE = 1 << 1,
    ABOVE = 1 << 2,
    HELD = 1 << 3,       /* by a field of its dominator */
    HELD_TWICE = 1 << 4, /* by several */
};

hf_error *hf_part_scale_init(hf_part_scale *scale, hf_heap *heap, const hf_node_id *nodes, size_t count)
{
    *scale = (hf_part_scale){heap};
    HF_TRY(hf_heap_need_retained(heap));
    scale->marks = hf_array_new(uint8_t, heap->graph.node_count);
    if (!scale->marks)
        return &hf_out_of_memory;
    scale->marks[HF_PROGRAM_NODE] = OUTSIDE | ABOVE;
    for (size_t index = 0; index < count; index++) {
        scale->marks[nodes[index]] = INSIDE | ABOVE;
        scale->own_bytes += hf_amount_weight(hf_node_amount(&heap->graph, nodes[index]));
        scale->bytes += hf_retained_bytes(&heap->retained, nodes[index]);
        scale->largest = HF_MAX(scale->largest, hf_retained_bytes(&heap->retained, nodes[index]));
        hf_node_id above = hf_dominator_of(&heap->retained, nodes[index]);
        for (; !(scale->marks[above] & ABOVE); above = hf_dominator_of(&heap->retained, above))
            scale->marks[above] = OUTSIDE | ABOVE;
    }
    return NULL;
}

void hf_part_scale_deinit(hf_part_scale *scale)
{
    hf_free(scale->marks);
    scale->marks = NULL;
}

static void settle_side(hf_part_scale *scale, hf_node_id node)
{
    const hf_retained *retained = &scale->heap->retained;
    hf_node_id known = node;
    while (!(scale->marks[known] & (INSIDE | OUTSIDE)) && hf_retained_bytes(retained, known) <= scale->largest)
        known = hf_dominator_of(retained, known);
    uint8_t side = scale->marks[known] & INSIDE ? INSIDE : OUTSIDE;
    for (; node != known; node = hf_dominator_of(retained, node)) {
        scale->marks[node] |= side;
        scale->own_bytes += side == INSIDE ? hf_amount_weight(hf_node_amount(&scale->heap->graph, node)) : 0;
    }
}

void hf_part_scale_enter(hf_part_scale *scale, hf_node_id block)
{
    settle_side(scale, block);
    if (hf_container_form(scale->heap, block) == HF_FORM_HASHTBL)
        settle_side(scale, hf_node_field(&scale->heap->graph, block, 1));
}

bool hf_is_shared_by_parts(const hf_part_scale *scale, hf_node_id node)
{
    uint8_t marks = scale->marks[node];
    return scale->marks[hf_dominator_of(&scale->heap->retained, node)] & INSIDE && !(marks & INSIDE) &&
           (!(marks & HELD) || marks & HELD_TWICE);
}

static void mark_held(hf_part_scale *scale, hf_node_id cell)
{
    const hf_heap_graph *graph = &scale->heap->graph;
    for (uint32_t edge = graph->first_edge[cell]; edge < graph->first_edge[cell + 1]; edge++) {
        hf_node_id target = graph->edges[edge];
        if (hf_dominator_of(&scale->heap->retained, target) == cell)
            scale->marks[target] |= scale->marks[target] & HELD ? HELD_TWICE : HELD;
    }
    scale->cell = cell;
    settle_side(scale, cell);
}

static void weigh_node(hf_part_scale *scale, hf_node_id node, hf_part_weight *weight)
{
    if (node == 0)
        return;
    if (scale->marks[node] & ABOVE) {
        weight->leads_back = true;
        return;
    }
    const hf_retained *retained = &scale->heap->retained;
    weight->bytes += hf_retained_bytes(retained, node);
    if (hf_dominator_of(retained, node) == scale->cell && !(scale->marks[node] & HELD_TWICE) &&
        scale->marks[scale->cell] & INSIDE)
        weight->alone_bytes += hf_retained_bytes(retained, node);
}

hf_part_weight hf_part_weigh(hf_part_scale *scale, const hf_value_part *part)
{
    hf_part_weight weight = {0};
    if (part->cell != scale->cell)
        mark_held(scale, part->cell);
    weigh_node(scale, hf_datum_node(part->value), &weight);
    if (hf_datum_node(part->key) != hf_datum_node(part->value))
        weigh_node(scale, hf_datum_node(part->key), &weight);
    return weight;
}
