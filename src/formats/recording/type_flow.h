/* Gives the blocks of a snapshot their types, by following pointers from blocks whose types are known. */
#ifndef HF_FORMATS_RECORDING_TYPE_FLOW_H
#define HF_FORMATS_RECORDING_TYPE_FLOW_H

#include "formats/recording/type_fit.h"
#include "model/node_queue.h"

/* What an edge has lately done to a block without a type, as it will to every other that is like it. */
typedef struct {
    uint64_t shapes; /* of the source and the target; 0 while there is none */
    uint32_t field;
    uint32_t typed_shape; /* or the target's own */
    bool has_fields;
} hf_type_habit;

typedef struct {
    hf_typing typing;

    /* Zeroed at first. */
    hf_type_habit *habits;
    hf_node_queue queue;           /* typed nodes whose edges have not been followed */
    hf_map typed_shapes[2];        /* plain shape and type -> shape; the second for inferred types */
    hf_strings labellings;         /* each is a shape and then labels for it */
    hf_u32_vector labelled_shapes; /* by labelling, from the first */
} hf_type_flow;

typedef struct {
    hf_node_id node;
    hf_type_number type;
    bool is_inferred; /* as are then the types that flow from it */
} hf_type_seed;

typedef hf_vector(hf_type_seed) hf_type_seeds;

void hf_type_flow_deinit(hf_type_flow *flow);

/* Types a block, unless it has a type already or cannot have this one. */
hf_error *hf_type_flow_seed(hf_type_flow *flow, hf_type_seed seed) HF_MUST_USE;

/* Types all that the seeds lead to. */
hf_error *hf_type_flow_spread(hf_type_flow *flow) HF_MUST_USE;

/* Gives a node's fields inferred names. `labelling` has room for one number, and then a name or 0 for each field. */
hf_error *hf_type_flow_label(hf_type_flow *flow, hf_node_id node, hf_u32_vector *labelling) HF_MUST_USE;

#endif
