/* CPU samples by thread, in equal slices of time. */
#ifndef HF_ANALYSIS_SERIES_THREAD_LOAD_H
#define HF_ANALYSIS_SERIES_THREAD_LOAD_H

#include "analysis/select/ranking.h"
#include "analysis/stacks/store.h"

typedef struct {
    uint32_t thread;        /* index into the profile's threads */
    uint64_t total_samples; /* of the whole run */
    uint64_t *samples;      /* by slice */
    uint64_t *selected;     /* likewise */
} hf_thread_track;

typedef struct {
    const hf_store *store;
    bool has_selected;           /* whether the tracks' `selected` is set */
    hf_time_range range;         /* with the slices that were made, which are long enough for a few samples each */
    hf_ranking(hf_thread_track); /* the busiest of the whole run first; `total` has no slices */
    hf_arena counts;
} hf_thread_load;

/* `selected` holds indices into the store, in
 * order, and may be NULL. At most `limit` threads get a track of their own. */
hf_error *hf_thread_load_compute(const hf_store *store, const hf_u32_vector *selected, hf_time_range range,
                                 size_t limit, hf_thread_load *load) HF_MUST_USE;
void hf_thread_load_deinit(hf_thread_load *load);

/* Reads the range of a chart of CPU samples, which is by default the whole run in this many slices. */
hf_error *hf_cpu_range_parse(const hf_settings *settings, const hf_store *store, size_t slices,
                             hf_time_range *range_out) HF_MUST_USE;

/* The nanoseconds that a sample stands for; where the file does not say, the mean time between two. */
uint64_t hf_cpu_period(const hf_store *store);

#endif
