/* A value with what is known of its type, and how the source would write it. The graph must have its fields. */
#ifndef HF_ANALYSIS_INSPECT_DATUM_H
#define HF_ANALYSIS_INSPECT_DATUM_H

#include "analysis/heap/containers.h"
#include "model/values.h"

typedef struct {
    hf_value value;
    hf_type_number type; /* that the field which holds it declares; may be 0 */
} hf_datum;

static inline hf_datum hf_datum_of_node(hf_node_id node)
{
    return (hf_datum){hf_value_of_node(node)};
}

/* 0 unless it is a node. */
static inline hf_node_id hf_datum_node(hf_datum datum)
{
    return datum.value.kind == HF_VALUE_NODE ? (hf_node_id)datum.value.number : 0;
}

typedef enum {
    HF_SYNTAX_UNKNOWN,
    HF_SYNTAX_IMMEDIATE,
    HF_SYNTAX_STRING,
    HF_SYNTAX_FLOAT,
    HF_SYNTAX_FLOATS, /* an array or a record of unboxed floats */
    HF_SYNTAX_CUSTOM,
    HF_SYNTAX_FORCED, /* a lazy value that has become its result, which is its field 0 */
    HF_SYNTAX_TUPLE,  /* also any block of tag 0 that has no type */
    HF_SYNTAX_RECORD,
    HF_SYNTAX_CONSTRUCTOR, /* also of a polymorphic variant or an exception */
    HF_SYNTAX_ARRAY,
    HF_SYNTAX_CONTAINER,
    HF_SYNTAX_CLOSURE,
    HF_SYNTAX_OPAQUE, /* such as an object, a module, a frame or a thunk */
} hf_syntax;

typedef struct {
    hf_value value;
    hf_syntax syntax;
    hf_form form; /* of a container */
    hf_preview preview;
    const hf_type_layout *layout; /* NULL without a type */
    const hf_type_case *found;    /* likewise */
    hf_slice constructor;         /* empty if its name is unknown */

    /* The fields that are the program's own. */
    uint64_t first_field;
    uint64_t end_field;
} hf_reading;

hf_reading hf_datum_read(const hf_heap *heap, hf_datum datum);
hf_datum hf_reading_field(const hf_heap *heap, const hf_reading *block, uint64_t field);
hf_type_number hf_reading_field_type(const hf_heap *heap, const hf_reading *block, uint64_t field);

/* The name of a record's field or of a variable; or empty. */
hf_slice hf_reading_label(const hf_heap *heap, const hf_reading *block, uint64_t field);

/* What a path calls the field: its label, or else the constructor whose only argument it is; or empty. */
hf_slice hf_reading_step_name(const hf_heap *heap, const hf_reading *block, uint64_t field);

/* The name of a constant constructor, or empty. */
hf_slice hf_reading_constant(const hf_heap *heap, const hf_reading *immediate);

/* As `heap --by type` has it, or as the build files do for what is no node. It may be empty. */
hf_slice hf_datum_type_name(const hf_heap *heap, hf_datum datum);

#endif
