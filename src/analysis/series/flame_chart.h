/* One thread's CPU samples in time order: a box for each run of samples whose stacks agree down to its depth.
 *
 * A sample lasts for the time that it stands for, or until the next if that comes soon. Otherwise the thread paused.
 * Frames that are there on both sides of a pause that is short at this zoom keep their boxes, or a thread that shares
 * its core would be a barcode. For the same reason, a short run of samples that lack their outer frames counts as a
 * pause. Frames that follow each other under one name are one box, as in a call tree. */
#ifndef HF_ANALYSIS_SERIES_FLAME_CHART_H
#define HF_ANALYSIS_SERIES_FLAME_CHART_H

#include "analysis/series/thread_load.h"
#include "analysis/stacks/labels.h"

typedef struct {
    hf_label label;
    uint32_t depth;
    const hf_frame *frame; /* of its first sample; NULL for a stack without names */
    uint64_t from;         /* in nanoseconds; a box may reach beyond the range, but not by more than a sample */
    uint64_t to;
    uint64_t samples;
} hf_chart_box;

typedef struct {
    const hf_store *store;
    hf_time_range range;
    bool has_thread;
    uint32_t thread;
    hf_vector(hf_chart_box) boxes; /* by start, then by depth */
    uint64_t least_length;         /* shorter boxes are left out */
    uint64_t bridged_length;       /* of the longest pause that a box may span */
    uint64_t skipped_samples;      /* those without outer frames that count as pauses */
    hf_labels labels;
} hf_flame_chart;

/* Charts the thread that has most of the `selected` samples, which are indices into the store, in order. Keeps the
 * `limit` longest boxes, of those at least as long as a slice. */
hf_error *hf_flame_chart_compute(const hf_store *store, const hf_u32_vector *selected, hf_frame_filter *frames,
                                 hf_time_range range, size_t limit, hf_flame_chart *chart) HF_MUST_USE;
void hf_flame_chart_deinit(hf_flame_chart *chart);

#endif
