/* The waste in snapshots, by kind and by holder or owner. */
#ifndef HF_ANALYSIS_HEAP_WASTE_H
#define HF_ANALYSIS_HEAP_WASTE_H

#include "analysis/heap/waste_findings.h"

typedef struct {
    hf_waste_kind kind;
    hf_holder_id holder; /* in the first file that has the row */
    hf_root_label root;
    uint64_t count;
    uint64_t bytes;
} hf_waste_row;

/* Strings that the walk found equal, byte for byte. */
typedef struct {
    hf_node_id original;
    uint64_t copies; /* besides it */
    uint64_t bytes;  /* of those */
} hf_duplicated_string;

typedef struct {
    hf_heap_files files;
    uint64_t live_bytes;
    hf_ranking(hf_waste_row) waste;
    hf_waste_findings findings[HF_WASTE_KIND_COUNT];
    hf_ranking(hf_duplicated_string) strings; /* empty in a sum, and if their recorder did not tell them apart */

    /* Their empty slots are no part of the totals above. */
    hf_waste_findings weak[HF_WEAK_KIND_COUNT];
    bool lacks_weak; /* for some file they are not known */
} hf_waste_table;

/* Adds the latest of the files, whose heap must have its waste, its fields and its samples. */
hf_error *hf_waste_table_add(hf_waste_table *table) HF_MUST_USE;

/* Keeps `limit` rows, and `details` of the strings and of each kind's findings. */
void hf_waste_table_finish(hf_waste_table *table, size_t limit, size_t details);
void hf_waste_table_deinit(hf_waste_table *table);

#endif
