/* The one way to say which nodes of a heap are meant, for `why`, `check`, `heap --matching` and the viewer.
 *
 * KIND:NAME is one row of a table, exactly. The kind is owner, site, type, ref, shared, or a root's, as in
 * "global:Leak[0]".
 *
 * Anything else is a pattern. It names roots, and blocks by their type, closure or allocation site. If it names no
 * block, its roots stand for their rows of `heap --by root`. If those hold nothing either, it names the blocks that
 * have a matching function anywhere in their allocation stack. Last, it is tried as the name of an owner. */
#ifndef HF_ANALYSIS_HEAP_SELECTOR_H
#define HF_ANALYSIS_HEAP_SELECTOR_H

#include "analysis/heap/node_set.h"

/* How far an answer about the set can be trusted. */
typedef struct {
    bool is_known;    /* some name in the whole file matches, so the selector is no misspelling */
    bool is_complete; /* otherwise it names a function, and blocks without a sample may be from there */
} hf_certainty;

/* `certainty` may be NULL, which saves trying a pattern on every name in the file. */
hf_error *hf_select(hf_heap *heap, const char *selector, hf_node_set *set, hf_certainty *certainty) HF_MUST_USE;

#endif
