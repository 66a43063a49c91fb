/* Which of many starts reach each node of a graph, found for all of them at once. */
#ifndef HF_ANALYSIS_HEAP_REACHERS_H
#define HF_ANALYSIS_HEAP_REACHERS_H

#include "analysis/heap/id_sets.h"
#include "model/heap_graph.h"

/* Joins into each node's set those of all the nodes that reach it. No path goes on from one of the `barriers`. */
hf_error *hf_reachers_spread(const hf_heap_graph *graph, const hf_u32_vector *barriers, hf_id_sets *sets,
                             hf_set_id *set_of_node) HF_MUST_USE;

#endif
