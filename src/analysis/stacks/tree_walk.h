/* Walks a column of a stack table one label at a time, in either direction, for call_tree.c.
 *
 * A node of a call tree merges all the stacks whose labels agree so far. It is a set of cursors, one for each place in
 * the prefix tree where that is so. Stepping the set moves every cursor to its next label and groups the results. */
#ifndef HF_ANALYSIS_STACKS_TREE_WALK_H
#define HF_ANALYSIS_STACKS_TREE_WALK_H

#include "analysis/stacks/call_tree.h"

/* It stands between two frames of the stack's innermost location. */
typedef struct {
    hf_stack_id stack;
    uint32_t position; /* in the labels' `labels`, of the frame on its inner side */
    uint64_t samples;
} hf_tree_cursor;

typedef hf_vector(hf_tree_cursor) hf_tree_cursors;

/* The cursors that stepped over one label. */
typedef struct {
    uint64_t samples;
    size_t count;
    hf_tree_cursor *destination; /* if set, hf_tree_walk_distribute writes them here */
} hf_tree_group;

typedef struct {
    const hf_stack_column *column;
    const hf_labels *labels;
    bool callers;

    /* The outcome of the last step. */
    uint64_t self_samples;
    hf_u32_vector reached; /* the labels that have a group */
    hf_tree_group *groups; /* by label */

    hf_tree_cursors moved;
    hf_tree_cursors pending;
} hf_tree_walk;

/* For a walk whose first three fields are set and whose others are zero. */
hf_error *hf_tree_walk_init(hf_tree_walk *walk) HF_MUST_USE;
void hf_tree_walk_deinit(hf_tree_walk *walk);

/* Appends the cursors that stand before every stack. */
hf_error *hf_tree_walk_start(const hf_tree_walk *walk, hf_tree_cursors *cursors) HF_MUST_USE;

/* Appends the cursors that have just passed each stack's outermost frame of this label. */
hf_error *hf_tree_walk_start_at(const hf_tree_walk *walk, hf_label label, hf_tree_cursors *cursors) HF_MUST_USE;

/* Leaves each of those cursors the samples of the stacks that follow the query's opposite path. */
hf_error *hf_tree_walk_narrow(const hf_tree_walk *walk, hf_label label, const hf_tree_query *query,
                              hf_tree_cursors *cursors) HF_MUST_USE;

/* The samples of the stacks that have a label which matches the pattern. */
hf_error *hf_tree_walk_search(const hf_tree_walk *walk, const char *search, uint64_t *samples_out) HF_MUST_USE;

/* Moves each cursor over any frames of the label `folded`, and then over one more. */
hf_error *hf_tree_walk_step(hf_tree_walk *walk, const hf_tree_cursors *cursors, hf_label folded) HF_MUST_USE;
void hf_tree_walk_distribute(hf_tree_walk *walk);

/* The index in the labels' `labels` and `frames` of the frame that a cursor passed last. */
static inline uint32_t hf_tree_walk_passed(const hf_tree_walk *walk, hf_tree_cursor cursor)
{
    return walk->callers ? cursor.position : cursor.position - 1;
}

#endif
