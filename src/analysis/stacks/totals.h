/* The figures of a whole profile that `info` shows, and the place of the peak. */
#ifndef HF_ANALYSIS_STACKS_TOTALS_H
#define HF_ANALYSIS_STACKS_TOTALS_H

#include "analysis/select/moment.h"
#include "analysis/timeline/totals.h"

/* Of allocations, or of censuses, which have no events. */
typedef struct {
    uint64_t alloc_events;
    uint64_t promote_events;
    uint64_t collect_events;
    uint64_t total_samples;
    uint64_t samples_by_heap[HF_HEAP_NATIVE + 1];
    uint64_t duration; /* the time of the last allocation, promotion or collection */
    uint64_t peak_live_samples;
    hf_instant peak;              /* the first event that reaches it */
    uint64_t live_samples_at_end; /* each process at its own end */
    uint64_t peak_heap_bytes;     /* of the gauges, summed over processes; 0 where unknown */
    uint64_t peak_resident_bytes;
    uint32_t highest_domain;
} hf_allocation_totals;

typedef struct {
    uint64_t samples;
    uint64_t complete_stacks; /* in samples */
    uint64_t duration;
} hf_cpu_totals;

typedef struct {
    hf_allocation_totals allocations;
    hf_allocation_totals native; /* C's; only hf_samples_totals gives them */
    hf_cpu_totals cpu;
    hf_timeline_totals timeline;
    uint64_t last_time; /* of any event that has to do with memory or with the CPU */
} hf_totals;

/* The totals of the language's memory and of the CPU, from one reading without stacks. `processes` may be NULL. */
hf_error *hf_totals_compute(hf_source *source, const hf_process_set *processes, hf_totals *totals_out) HF_MUST_USE;

/* Those of C's allocations, from another. */
hf_error *hf_native_totals_compute(hf_source *source, const hf_process_set *processes,
                                   hf_allocation_totals *totals_out) HF_MUST_USE;

#endif
