/* The few distinct ways from the roots to a set's blocks. The paths partition those blocks. */
#ifndef HF_ANALYSIS_HEAP_PATHS_H
#define HF_ANALYSIS_HEAP_PATHS_H

#include "analysis/heap/files.h"
#include "analysis/heap/node_set.h"
#include "analysis/select/ranking.h"

typedef struct {
    uint32_t numbers;                      /* bit N for field N */
    const char *names[HF_MAX_FIELD_NAMES]; /* the unused ones are NULL */
    bool has_more_names;
} hf_fields;

/* Like blocks on a path. See hf_group. */
typedef struct {
    const char *type;
    hf_group_id group;
    uint64_t count;
    bool linked;
    bool indirect;
    bool leads_back;
    hf_fields fields;
    hf_fields links;
    const char *site; /* that allocated the last of them; only on a path through single blocks */
    const char *file; /* where an anonymous closure is written; or NULL */
    uint32_t line;
} hf_step;

hf_step hf_step_of(const hf_heap *heap, const hf_folded_tree *tree, hf_group_id id);

typedef struct {
    hf_root_label root;
    hf_step *steps;
    uint32_t step_count;
    hf_group_id last_group;
    uint64_t merged_count; /* above 1: so many small paths that part at or after the last step */
    hf_amount amount;
    hf_spread spread;

    /* The other roots that reach its blocks. In a sum they may reach only some. */
    hf_root_label sharers[HF_MAX_NAMED_SHARERS - 1];
    uint32_t sharer_count;
    bool has_more_sharers;
    bool is_partly_shared;

    const char *tie; /* orders paths of one size */
    size_t arrival;  /* likewise, after that */
} hf_path;

typedef struct {
    hf_heap_files files;
    bool follows_dominators; /* rather than pointers */
    const char *selector;
    hf_match_kind matched;
    bool is_unknown;        /* in one file, where nothing matched: no name in the file does either */
    const char *suggestion; /* then a name that is nearly the same, or NULL */
    hf_owner_id owner;      /* in one file, the owner that the selector names; or 0 */
    bool is_estimated;
    double error;             /* of the total's bytes, at 95% confidence */
    hf_outside_total outside; /* of the nodes outside the heap whose own size is an estimate */
    hf_ranking(hf_path) paths;
    hf_arena steps;
} hf_paths;

/* Adds the paths of a set in the latest of the files. */
hf_error *hf_paths_add(hf_paths *paths, const hf_node_set *set) HF_MUST_USE;

/* Puts the largest first. Nothing can be added afterwards. */
void hf_paths_finish(hf_paths *paths, size_t limit);
void hf_paths_deinit(hf_paths *paths);

#endif
