/* Numbers for chains of names from a tree's root, so that one node of a call tree can be told in a short URL, and
 * found again in another tree. Path 0 is the root. A zeroed table is empty. */
#ifndef HF_ANALYSIS_STACKS_CALL_PATHS_H
#define HF_ANALYSIS_STACKS_CALL_PATHS_H

#include "analysis/stacks/call_tree.h"
#include "base/buffer.h"

typedef struct {
    hf_strings links; /* each is the parent's number followed by a name */
    hf_buffer scratch;
} hf_call_paths;

void hf_call_paths_deinit(hf_call_paths *paths);

/* New paths are numbered in turn from 1. */
hf_error *hf_call_paths_extend(hf_call_paths *paths, uint32_t parent, const char *name, uint32_t *path_out) HF_MUST_USE;

/* Fills `names`, which is empty, with texts that last as long as the table. */
hf_error *hf_call_paths_spell(const hf_call_paths *paths, size_t path, hf_tree_path *names) HF_MUST_USE;

#endif
