/* What grew between two snapshots, or over a series of them. Rows are matched by names that have no line in them, so
 * the snapshots may come from different builds. Memory outside the heap counts towards a row's growth. */
#ifndef HF_ANALYSIS_HEAP_DIFF_H
#define HF_ANALYSIS_HEAP_DIFF_H

#include "analysis/heap/account.h"
#include "analysis/heap/table.h"

typedef struct {
    const char *name;
    int32_t slot;
} hf_global_name;

typedef struct {
    hf_source *source;
    size_t index; /* in its profile's snapshots */
} hf_snapshot_ref;

typedef struct {
    const char *name;
    const char *kind;   /* of its root, unless by site or by type; otherwise NULL */
    const char *site;   /* which allocated the most of it, in the last snapshot that has the row; may be NULL */
    size_t last_place;  /* of that snapshot */
    hf_amount *amounts; /* by snapshot */
    double growth;      /* from the first snapshot to the last, in bytes */
    double variance;    /* the square of the growth's error, at 95% confidence */
    size_t rises;       /* to a new high */
    bool steady;        /* over three snapshots or more: it mostly rises, in no one jump, and keeps its gain */
} hf_heap_diff_row;

typedef struct {
    hf_heap_grouping by;
    size_t limit; /* set by the caller */
    bool exact;

    /* The caller's, and may be NULL. It may reorder the rows of the last snapshot's table. */
    hf_error *(*visit_last)(void *context, hf_heap_table *table);
    void *context;

    /* If the rows are whole roots or owners, and neither the first nor the last heap has more blocks than the caller
     * allows here, both stay open. They have their fields and their contents. */
    uint64_t most_kept_blocks;
    bool is_too_large_to_keep;
    hf_heap *first_heap;
    hf_heap *last_heap;

    hf_vector(hf_snapshot_ref) snapshots;
    hf_snapshot_sizes ends[2]; /* of the first and the last */
    uint64_t duration;         /* between those, if the caller wants rates; or 0 */
    hf_heap_diff_row total;
    hf_vector(hf_heap_diff_row) rows; /* at most `limit`: the steady ones, then from most grown to most shrunk */
    size_t rest_rows;                 /* those that changed least, or not at all */
    hf_heap_diff_row rest;
    hf_heap_files files;
    hf_owner_plan plan;
    double error_of_absence[2]; /* what a row without samples may still have, first and last */
    hf_strings slots;           /* such as "Leak[0]" */
    hf_vector(hf_global_name) name_of_slot;
    hf_arena arena;
} hf_heap_diff;

/* Compares one or more snapshots, loading one at a time besides those that it keeps. Reads the settings of
 * hf_heap_query_parse. The diff borrows from the sources. */
hf_error *hf_heap_diff_compute(const hf_snapshot_ref *snapshots, size_t count, const hf_settings *settings,
                               hf_heap_diff *diff) HF_MUST_USE;

/* The same for the snapshots from `first` to `last` of the process that took `last`. */
hf_error *hf_heap_diff_series(hf_source *source, size_t first, size_t last, const hf_settings *settings,
                              hf_heap_diff *diff) HF_MUST_USE;
void hf_heap_diff_deinit(hf_heap_diff *diff);

#endif
