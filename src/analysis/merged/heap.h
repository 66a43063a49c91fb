/* The sum of the tables, or of the paths, of one snapshot from each of many files. Rows are matched by the names that
 * `diff` uses, so the files may come from different builds. A zeroed sum is empty. */
#ifndef HF_ANALYSIS_MERGED_HEAP_H
#define HF_ANALYSIS_MERGED_HEAP_H

#include "analysis/heap/paths.h"
#include "analysis/heap/table.h"

typedef struct {
    const char *name;
    uint64_t count;
} hf_merged_step;

typedef struct {
    const char *name; /* for a path, its root's */
    const char *kind; /* of its root; otherwise NULL */
    hf_merged_step *steps;
    uint32_t step_count;
    hf_amount amount;
    double variance;    /* the square of the error of its bytes */
    size_t file_count;  /* that have it */
    size_t latest_file; /* of those, counted from 1 */
    uint64_t latest_weight;
    uint64_t largest_weight; /* in any one file; see hf_amount_weight */
    const char *largest_in;  /* that file */
} hf_merged_row;

typedef struct {
    hf_heap_grouping by;
    size_t limit;
    size_t file_count;
    bool is_estimated;
    hf_amount total;
    double variance;
    hf_vector(hf_merged_row) rows;
    hf_strings keys;
    hf_arena steps;
} hf_merged_heap;

void hf_merged_heap_deinit(hf_merged_heap *merged);

/* With the settings of hf_heap_query_parse, or of hf_paths_query_parse. `file` must outlive the sum. */
typedef hf_error *hf_heap_merger(hf_merged_heap *merged, hf_heap *heap, const char *file, const hf_settings *settings);
hf_heap_merger hf_merged_heap_add_table;
hf_heap_merger hf_merged_heap_add_paths;

/* Puts the largest rows first. Nothing can be added afterwards. */
void hf_merged_heap_finish(hf_merged_heap *merged);

#endif
