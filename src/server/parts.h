/* What routes share of a viewed file. Each is computed at its first use. */
#ifndef HF_SERVER_PARTS_H
#define HF_SERVER_PARTS_H

#include "analysis/heap/heap.h"
#include "analysis/series/live_series.h"
#include "analysis/stacks/samples.h"
#include "server/session.h"

/* With the file's allocations and CPU samples in memory. */
hf_error *hf_viewed_samples(hf_viewed_file *file, hf_samples **samples_out) HF_MUST_USE;

/* Only for a file with allocations. */
hf_error *hf_viewed_live_index(hf_viewed_file *file, const hf_live_index **index_out) HF_MUST_USE;

typedef struct {
    const hf_live_index *index;
    hf_time_range range;
    const hf_chart_layers *layers;
    hf_live_series *series;
} hf_memory_chart;

/* Completes a chart that has its index and range. It lasts until another range is asked for. */
hf_error *hf_viewed_chart(hf_viewed_file *file, hf_memory_chart *chart) HF_MUST_USE;

/* The snapshot that the settings `at` and `process` choose. It lasts until another is asked for. */
hf_error *hf_viewed_heap(hf_viewed_file *file, const hf_settings *settings, hf_heap **heap_out) HF_MUST_USE;

#endif
