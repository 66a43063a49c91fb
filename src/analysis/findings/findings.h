/* What is worth saying first about a file: where CPU time went, the peak, who holds the heap, who allocated it, and
 * what grows. */
#ifndef HF_ANALYSIS_FINDINGS_FINDINGS_H
#define HF_ANALYSIS_FINDINGS_FINDINGS_H

#include "analysis/heap/heap.h"
#include "analysis/stacks/selection.h"

enum {
    HF_FINDING_LEAST_PERCENT = 5 /* of the peak or of the CPU time, for a function to be named */
};

typedef enum {
    HF_FOUND_CPU_TOTAL,
    HF_FOUND_PEAK,
    HF_FOUND_HOLDERS,

    /* About a row. */
    HF_FOUND_CPU_SITE,
    HF_FOUND_PEAK_SITE,
    HF_FOUND_GROWTH,
    HF_FOUND_CHURN,

    /* What is missing. */
    HF_FOUND_NO_GROWTH,
    HF_FOUND_NO_CPU_SAMPLE,
    HF_FOUND_NO_CENSUS,
    HF_FOUND_NO_SAMPLE,
    HF_FOUND_STANDBY,
    HF_FOUND_NO_ALLOCATIONS,
    HF_FOUND_NO_SNAPSHOT,
    HF_FOUND_UNSAMPLED_OUTSIDE,
    HF_FINDING_KIND_COUNT,
} hf_finding_kind;

typedef struct {
    hf_finding_kind kind;
    const hf_flat_row *row; /* of one of the tables below */
    uint64_t since;         /* when a growth began */
    uint64_t until;         /* when it stopped; 0 if it did not */
} hf_finding;

typedef struct {
    hf_vector(hf_finding) list;
    hf_totals totals;
    size_t process_count;
    hf_flat_table cpu;
    hf_flat_table at_peak;
    hf_flat_table at_end;
    hf_flat_table allocated;
    hf_heap *heap; /* borrowed */
    hf_named_moment heap_moment;
} hf_findings;

/* `largest` is the source's largest snapshot, or NULL if it has none. */
hf_error *hf_findings_compute(hf_samples *samples, hf_heap *largest, bool with_holders,
                              hf_findings *findings) HF_MUST_USE;
void hf_findings_deinit(hf_findings *findings);

#endif
