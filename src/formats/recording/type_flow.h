/* Gives the blocks of a snapshot their types, by following pointers from blocks whose types are known. */
#ifndef HF_FORMATS_RECORDING_TYPE_FLOW_H
#define HF_FORMATS_RECORDING_TYPE_FLOW_H

#include "formats/recording/names_table.h"
#include "model/heap_graph.h"

typedef struct {
    const hf_names_table *table;
    hf_code *code;
    hf_heap_graph *graph; /* with its fields */

    /* Zeroed at first. */
    hf_u32_vector queue;         /* typed nodes whose edges have not been followed */
    hf_u32_vector case_of_shape; /* from 1; 0 for a shape that has no type */
    hf_map typed_shapes;         /* plain shape and case -> shape */
} hf_type_flow;

void hf_type_flow_deinit(hf_type_flow *flow);

/* 0 unless the root holds exactly one block. */
hf_node_id hf_block_of_root(const hf_heap_graph *graph, size_t root);

/* False if the block's tag or size rules the type out. */
bool hf_type_flow_admits(const hf_type_flow *flow, hf_node_id node, hf_type_number type);

/* Types a block, unless it has a type already or cannot have this one. */
hf_error *hf_type_flow_seed(hf_type_flow *flow, hf_node_id node, hf_type_number type) HF_MUST_USE;

/* Types all that the seeds lead to. */
hf_error *hf_type_flow_spread(hf_type_flow *flow) HF_MUST_USE;

#endif
