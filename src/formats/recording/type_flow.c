/* A breadth-first walk. A block is typed by giving it another shape, one for each plain shape and case of a type, so
 * the flow needs no memory by node but its queue. The first type to reach a block stays. */
#include "formats/recording/type_flow.h"

void hf_type_flow_deinit(hf_type_flow *flow)
{
    hf_vector_deinit(&flow->queue);
    hf_vector_deinit(&flow->case_of_shape);
    hf_map_deinit(&flow->typed_shapes);
}

static const hf_type_case *find_own_case(const hf_type_flow *flow, const hf_shape *shape, hf_type_number type)
{
    hf_item_range cases = flow->table->types.items[type - 1].cases;
    uint64_t word_bytes = flow->graph->word_size / 8;
    for (uint32_t index = 0; index < cases.count; index++) {
        const hf_type_case *candidate = &flow->table->cases.items[cases.first + index];
        bool has_size = candidate->words == 0 || ((uint64_t)candidate->words + 1) * word_bytes == shape->bytes;
        if (candidate->tag == shape->tag && has_size)
            return candidate;
    }
    return NULL;
}

/* Leaves in `*type` the type that the case belongs to, which is 0 if that is unknown. */
static const hf_type_case *find_case(const hf_type_flow *flow, const hf_shape *shape, hf_type_number *type)
{
    if (*type == 0 || shape->space != HF_SPACE_HEAP) {
        *type = 0;
        return NULL;
    }
    const hf_type_case *found = find_own_case(flow, shape, *type);
    const hf_type_layout *layout = &flow->table->types.items[*type - 1];
    if (found || !layout->has_otherwise)
        return found;
    *type = layout->otherwise;
    return *type != 0 ? find_own_case(flow, shape, *type) : NULL;
}

hf_node_id hf_block_of_root(const hf_heap_graph *graph, size_t root)
{
    uint32_t edge = graph->first_edge[root + 1];
    return graph->first_edge[root + 2] == edge + 1 ? graph->edges[edge] : 0;
}

bool hf_type_flow_admits(const hf_type_flow *flow, hf_node_id node, hf_type_number type)
{
    return find_case(flow, hf_node_shape(flow->graph, node), &type) || type == 0;
}

static hf_error *add_labels(hf_type_flow *flow, const hf_type_case *found, hf_shape *shape)
{
    hf_heap_graph *graph = flow->graph;
    shape->first_label = (uint32_t)graph->labels.count;
    shape->label_count = HF_MIN(found->words, found->fields.count);
    for (uint32_t index = 0; index < shape->label_count; index++) {
        hf_string_id label;
        HF_TRY(hf_code_intern_name(flow->code, flow->table->fields.items[found->fields.first + index].label, &label));
        HF_TRY(hf_vector_push(&graph->labels, label));
    }
    return NULL;
}

static hf_error *add_shape(hf_type_flow *flow, hf_shape shape, hf_type_number type, const hf_type_case *found)
{
    const hf_type_layout *layout = &flow->table->types.items[type - 1];
    if (layout->name.length > 0)
        HF_TRY(hf_code_intern_name(flow->code, layout->name, &shape.type));
    HF_TRY(hf_code_intern_name(flow->code, layout->cell, &shape.cell));
    shape.is_typed = true;
    HF_TRY(add_labels(flow, found, &shape));
    HF_TRY(hf_vector_extend(&flow->case_of_shape, flow->graph->shapes.count));
    HF_TRY(hf_vector_push(&flow->case_of_shape, (uint32_t)(found - flow->table->cases.items) + 1));
    return hf_vector_push(&flow->graph->shapes, shape);
}

hf_error *hf_type_flow_seed(hf_type_flow *flow, hf_node_id node, hf_type_number type)
{
    hf_heap_graph *graph = flow->graph;
    uint32_t plain = graph->shape[node];
    if (plain < flow->case_of_shape.count && flow->case_of_shape.items[plain] != 0)
        return NULL;
    hf_shape shape = graph->shapes.items[plain];
    const hf_type_case *found = find_case(flow, &shape, &type);
    if (!found)
        return NULL;

    uint64_t *typed = hf_map_slot(&flow->typed_shapes, hf_pair(plain, (uint32_t)(found - flow->table->cases.items)));
    if (!typed)
        return &hf_out_of_memory;
    if (*typed == 0) {
        HF_TRY(add_shape(flow, shape, type, found));
        *typed = graph->shapes.count - 1;
    }
    graph->shape[node] = (uint32_t)*typed;
    graph->typed_bytes += shape.bytes;
    return found->fields.count > 0 ? hf_vector_push(&flow->queue, node) : NULL;
}

static hf_error *follow_edges(hf_type_flow *flow, hf_node_id node)
{
    const hf_heap_graph *graph = flow->graph;
    const hf_type_case *found = &flow->table->cases.items[flow->case_of_shape.items[graph->shape[node]] - 1];
    for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        uint32_t field = found->words == 0 ? 0 : graph->edge_field[edge];
        if (field >= found->fields.count)
            continue;
        hf_type_number type = flow->table->fields.items[found->fields.first + field].type;
        HF_TRY(hf_type_flow_seed(flow, graph->edges[edge], type));
    }
    return NULL;
}

hf_error *hf_type_flow_spread(hf_type_flow *flow)
{
    for (size_t next = 0; next < flow->queue.count; next++)
        HF_TRY(follow_edges(flow, flow->queue.items[next]));
    flow->queue.count = 0;
    return NULL;
}
