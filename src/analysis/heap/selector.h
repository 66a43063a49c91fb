/* The one way to say which nodes of a heap are meant, for `why`, `check`, `heap --matching` and the viewer.
 *
 * KIND:NAME is one row of a table, exactly. The kind is owner, site, type, ref, shared, or a root's, as in
 * "global:Leak[0]".
 *
 * Anything else is a pattern. It names roots, and blocks by their type, closure or allocation site. If it names no
 * block, its roots stand for their rows of `heap --by root`. If those hold nothing either, it names the blocks that
 * have a matching function anywhere in their allocation stack. Last, it is tried as the name of an owner. The name of a
 * type from the build files is no regular expression: it matches only whole names. */
#ifndef HF_ANALYSIS_HEAP_SELECTOR_H
#define HF_ANALYSIS_HEAP_SELECTOR_H

#include "analysis/heap/node_set.h"

/* How far an answer about the set can be trusted. */
typedef struct {
    bool is_known;    /* some name in the whole file matches, so the selector is no misspelling */
    bool is_complete; /* otherwise it names a function, and blocks without a sample may be from there */
    bool is_type;     /* it is a type's name, so blocks without a type may be meant too */
} hf_certainty;

/* `certainty` may be NULL, which saves trying a pattern on every name in the file. */
hf_error *hf_select(hf_heap *heap, const char *selector, hf_node_set *set, hf_certainty *certainty) HF_MUST_USE;

/* For a set that a type's name gave: adds the blocks that have no type, and may have that one. */
hf_error *hf_select_doubtful(const hf_heap *heap, hf_node_set *set) HF_MUST_USE;

/* Whether the build files have a global that matches. One that holds no block has no root. */
hf_error *hf_matches_declared_global(const hf_heap_graph *graph, const char *expression, bool *matched_out) HF_MUST_USE;

/* After a selection that found nothing: a name in the file that is nearly the same, or NULL. */
const char *hf_selector_suggestion(const hf_heap *heap, const char *selector);

#endif
