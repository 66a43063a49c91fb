/* A loaded snapshot, with the results that several questions share. One thread at a time. */
#ifndef HF_ANALYSIS_HEAP_HEAP_H
#define HF_ANALYSIS_HEAP_HEAP_H

#include "analysis/heap/census.h"
#include "analysis/heap/folded_tree.h"
#include "analysis/heap/owners.h"
#include "analysis/heap/retained.h"
#include "analysis/heap/sites.h"
#include "model/source.h"

/* What a heap may have from the index. */
typedef enum {
    HF_RESULT_GRAPH,
    HF_RESULT_HOLDERS,
    HF_RESULT_BY_HOLDER,
    HF_RESULT_DOMINATORS,
    HF_RESULT_PATHS,
    HF_RESULT_RETAINED,

    /* These depend on the rules for owners. */
    HF_RESULT_OWNERS,
    HF_RESULT_BY_OWNER,
    HF_RESULT_OWNED,
    HF_RESULT_PARENTS,
    HF_RESULT_COUNT,
} hf_heap_result;

/* Its samples and its arrays by node and by edge may be the index's, and cannot then be written to. */
typedef struct hf_heap {
    hf_source *source;
    const hf_code *code;
    size_t snapshot; /* in the profile's snapshots */
    unsigned parts;  /* that it was opened with */
    hf_heap_graph graph;
    hf_node_census by_shape;
    hf_amount total;
    hf_sample_sum all_samples;
    hf_sample_sum whole; /* hf_heap_whole of those */
    unsigned site_depth; /* that suits the program's language */
    hf_owner_rules owner_rules;

    /* Each is empty until its function below has succeeded. */
    hf_heap_sites sites;
    hf_holders holders;
    hf_node_census by_holder;
    hf_folded_tree dominators;
    hf_folded_tree paths;
    hf_owners owners;
    hf_node_census by_owner;
    hf_folded_tree owned; /* under each owner, the shortest paths through its own blocks */
    hf_retained retained;
    hf_node_id *parents; /* by node, the one before it on a shortest path from its owner; 0 where that starts */

    hf_shelf *shelves[HF_RESULT_COUNT]; /* each may be NULL */
} hf_heap;

/* The index in `profile.snapshots` that the setting `key` (such as "at") and `process` name. Without that setting, or
 * if `key` is NULL, the largest. A source that has no snapshot gives an HF_ERROR_ABSENT that says how to take one. */
hf_error *hf_snapshot_choose(hf_source *source, const hf_settings *settings, const char *key,
                             size_t *index_out) HF_MUST_USE;

/* `parts` holds hf_graph_parts bits: without samples no site is known and no type is inferred, and without fields paths
 * name none. The source must outlive the heap. */
hf_error *hf_heap_open(hf_source *source, size_t index, unsigned parts, hf_heap **heap_out) HF_MUST_USE;
void hf_heap_close(hf_heap *heap);

/* Adds HF_GRAPH_CONTENTS to a heap that has its fields. */
hf_error *hf_heap_need_contents(hf_heap *heap) HF_MUST_USE;

/* These do their work once, or take it from the source's index. */
hf_error *hf_heap_need_sites(hf_heap *heap) HF_MUST_USE;
hf_error *hf_heap_need_holders(hf_heap *heap) HF_MUST_USE;
hf_error *hf_heap_need_dominators(hf_heap *heap) HF_MUST_USE;
hf_error *hf_heap_need_paths(hf_heap *heap) HF_MUST_USE;
hf_error *hf_heap_need_owners(hf_heap *heap) HF_MUST_USE;
hf_error *hf_heap_need_owned(hf_heap *heap) HF_MUST_USE;
hf_error *hf_heap_need_retained(hf_heap *heap) HF_MUST_USE;
hf_error *hf_heap_need_parents(hf_heap *heap) HF_MUST_USE;
hf_error *hf_heap_need_census_by_holder(hf_heap *heap) HF_MUST_USE;
hf_error *hf_heap_need_census_by_owner(hf_heap *heap) HF_MUST_USE;

/* The same dominator tree, but fit for hf_group_of_node as the other trees are. Its groups may move. */
hf_error *hf_heap_need_dominators_of_nodes(hf_heap *heap) HF_MUST_USE;

/* Frees the results from HF_RESULT_HOLDERS or from HF_RESULT_OWNERS on. */
void hf_heap_drop_results(hf_heap *heap, hf_heap_result first);

/* Puts the file's name before an error, which may be NULL, if that is about the snapshot. */
hf_error *hf_heap_name_source(const hf_heap *heap, hf_error *error) HF_MUST_USE;

/* Sets the rules, with the patterns of the setting `demote`. Owners that were found by other rules are dropped. */
hf_error *hf_heap_rule_owners(hf_heap *heap, const hf_settings *settings, hf_owner_rules rules) HF_MUST_USE;

/* The dominator tree unfolded, which the heap does not keep. */
hf_error *hf_heap_dominators(const hf_heap *heap, hf_spanning_tree *tree) HF_MUST_USE;

/* A group of the heap's `dominators` or `owned`. */
typedef struct {
    const hf_folded_tree *tree;
    hf_group_id id;
} hf_heap_group;

/* The setting `by` chooses the tree, and `key` gives a group by number, or `under` by its owner's name. Without
 * those, it is the whole heap. The tree is fit for hf_group_of_node. */
hf_error *hf_heap_choose_group(hf_heap *heap, const hf_settings *settings, const char *key,
                               hf_heap_group *group_out) HF_MUST_USE;

/* The outermost groups of `owned` that are the owners that hf_owners_require finds, largest first among siblings. */
hf_error *hf_heap_find_owned(hf_heap *heap, const char *name, hf_u32_vector *groups) HF_MUST_USE;

/* Whether figures by site are exact: every block was sampled, or none. */
static inline bool hf_heap_sites_are_exact(const hf_heap *heap)
{
    return heap->graph.sample_rate >= 1 || heap->graph.samples.count == 0;
}

/* Whether sampling was off at some time before the snapshot. */
bool hf_heap_has_stood_by(const hf_heap *heap);

/* Whether every block that the program allocated has its site. */
static inline bool hf_heap_has_all_sites(const hf_heap *heap)
{
    return heap->graph.sample_rate >= 1 && !hf_heap_has_stood_by(heap);
}

/* What to take shares of, given all the samples in some blocks. That is those samples, but where they are too few since
 * sampling was off, it is as many as there would have been. The shares then leave a rest that has no site. */
hf_sample_sum hf_heap_whole(const hf_heap *heap, hf_sample_sum samples, hf_amount total);

/* What some of the heap's samples stand for. */
hf_amount hf_heap_estimate(const hf_heap *heap, hf_sample_sum part);

/* The type of a group below the holders. */
const char *hf_heap_group_type(const hf_heap *heap, const hf_group *group);

static inline const hf_snapshot_entry *hf_heap_entry(const hf_heap *heap)
{
    return &heap->source->profile.snapshots.items[heap->snapshot];
}

#endif
