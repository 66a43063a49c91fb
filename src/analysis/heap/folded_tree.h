/* A spanning tree of millions of nodes, folded into one that a person can read.
 *
 * Its nodes are groups. Group 0 is the whole heap, and its children are holders. Below them, blocks of one type under
 * one group are one group, and a list's or a tree's spine is one group however long it is. */
#ifndef HF_ANALYSIS_HEAP_FOLDED_TREE_H
#define HF_ANALYSIS_HEAP_FOLDED_TREE_H

#include "analysis/heap/dominators.h"
#include "analysis/heap/sample_sum.h"

/* Groups are numbered depth first, and siblings largest first: the first child of group N is N + 1, and each child's
 * `end` is the next. */
typedef uint32_t hf_group_id;

enum {
    HF_MAX_FOLDED_DEPTH = 32,
    HF_MAX_NAMED_FIELDS = 32,
    HF_MAX_FIELD_NAMES = 3,
};

/* The names of some fields. */
typedef struct {
    hf_string_id names[HF_MAX_FIELD_NAMES]; /* the unused ones are 0 */
    bool has_more;                          /* further fields, with or without names */
} hf_field_names;

typedef struct {
    hf_group_id parent;
    hf_group_id end; /* one past its last descendant */
    uint32_t child_count;
    uint32_t depth;
    hf_holder_id holder; /* in a tree of owners, an hf_owner_id */
    bool is_holder;      /* rather than some of its blocks */
    uint32_t shape;      /* of one member; below the holders only */

    uint32_t count;   /* of members */
    uint32_t entries; /* members that hang from the parent group; the rest are linked from within */
    uint32_t longest; /* the most members on one unbroken chain */
    bool leads_back;  /* its members link to further members of its parent, so the two types alternate */

    /* These need the graph's fields, and know only those of small blocks. */
    uint32_t fields;       /* bit N: an entry is in field N of its parent */
    uint32_t link_fields;  /* the same for the links within */
    bool indirect;         /* blocks that are not shown lie between the parent and some entry */
    hf_field_names labels; /* of `fields` */
    hf_field_names link_labels;

    hf_amount self;
    hf_amount retained; /* with its descendants */
} hf_group;

/* The sampled members of one group that one stack allocated. */
typedef struct {
    hf_group_id group;
    uint32_t stack;
    hf_sample_sum sum;
} hf_group_samples;

typedef struct {
    hf_vector(hf_group) groups;          /* none but group 0 retains nothing */
    hf_vector(hf_group_samples) samples; /* ordered by group */
    hf_group_id *found_as;    /* by node, its group's number in the order in which groups were found; may be NULL */
    hf_u32_vector renumbered; /* by such a number */
} hf_folded_tree;

/* The holders at the top of a tree. */
typedef struct {
    const hf_holder_id *of_node;
    const hf_holder_id *outer; /* by holder: the one to show it under, or 0. May be NULL. */
} hf_tree_holders;

/* `shelf` may be NULL. */
hf_error *hf_folded_tree_compute(const hf_heap_graph *graph, hf_tree_holders holders, const hf_spanning_tree *tree,
                                 hf_shelf *shelf, hf_folded_tree *folded) HF_MUST_USE;

/* The same for the dominator tree. It fills in `found_as` only if the caller has made that. */
hf_error *hf_folded_dominators_compute(const hf_heap_graph *graph, const hf_holder_id *holder_of_node,
                                       const hf_dominance *dominance, hf_folded_tree *folded) HF_MUST_USE;
void hf_folded_tree_deinit(hf_folded_tree *folded);

/* The index of the first samples of `group` or of a later one. */
size_t hf_folded_tree_first_samples(const hf_folded_tree *folded, hf_group_id group);

/* A group's ancestors from its holder down, and then itself. */
typedef struct {
    hf_group_id groups[HF_MAX_FOLDED_DEPTH];
    uint32_t count;
} hf_lineage;

hf_lineage hf_lineage_of(const hf_folded_tree *tree, hf_group_id group);

static inline hf_group_id hf_group_of_node(const hf_folded_tree *tree, hf_node_id node)
{
    return tree->renumbered.items[tree->found_as[node]];
}

static inline bool hf_group_is_linked(const hf_group *group)
{
    return group->count > group->entries;
}

#endif
