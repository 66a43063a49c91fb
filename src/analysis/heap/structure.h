/* What a holder's memory looks like, judged by its shape alone: the facts behind the summary in words. */
#ifndef HF_ANALYSIS_HEAP_STRUCTURE_H
#define HF_ANALYSIS_HEAP_STRUCTURE_H

#include "analysis/heap/heap.h"

typedef enum {
    HF_LOOKS_UNKNOWN,
    HF_LOOKS_LIKE_ARRAY,
    HF_LOOKS_LIKE_HASH_TABLE,
    HF_LOOKS_LIKE_LIST,
    HF_LOOKS_LIKE_TREE,
} hf_outline;

/* Some members of a structure that have one type. */
typedef struct {
    const char *type; /* NULL if there are none */
    uint64_t count;
    uint64_t bytes; /* inside or outside the heap */
} hf_typed_part;

typedef struct {
    hf_outline outline;
    const hf_shape *container; /* the standard container through which most of it is held, or NULL */
    uint64_t shadowed;         /* bindings of that one */
    hf_typed_part bulk;        /* the type with the most bytes */
    hf_typed_part closures;    /* the first through which most of it is held; their own bytes */
} hf_structure;

/* `top` is a group of the heap's dominator tree. */
hf_error *hf_structure_of(const hf_heap *heap, hf_group_id top, hf_structure *structure_out) HF_MUST_USE;

/* The root holder that reaches the most memory, alone or with others, and at least how much. It is 0 for an empty
 * heap. The heap must have its dominator tree. */
hf_error *hf_widest_holder(const hf_heap *heap, hf_holder_id *holder_out, uint64_t *bytes_out) HF_MUST_USE;

#endif
