/* The answer of `holdfast heap`: the table of one snapshot, or the sum of several files' tables, cut to a limit. */
#ifndef HF_ANALYSIS_HEAP_REPORT_H
#define HF_ANALYSIS_HEAP_REPORT_H

#include "analysis/heap/table.h"
#include "analysis/select/ranking.h"

typedef hf_ranking(hf_heap_row) hf_heap_ranking;

typedef struct {
    hf_heap_files files;
    hf_heap_table
        table; /* of a sum, only `by`, `exact`, `total`, and each row's name, kind, amount, error and spread */
    size_t limit;
    bool has_limit;          /* the user's own */
    hf_heap_ranking blocks;  /* all rows: by their bytes in the heap, or in a sum by all their bytes */
    hf_heap_ranking outside; /* those with bytes outside the heap, by them; empty in a sum */

    /* Only if the setting `tree` asks for it. */
    const hf_folded_tree *tree;
    hf_u32_vector tops;   /* the groups at which it starts */
    hf_u32_vector groups; /* the largest at and under those, parents first */
} hf_heap_report;

/* Adds the latest of the files. Reads `matching`, `tree`, and the settings of hf_heap_query_parse. */
hf_error *hf_heap_report_add(hf_heap_report *report, const hf_settings *settings) HF_MUST_USE;
hf_error *hf_heap_report_finish(hf_heap_report *report, size_t limit) HF_MUST_USE;
void hf_heap_report_deinit(hf_heap_report *report);

#endif
