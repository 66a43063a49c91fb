/* What the shadowed bindings of Hashtbls keep alive. */
#ifndef HF_ANALYSIS_HEAP_SHADOWED_H
#define HF_ANALYSIS_HEAP_SHADOWED_H

#include "model/heap_graph.h"

typedef struct {
    hf_vector(hf_waste) found;
    hf_vector(hf_edge) sampled; /* from a shadowed binding to each other sampled block that it is charged for */
} hf_waste_list;

/* The graph's waste, with an item for each shadowed binding. Those add up to what would be freed if all were removed,
 * so other waste in that memory is left out. The graph must have its fields. */
hf_error *hf_waste_with_shadowed(const hf_heap_graph *graph, hf_waste_list *all) HF_MUST_USE;
void hf_waste_list_deinit(hf_waste_list *all);

#endif
