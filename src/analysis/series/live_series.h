/* Live memory over time, for a chart of a given width.
 *
 * The range is cut into slices, and each gives the whole microsecond at which most was live in it. A spike therefore
 * shows at every zoom, and every point is a real moment, which a table can be asked about. */
#ifndef HF_ANALYSIS_SERIES_LIVE_SERIES_H
#define HF_ANALYSIS_SERIES_LIVE_SERIES_H

#include "analysis/series/chart_layers.h"

typedef struct {
    uint64_t time_us;
    uint64_t live;                        /* in samples, like the next two */
    uint64_t by_site[HF_CHART_SITES + 1]; /* by layer */
    uint64_t selected;
    uint64_t heap_bytes; /* of the latest readings of the running processes; 0 where unknown */
    uint64_t resident_bytes;
} hf_live_point;

/* In time order, from one end of the range to the other. */
typedef hf_vector(hf_live_point) hf_live_series;

/* Gives a point for each slice and at least three, without their `selected`. */
hf_error *hf_live_series_compute(const hf_store *store, const hf_chart_layers *layers, hf_time_range range,
                                 hf_live_series *series) HF_MUST_USE;

/* Sets each point's `selected` to what is live of these blocks, which are in order. */
void hf_live_series_select(const hf_store *store, const hf_u32_vector *blocks, hf_live_series *series);

/* All is borrowed. */
typedef struct {
    const hf_store *store;
    hf_time_range range;
    hf_chart_layers *layers;
    hf_live_series *series;
    bool has_selected; /* whether the points' `selected` is set */
} hf_memory_chart;

#endif
