/* How long blocks lived, and what became of them. Amounts are samples. */
#ifndef HF_ANALYSIS_SERIES_LIFETIMES_H
#define HF_ANALYSIS_SERIES_LIFETIMES_H

#include "analysis/series/live_index.h"
#include "analysis/series/stack_sites.h"

typedef enum {
    HF_DIED_YOUNG, /* in the minor heap */
    HF_DIED_OLD,
    HF_NEVER_COLLECTED,
    HF_FATE_COUNT,
} hf_fate;

typedef enum {
    HF_SORT_BY_ALLOCATED,
    HF_SORT_BY_PROMOTED,
    HF_SORT_BY_NEVER_COLLECTED,
} hf_lifetime_order;

typedef struct {
    hf_grouping by;
    hf_lifetime_order order;
    size_t limit;
} hf_lifetime_query;

/* Reads `by`, `sort` (bytes, promoted or never_collected) and `limit`. */
hf_error *hf_lifetime_query_parse(const hf_settings *settings, hf_lifetime_query *query_out) HF_MUST_USE;

typedef struct {
    const char *name;
    uint64_t fates[HF_FATE_COUNT];
    uint64_t promoted;
    double collected_lifetimes; /* their sum in nanoseconds, each counted once a sample */
    uint64_t sort_key;
} hf_lifetime_row;

/* The buckets start at 0, 1, 2, 5, 10, 20 ... microseconds, and the last reaches past 2^64 nanoseconds. */
enum {
    HF_LIFETIME_BUCKETS = 51
};

uint64_t hf_lifetime_bucket_start_us(size_t bucket);

typedef struct {
    hf_lifetime_row total;
    uint64_t buckets[HF_LIFETIME_BUCKETS][HF_FATE_COUNT];
    hf_vector(hf_lifetime_row) rows;
    hf_lifetime_row rest;
    size_t rest_rows;
    hf_stack_sites stack_sites;
} hf_lifetimes;

/* Fills in zeroed `lifetimes`, which the caller frees also after a failure. A block that is never collected counts as
 * living until its process ends, or the run does. */
hf_error *hf_lifetimes_compute(const hf_live_index *index, const hf_u32_vector *blocks, hf_frame_filter *frames,
                               const hf_lifetime_query *query, hf_lifetimes *lifetimes) HF_MUST_USE;
void hf_lifetimes_deinit(hf_lifetimes *lifetimes);

static inline uint64_t hf_lifetime_row_samples(const hf_lifetime_row *row)
{
    return row->fates[HF_DIED_YOUNG] + row->fates[HF_DIED_OLD] + row->fates[HF_NEVER_COLLECTED];
}

#endif
