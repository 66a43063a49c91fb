/* The heaviest part of a call tree, in either direction, of one column or of two that are compared: what `tree` prints
 * and flame graphs draw. Counts are exact on each side: what is not shown is in a node's `rest`. */
#ifndef HF_ANALYSIS_STACKS_CALL_TREE_H
#define HF_ANALYSIS_STACKS_CALL_TREE_H

#include "analysis/stacks/labels.h"
#include "analysis/stacks/stack_table.h"

#define HF_NAME_ALL "<all>"

enum {
    HF_MAX_SIDES = 2
};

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
    const char *search; /* if set, a pattern for the names whose stacks are to be counted */
} hf_tree_query;

void hf_tree_query_deinit(hf_tree_query *query);

/* samples = self_samples + rest_samples + the children's samples. Stacks without a named frame end at HF_NAME_ALL. */
typedef struct {
    uint64_t samples;
    uint64_t self_samples; /* of the stacks that end here, in the tree's direction */
    uint64_t rest_samples; /* of the children that are left out */
} hf_tree_count;

typedef struct {
    const char *name;
    hf_place place;  /* one of its frames with many samples */
    uint32_t parent; /* the first node is its own */
    uint32_t depth;
    uint32_t child_count;
    hf_tree_count sides[HF_MAX_SIDES];
} hf_tree_node;

typedef struct {
    hf_scale scale;
    uint64_t total_samples;   /* of all stacks, under the root or not */
    uint64_t matched_samples; /* of those that the query's search found */
    hf_labels labels;
} hf_tree_side;

typedef struct {
    hf_grouping by;
    bool callers;
    bool is_searched;
    size_t side_count;
    hf_tree_side sides[HF_MAX_SIDES];
    hf_vector(hf_tree_node) nodes; /* in preorder, the heavier sibling first */
    size_t root;                   /* the node at the end of the query's path; those before it are its ancestors */
} hf_call_tree;

/* Two sides are compared in bytes or nanoseconds, as their rates may differ, if both say what a sample stands for. */
static inline bool hf_call_tree_compares_amounts(const hf_call_tree *tree)
{
    return tree->side_count > 1 && tree->sides[0].scale.per_sample > 0 && tree->sides[1].scale.per_sample > 0;
}

/* What one of a side's samples counts for. */
static inline double hf_call_tree_unit(const hf_call_tree *tree, size_t side)
{
    return hf_call_tree_compares_amounts(tree) ? tree->sides[side].scale.per_sample : 1;
}

/* Each side chooses an equal share of the nodes. The tree borrows the query's texts and the columns' code, but not
 * their tables. A root or a path that no sample has gives a root without samples. */
hf_error *hf_call_tree_compute(const hf_stack_column *columns, size_t side_count, const hf_tree_query *query,
                               hf_call_tree *tree) HF_MUST_USE;
void hf_call_tree_deinit(hf_call_tree *tree);

#endif
