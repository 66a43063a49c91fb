#include "analysis/inspect/inspection.h"

#include "analysis/heap/node_bits.h"
#include "analysis/inspect/kept_survey.h"

enum {
    SPARE_PARTS = 1024,
    NOTABLE_SHARE = 20, /* one in so many of the value's bytes */
};

typedef struct {
    hf_inspection *inspection;
    hf_part_scale scale;
    size_t kept;          /* how many of the largest parts are wanted */
    uint64_t least_bytes; /* a later part needs more than this to be among them, once `is_full` */
    bool is_full;
    uint64_t class_starts[HF_SIZE_CLASSES];
} collector;

uint64_t hf_size_class_start(size_t size_class)
{
    uint64_t start = size_class % 2 == 0 ? 3 : 1;
    for (size_t power = 0; power < (size_class + 1) / 2; power++)
        start *= 10;
    return size_class < 2 ? size_class : start;
}

static int compare_parts(const void *left_item, const void *right_item)
{
    const hf_weighed_part *left = left_item;
    const hf_weighed_part *right = right_item;
    if (left->weight.bytes != right->weight.bytes)
        return HF_COMPARE(right->weight.bytes, left->weight.bytes);
    return HF_COMPARE(left->part.position, right->part.position);
}

static void keep_largest(collector *state)
{
    hf_inspection *inspection = state->inspection;
    hf_vector_sort(&inspection->parts, compare_parts);
    state->is_full = inspection->parts.count >= state->kept;
    inspection->parts.count = HF_MIN(inspection->parts.count, state->kept);
    if (inspection->parts.count > 0)
        state->least_bytes = inspection->parts.items[inspection->parts.count - 1].weight.bytes;
}

static void add_weight(hf_parts_sum *sum, hf_part_weight weight)
{
    *sum = (hf_parts_sum){sum->count + 1, sum->bytes + weight.bytes, sum->alone_bytes + weight.alone_bytes};
}

static hf_error *add_weighed(collector *state, hf_weighed_part added)
{
    hf_inspection *inspection = state->inspection;
    if (inspection->subject.kind != HF_SUBJECT_BLOCK)
        added.part.position = inspection->total.count;
    size_t size_class = 0;
    while (size_class + 1 < HF_SIZE_CLASSES && state->class_starts[size_class + 1] <= added.weight.bytes)
        size_class++;
    add_weight(&inspection->by_size[size_class], added.weight);
    add_weight(&inspection->total, added.weight);
    if (state->is_full && added.weight.bytes <= state->least_bytes)
        return NULL;
    HF_TRY(hf_vector_push(&inspection->parts, added));
    if (inspection->parts.count / 2 > state->kept && inspection->parts.count > SPARE_PARTS)
        keep_largest(state);
    return NULL;
}

static hf_error *add_part(void *context, const hf_value_part *part)
{
    collector *state = context;
    return add_weighed(state, (hf_weighed_part){*part, hf_part_weigh(&state->scale, part)});
}

static hf_error *collect_members(collector *state)
{
    hf_inspection *inspection = state->inspection;
    const hf_heap *heap = inspection->heap;
    inspection->kind = HF_MEMBERS;
    for (size_t index = 0; index < inspection->subject.nodes.count; index++) {
        hf_node_id node = inspection->subject.nodes.items[index];
        hf_value_part part = {.label = {""}, .value = hf_datum_of_node(node)};
        inspection->bytes += hf_amount_weight(hf_node_amount(&heap->graph, node));
        HF_TRY(add_weighed(state, (hf_weighed_part){part, {hf_retained_bytes(&heap->retained, node)}}));
    }
    return NULL;
}

static hf_error *collect(collector *state)
{
    hf_inspection *inspection = state->inspection;
    const hf_u32_vector *nodes = &inspection->subject.nodes;
    if (inspection->subject.kind == HF_SUBJECT_BLOCKS)
        return collect_members(state);

    HF_TRY(hf_part_scale_init(&state->scale, inspection->heap, nodes->items, nodes->count));
    inspection->bytes = state->scale.bytes;
    if (inspection->subject.kind == HF_SUBJECT_BLOCK) {
        inspection->whole = hf_unboxed(inspection->heap, nodes->items[0]);
        inspection->kind = hf_parts_kind_of(inspection->heap, inspection->whole);
        hf_part_scale_enter(&state->scale, inspection->whole);
        return hf_each_part(inspection->heap, inspection->whole, add_part, state);
    }
    inspection->kind = HF_VARIABLES;
    for (size_t index = 0; index < nodes->count; index++)
        HF_TRY(hf_each_part(inspection->heap, nodes->items[index], add_part, state));
    return NULL;
}

static void find_shared(hf_inspection *inspection, const hf_part_scale *scale)
{
    const hf_retained *retained = &inspection->heap->retained;
    uint64_t remainder = inspection->bytes - HF_MIN(inspection->bytes, inspection->total.alone_bytes);
    inspection->structure_bytes = HF_MIN(remainder, scale->own_bytes);
    inspection->shared_bytes = remainder - inspection->structure_bytes;
    uint64_t least = inspection->shared_bytes / NOTABLE_SHARE / NOTABLE_SHARE + 1;
    hf_node_id end =
        inspection->shared_bytes > inspection->bytes / NOTABLE_SHARE ? inspection->heap->graph.node_count : 0;
    for (hf_node_id node = 1; node < end; node++) {
        uint64_t bytes = hf_retained_bytes(retained, node);
        if (bytes < least || !hf_is_shared_by_parts(scale, node))
            continue;
        hf_node_id *place = &inspection->shared[HF_MAX_SHARED_BLOCKS];
        for (; place > inspection->shared && (place[-1] == 0 || hf_retained_bytes(retained, place[-1]) < bytes);
             place--)
            place[0] = place[-1];
        *place = node;
        inspection->shared[HF_MAX_SHARED_BLOCKS] = 0;
    }
}

static hf_error *find_parts(hf_inspection *inspection, size_t limit)
{
    collector state = {inspection, .kept = limit + HF_MIN(inspection->offset, SIZE_MAX - limit)};
    for (size_t size_class = 0; size_class < HF_SIZE_CLASSES; size_class++)
        state.class_starts[size_class] = hf_size_class_start(size_class);
    hf_error *error = collect(&state);
    if (!error && inspection->kind != HF_MEMBERS)
        find_shared(inspection, &state.scale);
    hf_part_scale_deinit(&state.scale);
    HF_TRY(error);

    keep_largest(&state);
    inspection->offset = HF_MIN(inspection->offset, inspection->parts.count);
    inspection->parts.count -= inspection->offset;
    if (inspection->offset > 0)
        memmove(inspection->parts.items, inspection->parts.items + inspection->offset,
                inspection->parts.count * sizeof *inspection->parts.items);
    return NULL;
}

static hf_error *add_referrer(hf_inspection *inspection, hf_referrer referrer)
{
    inspection->referrer_count++;
    return inspection->referrers.count < HF_MAX_REFERRERS ? hf_vector_push(&inspection->referrers, referrer) : NULL;
}

/* The node that has an edge, which is not one before `least`. */
static hf_node_id source_of(const hf_heap_graph *graph, uint32_t edge, hf_node_id least)
{
    for (hf_node_id most = graph->node_count - 1; least < most;) {
        hf_node_id middle = least + (most - least) / 2;
        if (graph->first_edge[middle + 1] <= edge)
            least = middle + 1;
        else
            most = middle;
    }
    return least;
}

static hf_error *find_referrers(hf_inspection *inspection, hf_node_id block)
{
    const hf_heap_graph *graph = &inspection->heap->graph;
    const hf_node_id *edges = graph->edges;
    uint32_t end = graph->first_edge[graph->node_count];
    hf_node_id source = 0;
    for (uint32_t edge = 0; edge < end; edge++) {
        if (edges[edge] != block)
            continue;
        source = source_of(graph, edge, source);
        HF_TRY(add_referrer(inspection, (hf_referrer){source, graph->edge_field[edge]}));
        edge = graph->first_edge[source + 1] - 1;
    }
    for (size_t index = 0; index < graph->weak_edges.count; index++) {
        if (graph->weak_edges.items[index].to == block)
            HF_TRY(add_referrer(inspection, (hf_referrer){graph->weak_edges.items[index].from, .is_weak = true}));
    }
    return NULL;
}

/* The graph is breadth first, so a node's dominator comes before it. */
static hf_error *sum_outside(hf_inspection *inspection)
{
    const hf_heap *heap = inspection->heap;
    const hf_inspected *subject = &inspection->subject;
    hf_node_bits counted;
    HF_TRY(hf_node_bits_init(&counted, &heap->graph));
    hf_node_id first = heap->graph.node_count;
    for (size_t index = 0; index < subject->nodes.count; index++) {
        hf_node_bits_add(&counted, subject->nodes.items[index]);
        first = HF_MIN(first, subject->nodes.items[index]);
    }
    for (hf_node_id node = first; node < heap->graph.node_count; node++) {
        if (subject->kind != HF_SUBJECT_BLOCKS && hf_node_bits_has(&counted, hf_dominator_of(&heap->retained, node)))
            hf_node_bits_add(&counted, node);
        if (!hf_node_bits_has(&counted, node))
            continue;
        const hf_shape *shape = hf_node_shape(&heap->graph, node);
        if (shape->space == HF_SPACE_OUTSIDE)
            hf_outside_total_add(&inspection->outside[shape->outside.kind], shape);
    }
    hf_node_bits_deinit(&counted);
    return NULL;
}

static hf_error *survey(hf_inspection *inspection, size_t limit)
{
    hf_node_id block = hf_inspected_block(inspection);
    HF_TRY(find_parts(inspection, limit));
    HF_TRY(sum_outside(inspection));
    return block != 0 ? find_referrers(inspection, block) : NULL;
}

hf_error *hf_inspection_compute(hf_inspection *inspection, const hf_settings *settings, size_t limit)
{
    hf_heap *heap = inspection->heap;
    HF_TRY(hf_inspected_find(heap, inspection->name, settings, &inspection->subject));
    HF_TRY(hf_heap_need_retained(heap));
    HF_TRY(hf_heap_need_owners(heap));
    HF_TRY(hf_heap_need_sites(heap));
    HF_TRY(hf_survey_once(inspection, limit, survey));
    hf_node_id block = hf_inspected_block(inspection);
    return block != 0 ? hf_access_path_compute(heap, block, &inspection->path) : NULL;
}

void hf_inspection_deinit(hf_inspection *inspection)
{
    hf_shelf_close(inspection->shelf);
    hf_vector_deinit(&inspection->subject.nodes);
    hf_vector_deinit(&inspection->parts);
    hf_vector_deinit(&inspection->referrers);
    hf_access_path_deinit(&inspection->path);
}

hf_parts_sum hf_inspection_rest(const hf_inspection *inspection)
{
    hf_parts_sum rest = inspection->total;
    for (size_t index = 0; index < inspection->parts.count; index++) {
        hf_part_weight weight = inspection->parts.items[index].weight;
        rest = (hf_parts_sum){rest.count - 1, rest.bytes - weight.bytes, rest.alone_bytes - weight.alone_bytes};
    }
    return rest;
}
