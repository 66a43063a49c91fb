/* The parts of a value: a container's entries, a block's fields, or a frame's values. */
#ifndef HF_ANALYSIS_INSPECT_ENTRIES_H
#define HF_ANALYSIS_INSPECT_ENTRIES_H

#include "analysis/inspect/datum.h"

typedef enum {
    HF_NO_PARTS,
    HF_FIELDS,
    HF_VARIABLES, /* of a closure, an object or a frame */
    HF_ELEMENTS,  /* of an array, a list, a Set or a Queue */
    HF_BINDINGS,  /* of a Hashtbl or a Map */
    HF_MEMBERS,   /* the blocks of a selection */
} hf_parts_kind;

/* By hf_parts_kind. */
extern const char *const hf_parts_kind_names[];

typedef struct {
    hf_node_id cell;   /* the block or the root whose fields hold it */
    uint64_t position; /* from 0, in the value's own order */
    hf_slice label;    /* of a field or a variable; may be empty */
    hf_datum key;      /* of a binding; otherwise unknown */
    hf_datum value;
} hf_value_part;

typedef hf_error *hf_part_visitor(void *context, const hf_value_part *part);

hf_parts_kind hf_parts_kind_of(const hf_heap *heap, hf_node_id node);

/* Of an array, a closure or a frame, only those that are blocks or whose contents were kept. */
hf_error *hf_each_part(const hf_heap *heap, hf_node_id node, hf_part_visitor *visit, void *context) HF_MUST_USE;

/* The container in a few references or options, or the record in a reference; otherwise the node itself. */
hf_node_id hf_unboxed(const hf_heap *heap, hf_node_id node);

/* The block to look at next: its value, or else its key, or else a container's cell; 0 if it has none. */
hf_node_id hf_part_node(const hf_value_part *part, hf_node_id whole);

/* Weighs the parts of one value, which is one node or the roots of one function's frames. */
typedef struct {
    const hf_heap *heap; /* with its retained sizes */
    uint8_t *marks;      /* by node */
    uint64_t bytes;      /* that the value retains */
    uint64_t own_bytes;  /* of those, the value's own blocks so far, such as a container's cells */
    uint64_t largest;    /* of those that one of its nodes does */
    hf_node_id cell;     /* the latest */
} hf_part_scale;

typedef struct {
    uint64_t bytes;       /* that its key and its value retain */
    uint64_t alone_bytes; /* the part of those that only this part holds, and that would be freed with the value */
    bool leads_back;      /* it points to the value or to a block that holds it, which is not counted */
} hf_part_weight;

hf_error *hf_part_scale_init(hf_part_scale *scale, hf_heap *heap, const hf_node_id *nodes, size_t count) HF_MUST_USE;
void hf_part_scale_deinit(hf_part_scale *scale);

/* Each part is weighed at most once, in the order of hf_each_part. */
hf_part_weight hf_part_weigh(hf_part_scale *scale, const hf_value_part *part);

/* Counts a block that holds parts, and those between it and the value, as the value's own. */
void hf_part_scale_enter(hf_part_scale *scale, hf_node_id block);

/* Once all parts are weighed: whether the value retains the node, but none of its parts does alone. */
bool hf_is_shared_by_parts(const hf_part_scale *scale, hf_node_id node);

#endif
