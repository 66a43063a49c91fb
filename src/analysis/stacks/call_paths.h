/* Numbers for chains of names from a tree's root, so that one node of a call tree can be told in a short URL, and
 * found again in another tree. A number is a hash of the names, so it outlasts the server. Path 0 is the root. A zeroed
 * table is empty. */
#ifndef HF_ANALYSIS_STACKS_CALL_PATHS_H
#define HF_ANALYSIS_STACKS_CALL_PATHS_H

#include "analysis/stacks/call_tree.h"
#include "base/buffer.h"

typedef struct {
    hf_strings links; /* each is the parent's number followed by a name */
    hf_map link_by_path;
    hf_buffer scratch;
} hf_call_paths;

void hf_call_paths_deinit(hf_call_paths *paths);

/* Fills `numbers`, which is empty, with those of the tree's nodes. */
hf_error *hf_call_paths_number(const hf_call_tree *tree, hf_u64_vector *numbers) HF_MUST_USE;

/* Remembers a node, whose parent is remembered or will be. */
hf_error *hf_call_paths_add(hf_call_paths *paths, const hf_call_tree *tree, const uint64_t *numbers,
                            size_t node) HF_MUST_USE;

/* Remembers a path that is not known yet, if the whole tree for the query has it. */
hf_error *hf_call_paths_recover(hf_call_paths *paths, const hf_stack_column *columns, size_t side_count,
                                hf_tree_query query, uint64_t path) HF_MUST_USE;

/* Fills `names`, which is empty, with texts that last as long as the table. */
hf_error *hf_call_paths_spell(const hf_call_paths *paths, uint64_t path, hf_tree_path *names) HF_MUST_USE;

#endif
