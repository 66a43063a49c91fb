/* Questions about a loaded snapshot, from settings to JSON. docs/heap.md describes the keys.
 *
 * Each gives a new object that lacks only `warnings`, and that stays small whatever the heap's size unless `limit`
 * says "all". The first question that needs the dominator tree builds it; the heap then keeps it. */
#ifndef HF_RENDER_HEAP_ANSWERS_H
#define HF_RENDER_HEAP_ANSWERS_H

#include "analysis/heap/heap.h"
#include "render/json.h"

typedef hf_error *hf_heap_answer(hf_heap *heap, const hf_settings *settings, json_t **object_out);

/* `holdfast heap --json`: `by`, `limit` and the filters. */
hf_heap_answer hf_heap_answer_table;

/* `holdfast why --json`: `pattern`, `limit`. */
hf_heap_answer hf_heap_answer_why;

/* The children of `node` in the folded dominator tree, largest first: `node` (0, the whole heap), `offset`, `limit`. */
hf_heap_answer hf_heap_answer_children;

/* The largest nodes at and under `node`, for an icicle: `node`, `limit`. */
hf_heap_answer hf_heap_answer_icicle;

/* The path from the root to `node`, and the sites and stacks that allocated what it retains: `node`, `limit`. */
hf_heap_answer hf_heap_answer_selection;

/* The nodes of the dominator tree whose blocks match `pattern`, as `why` matches it: `pattern`, `limit`. */
hf_heap_answer hf_heap_answer_holders;

#endif
