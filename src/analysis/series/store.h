/* All allocations, or all CPU samples, of a source in memory: a column for each field, in time order. */
#ifndef HF_ANALYSIS_SERIES_STORE_H
#define HF_ANALYSIS_SERIES_STORE_H

#include "analysis/select/filter.h"
#include "analysis/series/totals.h"
#include "analysis/stacks/weighted_stacks.h"

typedef struct {
    const hf_profile *profile;
    hf_stacks stacks;
    size_t count;
    size_t capacity;

    /* See hf_block. A block's start order is its index plus one. */
    uint64_t *start_time;
    uint64_t *end_time;  /* UINT64_MAX if it is live at the end */
    uint32_t *end_order; /* UINT32_MAX likewise */
    uint64_t *bytes;
    uint64_t *samples;
    hf_stack_id *stack;
    uint32_t *process;
    uint32_t *thread;
    uint8_t *flags;

    hf_totals totals;                /* of all processes, and of the store's kind of samples only */
    hf_u64_vector process_end_times; /* by process; UINT64_MAX for one that lasts to the end */
    hf_vector(hf_gauge) gauges;      /* with allocations only */
} hf_store;

/* Reads the source once into a zeroed store, which the caller frees also after a failure. */
hf_error *hf_store_load(hf_source *source, bool cpu, hf_store *store) HF_MUST_USE;
void hf_store_deinit(hf_store *store);

static inline hf_block hf_store_block(const hf_store *store, size_t index)
{
    uint32_t end_order = store->end_order[index];
    return (hf_block){.start = {store->start_time[index], index + 1},
                      .end = {store->end_time[index], end_order == UINT32_MAX ? UINT64_MAX : end_order},
                      .bytes = store->bytes[index],
                      .process = store->process[index],
                      .thread = store->thread[index],
                      .flags = store->flags[index]};
}

/* Where the live samples of these processes, which may be NULL, first reach their greatest sum. */
hf_error *hf_store_peak(const hf_store *store, const hf_process_set *processes, hf_instant *peak_out) HF_MUST_USE;

/* Appends, in order, the index of each block within the bounds whose stack `frames` keeps. `frames` may be NULL. */
hf_error *hf_store_select(const hf_store *store, const hf_bounds *bounds, hf_frame_filter *frames,
                          hf_u32_vector *indices) HF_MUST_USE;

/* Sums the blocks within the bounds into `weighted`, whose `code`, `frames` and `scale` are set and whose other fields
 * are zero. It borrows the store's stacks. */
hf_error *hf_store_weigh(const hf_store *store, const hf_bounds *bounds, hf_weighted_stacks *weighted) HF_MUST_USE;

#endif
