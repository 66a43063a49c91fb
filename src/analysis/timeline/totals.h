/* The figures of a timeline that `info` shows. */
#ifndef HF_ANALYSIS_TIMELINE_TOTALS_H
#define HF_ANALYSIS_TIMELINE_TOTALS_H

#include "analysis/processes.h"

typedef struct {
    uint64_t events; /* records of the input */
    uint64_t tasks;  /* promises, fibers and green threads, but not the objects that they wait on */
    uint64_t failed; /* tasks and objects; cancelled ones too */
    uint64_t unresolved;
    uint64_t lanes;
    uint64_t gaps;     /* places where events were lost */
    uint64_t duration; /* from the first event to the last */
} hf_timeline_totals;

/* `processes` may be NULL. */
hf_error *hf_timeline_totals_compute(hf_source *source, const hf_process_set *processes,
                                     hf_timeline_totals *totals_out) HF_MUST_USE;

#endif
