/* The figures of a whole profile that `info` shows, and the place of the peak. */
#ifndef HF_ANALYSIS_SERIES_TOTALS_H
#define HF_ANALYSIS_SERIES_TOTALS_H

#include "analysis/select/moment.h"
#include "analysis/timeline/totals.h"

typedef struct {
    uint64_t alloc_events;
    uint64_t promote_events;
    uint64_t collect_events;
    uint64_t total_samples;
    uint64_t samples_by_heap[HF_HEAP_EXTERNAL + 1];
    uint64_t duration; /* the time of the last allocation, promotion or collection */
    uint64_t peak_live_samples;
    hf_instant peak;              /* the first event that reaches it */
    uint64_t live_samples_at_end; /* each process at its own end */
    uint64_t peak_heap_bytes;     /* of the gauges, summed over processes; 0 where unknown */
    uint64_t peak_resident_bytes;
} hf_allocation_totals;

typedef struct {
    uint64_t samples;
    uint64_t complete_stacks; /* in samples */
    uint64_t duration;
} hf_cpu_totals;

typedef struct {
    hf_allocation_totals allocations;
    hf_cpu_totals cpu;
    hf_timeline_totals timeline;
} hf_totals;

/* The totals of allocations and CPU samples, from one reading without stacks. `processes` may be NULL. */
hf_error *hf_totals_compute(hf_source *source, const hf_process_set *processes, hf_totals *totals_out) HF_MUST_USE;

/* The same sums for a caller that reads the events itself. Set the first two fields and zero the others. */
typedef struct {
    const hf_profile *profile;
    const hf_process_set *processes;
    hf_totals totals;
    uint64_t order; /* the allocations so far, of any process */
    uint64_t live_samples;
    hf_gauge gauge_sum;
    hf_vector(struct hf_process_tally) by_process;
} hf_tally;

void hf_tally_deinit(hf_tally *tally);
hf_error *hf_tally_allocation(hf_tally *tally, const hf_allocation *allocation) HF_MUST_USE;
void hf_tally_promotion(hf_tally *tally, const hf_block_event *event);

/* `samples` are the block's, or 0 if it was not live. */
void hf_tally_collection(hf_tally *tally, const hf_block_event *event, uint64_t samples);
hf_error *hf_tally_gauge(hf_tally *tally, const hf_gauge *gauge) HF_MUST_USE;
hf_error *hf_tally_process_end(hf_tally *tally, uint32_t process) HF_MUST_USE;
void hf_tally_cpu_sample(hf_tally *tally, const hf_cpu_sample *sample);

#endif
