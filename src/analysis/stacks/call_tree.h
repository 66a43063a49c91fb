/* The heaviest part of a call tree, in either direction. Counts are exact: what is not shown is in a node's `rest`. */
#ifndef HF_ANALYSIS_STACKS_CALL_TREE_H
#define HF_ANALYSIS_STACKS_CALL_TREE_H

#include "analysis/stacks/labels.h"
#include "analysis/stacks/weighted_stacks.h"

#define HF_NAME_ALL "<all>"

typedef hf_vector(const char *) hf_tree_path;

typedef struct {
    hf_grouping by;
    bool callers; /* a node's children are its callers */

    /* If set, the tree starts at this name, wherever it is called. A stack that has it several times counts once, at
     * the outermost. With and without `callers`, this gives the two halves of a callers-and-callees view. */
    const char *root;

    /* The names of nodes to descend through from there; the last one becomes the root. */
    hf_tree_path path;

    /* With a root: only the stacks that go on from it through these names in the other direction count. */
    hf_tree_path opposite;

    bool keep_recursion; /* otherwise frames that follow each other under one name are one node */
    size_t limit;        /* on the nodes below the root; the heaviest are kept */
    size_t depth;
    double min_percent; /* of the root */
} hf_tree_query;

/* Reads `by`, `callers`, `root`, `path` (repeated), `keep-recursion`, `limit`, `depth` and `min-percent`. Without
 * `limit` and `min-percent`, both have a default that suits a screen. The query borrows the settings' texts, and the
 * caller frees it also after a failure. */
hf_error *hf_tree_query_parse(const hf_settings *settings, hf_tree_query *query_out) HF_MUST_USE;
void hf_tree_query_deinit(hf_tree_query *query);

/* samples = self_samples + rest_samples + the children's samples. Stacks without a named frame end at HF_NAME_ALL. */
typedef struct {
    const char *name;
    hf_place place;  /* one of its frames with many samples */
    uint32_t parent; /* the root is its own */
    uint32_t depth;
    uint32_t child_count;
    uint64_t samples;
    uint64_t self_samples; /* of the stacks that end here, in the tree's direction */
    uint64_t rest_samples; /* of the children that are left out */
} hf_tree_node;

typedef struct {
    hf_grouping by;
    bool callers;
    hf_scale scale;
    uint64_t total_samples;        /* of all stacks, under the root or not */
    hf_vector(hf_tree_node) nodes; /* in preorder, the heavier sibling first; the root is always there */
    hf_vector(hf_tree_node)
        ancestors; /* with a path, the nodes above the root, topmost first; `rest_samples` are those off the path */
    hf_labels labels;
} hf_call_tree;

/* Fills in a zeroed tree, which the caller frees also after a failure. It needs the profile, but not `weighted`. A
 * root or a path that no sample has gives a root without samples, whose name is the query's text. */
hf_error *hf_call_tree_compute(const hf_weighted_stacks *weighted, const hf_tree_query *query,
                               hf_call_tree *tree) HF_MUST_USE;
void hf_call_tree_deinit(hf_call_tree *tree);

#endif
