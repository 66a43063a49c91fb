/* Samples by their innermost frame. The rows and the rest partition the total. */
#ifndef HF_ANALYSIS_STACKS_FLAT_TABLE_H
#define HF_ANALYSIS_STACKS_FLAT_TABLE_H

#include "analysis/select/ranking.h"
#include "analysis/stacks/labels.h"
#include "analysis/stacks/stack_table.h"

enum {
    HF_FLAT_MAX_CALLERS = 3
};

typedef struct {
    hf_grouping by;
    size_t limit;
    bool inclusive;         /* also count each row's callees; needs whole stacks */
    bool sort_by_inclusive; /* implies `inclusive` */
    const char *search;     /* if set, a pattern; rows whose names do not match go in the rest */
} hf_flat_query;

typedef struct {
    hf_place place; /* the function, and its line with the most samples */
    uint64_t samples;
} hf_flat_caller;

typedef struct {
    const char *name;
    hf_label label;
    hf_place place; /* the line with the most samples */
    uint64_t samples;
    uint64_t inclusive_samples; /* of the stacks that have it anywhere, each counted once */

    /* For samples in a library, the nearest functions of its users (sites.h), largest first. */
    hf_flat_caller callers[HF_FLAT_MAX_CALLERS];
    size_t caller_count;
} hf_flat_row;

typedef struct {
    hf_flat_query query;
    hf_scale scale;
    hf_ranking(hf_flat_row); /* largest first, then by name; the sums have only `samples` */
    hf_labels labels;
} hf_flat_table;

/* The table needs the profile, but not `column`. */
hf_error *hf_flat_table_compute(const hf_stack_column *column, const hf_flat_query *query,
                                hf_flat_table *table) HF_MUST_USE;
void hf_flat_table_deinit(hf_flat_table *table);

#endif
