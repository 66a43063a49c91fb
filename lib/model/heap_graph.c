#include "model/heap_graph.h"

void hf_heap_graph_deinit(hf_heap_graph *graph)
{
    hf_free(graph->shape);
    hf_free(graph->first_edge);
    hf_free(graph->edges);
    hf_free(graph->edge_field);
    hf_vector_deinit(&graph->shapes);
    hf_vector_deinit(&graph->roots);
    hf_vector_deinit(&graph->weak_edges);
    hf_vector_deinit(&graph->samples);
    hf_vector_deinit(&graph->waste);
    hf_vector_deinit(&graph->labels);
    hf_strings_deinit(&graph->stacks);
    *graph = (hf_heap_graph){0};
}

const char *hf_root_kind_name(hf_root_kind kind)
{
    static const char *const names[HF_ROOT_KIND_COUNT] = {
        "global", "stack", "c-root", "finaliser", "domain-local", "stable-ptr", "caf", "weak", "runtime",
    };
    return names[kind];
}
