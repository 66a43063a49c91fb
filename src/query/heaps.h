/* What the questions about snapshots have in common. */
#ifndef HF_QUERY_HEAPS_H
#define HF_QUERY_HEAPS_H

#include "query/question.h"
#include "render/heap/reports.h"

/* --at; the operand PATTERN; a tree's --by and --under; and --node. */
extern const hf_option hf_snapshot_options[];
extern const hf_option hf_selector_options[];
extern const hf_option hf_tree_options[];
extern const hf_option hf_node_options[];

/* Makes each file's chosen snapshot, with these hf_graph_parts, the latest of `files`, and calls `add`. */
hf_error *hf_request_each_heap(hf_request *request, unsigned parts, hf_heap_files *files,
                               hf_error *(*add)(const hf_settings *settings, void *result), void *result) HF_MUST_USE;

/* The paths to what PATTERN selects. */
hf_error *hf_request_paths(hf_request *request, hf_paths *paths) HF_MUST_USE;

/* Fills in the view's heap, group and limit. */
hf_error *hf_request_tree_view(hf_request *request, hf_tree_view *view) HF_MUST_USE;

/* For a summary. Gives no heap if there is no snapshot, nor if it is damaged and samples can stand in for it, which
 * gets a warning. A moment that does not exist is an error. */
hf_error *hf_request_sound_heap(hf_request *request, hf_heap **heap_out) HF_MUST_USE;

#endif
