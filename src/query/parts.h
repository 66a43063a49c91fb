/* What questions share of an open file. Each is computed at its first use, and belongs to the file. */
#ifndef HF_QUERY_PARTS_H
#define HF_QUERY_PARTS_H

#include "analysis/findings/info.h"
#include "analysis/heap/heap.h"
#include "analysis/series/live_series.h"
#include "analysis/stacks/samples.h"
#include "query/session.h"

/* In memory if the file is kept, and otherwise streamed. */
hf_error *hf_session_samples(hf_session_file *file, hf_samples **samples_out) HF_MUST_USE;

/* Adds the processes that the settings choose. */
hf_error *hf_session_add_info(hf_session_file *file, const hf_settings *settings, hf_info *info) HF_MUST_USE;

/* Only for a file with allocations. */
hf_error *hf_session_live_index(hf_session_file *file, const hf_live_index **index_out) HF_MUST_USE;

typedef struct {
    const hf_live_index *index;
    hf_time_range range;
    const hf_chart_layers *layers;
    hf_live_series *series;
} hf_memory_chart;

/* Completes a chart that has its index and range. It lasts until another range is asked for. */
hf_error *hf_session_chart(hf_session_file *file, hf_memory_chart *chart) HF_MUST_USE;

/* The snapshot that the settings `at` and `process` choose, with at least these hf_graph_parts. It lasts until
 * another is asked for. */
hf_error *hf_session_heap(hf_session_file *file, const hf_settings *settings, unsigned parts,
                          hf_heap **heap_out) HF_MUST_USE;

#endif
