/* How long blocks lived, and what became of them. Amounts are bytes, so that files of any rates add up. */
#ifndef HF_ANALYSIS_SERIES_LIFETIMES_H
#define HF_ANALYSIS_SERIES_LIFETIMES_H

#include "analysis/select/ranking.h"
#include "analysis/series/stack_sites.h"
#include "analysis/stacks/store.h"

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
    const char *name;
    double bytes;
    double fates[HF_FATE_COUNT];
    double promoted;
    double collected_lifetimes; /* their sum in nanoseconds, each counted once a byte */
    double sort_key;
} hf_lifetime_row;

/* The buckets start at 0, 1, 2, 5, 10, 20 ... microseconds, and the last reaches past 2^64 nanoseconds. */
enum {
    HF_LIFETIME_BUCKETS = 51
};

uint64_t hf_lifetime_bucket_start_us(size_t bucket);

/* Zeroed but for `by`, it is empty. */
typedef struct {
    hf_grouping by;
    size_t file_count;
    uint64_t end_us; /* of the last file; what was never collected has lived until then */
    double buckets[HF_LIFETIME_BUCKETS][HF_FATE_COUNT];
    hf_ranking(hf_lifetime_row);
    hf_strings names; /* until the ranking, name N is that of row N - 1 */
} hf_lifetimes;

/* Adds one file's blocks. One that is never collected counts as living until its process ends, or the run does. */
hf_error *hf_lifetimes_add(hf_lifetimes *lifetimes, const hf_store *store, const hf_u32_vector *blocks,
                           hf_frame_filter *frames) HF_MUST_USE;
void hf_lifetimes_rank(hf_lifetimes *lifetimes, hf_lifetime_order order, size_t limit);
void hf_lifetimes_deinit(hf_lifetimes *lifetimes);

#endif
