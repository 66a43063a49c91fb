/* The few distinct ways from the roots to the blocks that match a pattern. The paths partition those blocks. */
#ifndef HF_ANALYSIS_HEAP_PATHS_H
#define HF_ANALYSIS_HEAP_PATHS_H

#include "analysis/heap/heap.h"

enum {
    HF_PATHS_DEFAULT_LIMIT = 5
};

typedef struct {
    const char *pattern; /* borrowed from the settings */
    size_t limit;
} hf_paths_query;

/* Reads `pattern` and `limit`. */
hf_error *hf_paths_query_parse(const hf_settings *settings, hf_paths_query *query_out) HF_MUST_USE;

/* What a pattern is tried on, in turn, until something matches. */
typedef enum {
    HF_MATCHED_BLOCKS, /* their site, type or closure */
    HF_MATCHED_ROOTS,  /* the name of their row in `heap --by root` */
    HF_MATCHED_CALLERS,
    HF_MATCHED_NOTHING,
} hf_match_kind;

typedef struct {
    hf_group_id last_step; /* the other steps are its ancestors */
    uint32_t merged_count; /* above 1: so many small paths that part at or after the last step */
    hf_amount amount;
} hf_path;

typedef struct {
    const hf_heap *heap;
    const hf_folded_tree *tree;
    const char *pattern;
    hf_match_kind matched;
    hf_amount total;
    bool exact;
    double error;             /* of the total's bytes, at 95% confidence */
    hf_vector(hf_path) paths; /* largest first */
} hf_paths;

/* `tree` is one of the heap's. Fills in a zeroed value, which the caller frees also after a failure. It borrows
 * `pattern`. */
hf_error *hf_paths_compute(hf_heap *heap, const hf_folded_tree *tree, const char *pattern, hf_paths *paths) HF_MUST_USE;
void hf_paths_deinit(hf_paths *paths);

/* A group's ancestors from its holder down, and then itself. */
typedef struct {
    hf_group_id groups[HF_MAX_FOLDED_DEPTH];
    uint32_t count;
} hf_steps;

hf_steps hf_steps_to(const hf_folded_tree *tree, hf_group_id group);

#endif
