/* The waste in snapshots, by kind and by holder. */
#ifndef HF_ANALYSIS_HEAP_WASTE_H
#define HF_ANALYSIS_HEAP_WASTE_H

#include "analysis/heap/files.h"
#include "analysis/select/ranking.h"

typedef struct {
    hf_waste_kind kind;
    hf_holder_id holder; /* in the first file that has the row */
    hf_root_label root;
    uint64_t count;
    uint64_t bytes;
} hf_waste_row;

typedef struct {
    hf_heap_files files;
    uint64_t live_bytes;
    hf_ranking(hf_waste_row) waste;
    uint64_t bytes_by_kind[HF_WASTE_KIND_COUNT];
} hf_waste_table;

/* Adds the latest of the files, whose heap must have HF_GRAPH_WASTE and HF_GRAPH_FIELDS. */
hf_error *hf_waste_table_add(hf_waste_table *table) HF_MUST_USE;
void hf_waste_table_finish(hf_waste_table *table, size_t limit);
void hf_waste_table_deinit(hf_waste_table *table);

#endif
