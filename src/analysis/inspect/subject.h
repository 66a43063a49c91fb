/* What a name given to `inspect` means.
 *
 * In this order, it is @ID; node:N, the blocks of a folded row; a function with frames on a stack; an owner, perhaps
 * followed by fields such as ".cache"; or any selector of heap/selector.h, in which a root stands for its values. */
#ifndef HF_ANALYSIS_INSPECT_SUBJECT_H
#define HF_ANALYSIS_INSPECT_SUBJECT_H

#include "analysis/heap/heap.h"

typedef enum {
    HF_SUBJECT_BLOCK,
    HF_SUBJECT_ROOTS, /* of one name, such as the frames of a function */
    HF_SUBJECT_BLOCKS,
} hf_subject_kind;

typedef struct {
    hf_subject_kind kind;
    hf_u32_vector nodes; /* at least one */
    bool is_sampled;     /* it was chosen by site, so it lacks the like blocks that were not sampled */
} hf_inspected;

/* The setting `by` chooses the tree of a folded row. A name that means nothing is an HF_ERROR_ABSENT. */
hf_error *hf_inspected_find(hf_heap *heap, const char *name, const hf_settings *settings,
                            hf_inspected *subject) HF_MUST_USE;

#endif
