#include "model/heap_graph.h"

void hf_heap_graph_deinit(hf_heap_graph *graph)
{
    hf_free(graph->shape);
    hf_free(graph->first_edge);
    hf_free(graph->edges);
    hf_free(graph->edge_field);
    hf_vector_deinit(&graph->static_fields);
    hf_vector_deinit(&graph->shapes);
    hf_vector_deinit(&graph->roots);
    hf_vector_deinit(&graph->weak_edges);
    hf_vector_deinit(&graph->samples);
    hf_vector_deinit(&graph->waste);
    hf_vector_deinit(&graph->weak_slots);
    hf_vector_deinit(&graph->labels);
    hf_heap_contents_deinit(&graph->contents);
    hf_strings_deinit(&graph->stacks);
    hf_names_table_deinit(&graph->names);
    *graph = (hf_heap_graph){0};
}

static const char *structure_fault(const hf_heap_graph *graph)
{
    if (graph->node_count <= graph->roots.count || graph->first_edge[0] != 0)
        return "the program and each root have a node";
    for (hf_node_id node = 0; node < graph->node_count; node++) {
        if (graph->shape[node] >= graph->shapes.count || graph->first_edge[node] > graph->first_edge[node + 1])
            return "a node has a shape, and its edges follow those of the node before";
    }
    for (uint32_t edge = 0; edge < graph->first_edge[graph->node_count]; edge++) {
        hf_node_id target = graph->edges[edge];
        if (target >= graph->node_count ||
            (edge < graph->roots.count ? target != edge + 1 : target <= graph->roots.count))
            return "the program's edges lead to the roots, and all others to blocks";
    }
    return NULL;
}

static const char *names_fault(const hf_heap_graph *graph, const hf_code *code)
{
    size_t names = hf_strings_count(&code->names);
    size_t locations = HF_MAX(hf_code_location_count(code), (size_t)1);
    for (size_t index = 0; index < graph->shapes.count; index++) {
        const hf_shape *shape = &graph->shapes.items[index];
        if (shape->space >= HF_SPACE_COUNT || HF_MAX(shape->type, shape->cell) >= names ||
            shape->location >= locations || (uint64_t)shape->first_label + shape->label_count > graph->labels.count)
            return "a shape's space, names, location and labels exist";
    }
    for (size_t index = 0; index < graph->roots.count; index++) {
        const hf_root *root = &graph->roots.items[index];
        if (root->kind >= HF_ROOT_KIND_COUNT || HF_MAX(root->name, root->thread) >= names ||
            root->location >= locations)
            return "a root's kind, names and location exist";
    }
    return NULL;
}

const char *hf_heap_graph_fault(const hf_heap_graph *graph, const hf_code *code)
{
    for (size_t index = 0; index < graph->samples.count; index++) {
        const hf_node_sample *sample = &graph->samples.items[index];
        if (sample->node >= graph->node_count || sample->stack >= hf_strings_count(&graph->stacks) ||
            (index > 0 && sample[-1].node > sample->node))
            return "samples have stacks, and are in the order of their nodes";
    }
    for (size_t index = 0; index < graph->waste.count; index++) {
        if (graph->waste.items[index].node >= graph->node_count ||
            graph->waste.items[index].kind >= HF_WASTE_KIND_COUNT)
            return "waste has a node and a kind";
    }
    const char *fault = structure_fault(graph);
    return fault ? fault : names_fault(graph, code);
}

/* A block that was sampled with probability P stands for its size / P, with the variance size^2 (1 - P) / P^2. */
void hf_outside_total_add(hf_outside_total *total, const hf_shape *shape)
{
    const hf_outside_part *part = &shape->outside;
    total->nodes++;
    total->bytes += shape->bytes;
    total->held_bytes += shape->bytes + (part->kind == HF_OUTSIDE_PINNED ? part->used_bytes : 0);
    total->used_bytes += part->used_bytes;
    total->is_estimate |= part->sampled_bytes > 0;
    if (part->sampled_bytes > 0)
        total->variance += (double)shape->bytes * (double)(shape->bytes - part->sampled_bytes);
}

const char *hf_root_kind_name(hf_root_kind kind)
{
    static const char *const names[HF_ROOT_KIND_COUNT] = {
        "global", "stack", "c-root", "finaliser", "domain-local", "stable-ptr", "caf", "weak", "runtime",
    };
    return names[kind];
}
