/* A breadth-first walk. A block is typed by giving it another shape, one for each plain shape and type, so the flow
 * needs no memory by node but its queue. The first type to reach a block stays. */
#include "formats/recording/type_flow.h"

#include "model/edge_batch.h"

enum {
    HABIT_BITS = 13,
    MAX_RECORD_WORDS = 64, /* a wider block is all but always an array, whose fields are alike */
};

void hf_type_flow_deinit(hf_type_flow *flow)
{
    hf_free(flow->habits);
    hf_node_queue_deinit(&flow->queue);
    for (size_t index = 0; index < HF_COUNT(flow->typed_shapes); index++)
        hf_map_deinit(&flow->typed_shapes[index]);
    hf_strings_deinit(&flow->labellings);
    hf_vector_deinit(&flow->labelled_shapes);
}

static hf_error *add_labels(hf_typing *typing, const hf_type_case *found, hf_shape *shape)
{
    hf_heap_graph *graph = typing->graph;
    shape->first_label = (uint32_t)graph->labels.count;
    shape->label_count = HF_MIN(found->words, found->fields.count);
    for (uint32_t index = 0; index < shape->label_count; index++) {
        hf_string_id label;
        hf_slice text = typing->table->fields.items[found->fields.first + index].label;
        HF_TRY(hf_code_intern_name(typing->code, text, &label));
        HF_TRY(hf_vector_push(&graph->labels, label));
    }
    return NULL;
}

static hf_error *add_typed_shape(hf_typing *typing, hf_type_seed seed, const hf_type_case *found)
{
    const hf_type_layout *layout = hf_names_table_type(typing->table, seed.type);
    hf_shape shape = *hf_node_shape(typing->graph, seed.node);
    shape.declared = seed.type;
    shape.is_typed = true;
    shape.is_inferred = seed.is_inferred;
    if (layout->name.length > 0)
        HF_TRY(hf_code_intern_name(typing->code, layout->name, &shape.type));
    HF_TRY(hf_code_intern_name(typing->code, layout->cell, &shape.cell));
    if (!shape.labels_are_inferred)
        HF_TRY(add_labels(typing, found, &shape));
    return hf_vector_push(&typing->graph->shapes, shape);
}

hf_error *hf_type_flow_seed(hf_type_flow *flow, hf_type_seed seed)
{
    hf_typing *typing = &flow->typing;
    hf_heap_graph *graph = typing->graph;
    if (seed.type == 0 || hf_type_of_node(typing, seed.node) != 0)
        return NULL;
    if (hf_names_table_type(typing->table, seed.type)->role == HF_TYPE_ONE_OF) {
        seed.is_inferred = true;
        if (hf_type_fit(typing, seed.node, &seed.type, HF_FIT_USUAL_BLOCKS) == HF_FIT_NONE)
            return NULL;
    }
    const hf_type_case *found = hf_type_case_of(typing, seed.node, &seed.type);
    if (!found)
        return NULL;

    /* A block that keeps the runtime's name for it owes nothing to inference. */
    seed.is_inferred &= hf_names_table_type(typing->table, seed.type)->name.length > 0;
    uint64_t *typed = hf_map_slot(&flow->typed_shapes[seed.is_inferred], hf_pair(graph->shape[seed.node], seed.type));
    if (!typed)
        return &hf_out_of_memory;
    if (*typed == 0) {
        HF_TRY(add_typed_shape(typing, seed, found));
        *typed = graph->shapes.count - 1;
    }
    graph->shape[seed.node] = (uint32_t)*typed;
    uint64_t bytes = graph->shapes.items[*typed].bytes;
    graph->typed_bytes += bytes;
    graph->inferred_bytes += seed.is_inferred ? bytes : 0;
    return found->fields.count > 0 ? hf_node_queue_add(&flow->queue, seed.node) : NULL;
}

/* Whether a block's shape alone decides what it becomes with this type. */
static bool is_plain(const hf_typing *typing, hf_type_number type)
{
    hf_type_role role = type != 0 ? hf_names_table_type(typing->table, type)->role : HF_TYPE_PLAIN;
    return role != HF_TYPE_ONE_OF && role != HF_TYPE_EXTENSIBLE;
}

/* Makes `key` the habit in `slot`, if the edge is fit for one. */
static hf_error *follow_afresh(hf_type_flow *flow, hf_node_id node, uint32_t edge, hf_type_habit key,
                               hf_type_habit *slot)
{
    const hf_typing *typing = &flow->typing;
    const hf_heap_graph *graph = typing->graph;
    hf_type_number type = hf_type_of_node(typing, node);
    bool may_repeat = is_plain(typing, type);
    const hf_type_case *found = hf_type_case_of(typing, node, &type);
    if (!found)
        return NULL;
    hf_type_seed seed = {graph->edges[edge], hf_type_of_edge(typing, found, edge),
                         hf_node_shape(graph, node)->is_inferred};
    HF_TRY(hf_type_flow_seed(flow, seed));
    if (!may_repeat || !is_plain(typing, seed.type) || (key.field == UINT32_MAX && found->words != 0))
        return NULL;
    key.typed_shape = graph->shape[seed.node];
    const hf_type_case *given = hf_type_case_of(typing, seed.node, &seed.type);
    key.has_fields = key.typed_shape != (uint32_t)key.shapes && given && given->fields.count > 0;
    *slot = key;
    return NULL;
}

static hf_error *follow_edges(hf_type_flow *flow, const hf_edge_batch *batch)
{
    hf_heap_graph *graph = flow->typing.graph;
    uint32_t *const shapes = graph->shape;
    const hf_node_id *const edges = graph->edges + batch->first_edge;
    const uint32_t *const fields = graph->edge_field + batch->first_edge;
    for (uint32_t index = 0, count = batch->count; index < count; index++) {
        hf_node_id target = edges[index];
        const hf_shape *before = &graph->shapes.items[shapes[target]];
        if (before->declared != 0)
            continue;
        hf_type_habit key = {hf_pair(shapes[batch->sources[index]], shapes[target]),
                             fields[index] < MAX_RECORD_WORDS ? fields[index] : UINT32_MAX};
        hf_type_habit *known = &flow->habits[hf_hash_slot(key.shapes + ((uint64_t)key.field << 16), HABIT_BITS)];
        if (HF_UNLIKELY(known->shapes != key.shapes || known->field != key.field)) {
            HF_TRY(follow_afresh(flow, batch->sources[index], batch->first_edge + index, key, known));
            continue;
        }
        const hf_shape *after = &graph->shapes.items[known->typed_shape];
        shapes[target] = known->typed_shape;
        graph->typed_bytes += after != before ? after->bytes : 0;
        graph->inferred_bytes += after != before && after->is_inferred ? after->bytes : 0;
        if (known->has_fields)
            HF_TRY(hf_node_queue_add(&flow->queue, target));
    }
    return NULL;
}

hf_error *hf_type_flow_spread(hf_type_flow *flow)
{
    if (!flow->habits)
        flow->habits = hf_array_new(hf_type_habit, (size_t)1 << HABIT_BITS);
    if (!flow->habits)
        return &hf_out_of_memory;
    hf_edge_batch batch;
    for (hf_node_range nodes; hf_node_queue_take(&flow->queue, &nodes);) {
        for (hf_edge_batch_start(&batch, flow->typing.graph, nodes); hf_edge_batch_next(&batch, flow->typing.graph);)
            HF_TRY(follow_edges(flow, &batch));
    }
    return NULL;
}

static hf_error *add_labelled_shape(hf_type_flow *flow, hf_node_id node, const hf_u32_vector *labelling)
{
    hf_heap_graph *graph = flow->typing.graph;
    hf_shape shape = *hf_node_shape(graph, node);
    shape.first_label = (uint32_t)graph->labels.count;
    shape.label_count = (uint32_t)labelling->count - 1;
    shape.labels_are_inferred = true;
    for (size_t index = 1; index < labelling->count; index++)
        HF_TRY(hf_vector_push(&graph->labels, labelling->items[index]));
    HF_TRY(hf_vector_push(&flow->labelled_shapes, (uint32_t)graph->shapes.count));
    return hf_vector_push(&graph->shapes, shape);
}

hf_error *hf_type_flow_label(hf_type_flow *flow, hf_node_id node, hf_u32_vector *labelling)
{
    hf_heap_graph *graph = flow->typing.graph;
    labelling->items[0] = graph->shape[node];
    hf_string_id number;
    HF_TRY(hf_strings_intern(&flow->labellings, labelling->items, labelling->count * sizeof(uint32_t), &number));
    if (number > flow->labelled_shapes.count)
        HF_TRY(add_labelled_shape(flow, node, labelling));
    graph->shape[node] = flow->labelled_shapes.items[number - 1];
    return NULL;
}
