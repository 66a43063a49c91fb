/* All of a source's samples of one measure in memory: a column for each field, in time order. */
#ifndef HF_ANALYSIS_STACKS_STORE_H
#define HF_ANALYSIS_STACKS_STORE_H

#include "analysis/select/filter.h"
#include "analysis/select/time_range.h"
#include "analysis/stacks/stack_table.h"
#include "analysis/stacks/totals.h"

typedef struct {
    const hf_profile *profile;
    hf_measure measure;
    hf_stacks stacks;
    size_t count;
    size_t capacity;

    /* See hf_sample. A sample's start order is its index plus one. */
    uint64_t *start_time;
    uint64_t *end_time;  /* UINT64_MAX if it is live at the end */
    uint32_t *end_order; /* UINT32_MAX likewise */
    uint64_t *bytes;
    uint64_t *samples;
    hf_stack_id *stack;
    uint32_t *process;
    uint32_t *thread;
    uint8_t *flags;

    hf_u32_vector ended;             /* the samples that have an end, in the order of their ends */
    uint64_t duration_us;            /* no sample, end, gauge, mark or snapshot is later */
    hf_totals totals;                /* of all processes, and of the store's measure only */
    hf_u64_vector process_end_times; /* by process; UINT64_MAX for one that lasts to the end */
    hf_vector(hf_gauge) gauges;      /* with memory only */

    struct hf_tally *tally; /* the reading that fills it, if that can go on */
} hf_store;

/* Reads the source once. One that `resumes` also keeps what it needs to go on, if the source can. */
hf_error *hf_store_load(hf_source *source, hf_measure measure, bool resumes, hf_store *store) HF_MUST_USE;
void hf_store_deinit(hf_store *store);

/* Adds what the source has gained, or loads the store anew if it cannot go on. Stacks may get new numbers. Of several
 * processes, it takes only what is settled. */
hf_error *hf_store_catch_up(hf_source *source, hf_store *store) HF_MUST_USE;
void hf_tally_destroy(struct hf_tally *state);

/* `stack` is a builder's number, until the load renumbers it. */
hf_error *hf_store_append(hf_store *store, const hf_sample *sample, hf_stack_id stack) HF_MUST_USE;

/* Where the live samples of these processes, which may be NULL, first reach their greatest sum. */
hf_instant hf_store_peak(const hf_store *store, const hf_process_set *processes);

/* Replaces `indices` by those, in order, of the samples within the bounds whose stacks `frames` keeps. */
hf_error *hf_store_select(const hf_store *store, const hf_bounds *bounds, hf_frame_filter *frames,
                          hf_u32_vector *indices) HF_MUST_USE;

#endif
