/* A store's blocks in the order in which they end, so that live memory can be followed through time. */
#ifndef HF_ANALYSIS_SERIES_LIVE_INDEX_H
#define HF_ANALYSIS_SERIES_LIVE_INDEX_H

#include "analysis/select/time_range.h"
#include "analysis/series/store.h"

typedef struct {
    const hf_store *store;
    uint64_t duration_us; /* no event or reading is later */
    uint32_t *ended;      /* the blocks that have an end, in order of its time */
    size_t ended_count;
} hf_live_index;

/* Fills in a zeroed index, which the caller frees also after a failure. */
hf_error *hf_live_index_compute(const hf_store *store, hf_live_index *index) HF_MUST_USE;
void hf_live_index_deinit(hf_live_index *index);

#endif
