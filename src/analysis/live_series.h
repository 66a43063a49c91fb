/* Live memory over time, for a chart of a given width.
 *
 * The range is cut into slices, and each gives the whole microsecond at which most was live in it. A spike therefore
 * shows at every zoom, and every point is a real moment, which a table can be asked about. */
#ifndef HF_ANALYSIS_LIVE_SERIES_H
#define HF_ANALYSIS_LIVE_SERIES_H

#include "analysis/stack_sites.h"

enum {
    HF_SERIES_SITES = 8
};

/* What all series of a store share. */
typedef struct {
    const hf_store *store;
    uint64_t duration_us; /* no event or reading is later */
    uint32_t *ended;      /* the blocks that have an end, in order of its time */
    size_t ended_count;
} hf_live_index;

/* Fills in a zeroed index, which the caller frees also after a failure. */
hf_error *hf_live_index_compute(const hf_store *store, hf_live_index *index) HF_MUST_USE;
void hf_live_index_deinit(hf_live_index *index);

typedef struct {
    uint64_t from_us;
    uint64_t to_us;
    size_t slices; /* at least 1 */
    const hf_bounds *bounds;
    hf_frame_filter *frames;
} hf_series_query;

typedef struct {
    uint64_t time_us;
    uint64_t live;                         /* in samples, like the next two */
    uint64_t by_site[HF_SERIES_SITES + 1]; /* the last is the rest */
    uint64_t selected;
    uint64_t heap_bytes; /* of the latest readings of the running processes; 0 where unknown */
    uint64_t resident_bytes;
} hf_live_point;

typedef struct {
    hf_vector(hf_live_point) points; /* in time order, from one end of the range to the other */
    bool selects_all;
    hf_label sites[HF_SERIES_SITES]; /* the functions that matter most over the whole run */
    size_t site_count;
    hf_stack_sites stack_sites;
} hf_live_series;

/* Fills in a zeroed series, which the caller frees also after a failure. */
hf_error *hf_live_series_compute(const hf_live_index *index, const hf_series_query *query,
                                 hf_live_series *series) HF_MUST_USE;
void hf_live_series_deinit(hf_live_series *series);

#endif
