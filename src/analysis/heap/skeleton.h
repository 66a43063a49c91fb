/* The part of a graph that is not a tree.
 *
 * A joint is a node with several edges into it, or with one from a node that is not before it. The skeleton is the
 * program, the joints and all that leads to one. Every other node has just one edge into it, from an earlier node, and
 * leads only to more of its kind. That earlier node dominates it, and the same roots reach both. */
#ifndef HF_ANALYSIS_HEAP_SKELETON_H
#define HF_ANALYSIS_HEAP_SKELETON_H

#include "analysis/heap/node_bits.h"

/* The members of both are numbered. `joints` may be NULL. A node that no edge leads to is an error. */
hf_error *hf_skeleton_find(const hf_heap_graph *graph, hf_node_bits *skeleton, hf_node_bits *joints) HF_MUST_USE;

hf_error *hf_unreachable_blocks_error(void) HF_MUST_USE;

#endif
