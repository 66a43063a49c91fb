/* Stacks with a few sums each: the table that every export of stacks renders, whether the sums are of allocations, of
 * CPU time or of a snapshot's blocks. */
#ifndef HF_ANALYSIS_STACKS_STACK_SUMS_H
#define HF_ANALYSIS_STACKS_STACK_SUMS_H

#include "analysis/stacks/chosen_events.h"
#include "analysis/stacks/stacks.h"

enum {
    HF_MAX_MEASURES = 4
};

/* The measures of allocations. A count of blocks comes just before their bytes. */
enum {
    HF_ALLOCATED_BLOCKS,
    HF_ALLOCATED_BYTES,
    HF_LIVE_BLOCKS,
    HF_LIVE_BYTES,
};

/* Those of CPU samples. The second is absent if the input does not say how long a sample is. */
enum {
    HF_CPU_SAMPLES,
    HF_CPU_TIME,
};

typedef struct {
    const char *name; /* this and the unit are spelled as in pprof */
    const char *unit;
    double scale; /* units for each 1 of the sums, which are whole numbers where they can be */
} hf_measure;

typedef struct {
    hf_stack_id stack;
    double sums[HF_MAX_MEASURES];
} hf_stack_row;

typedef struct {
    uint64_t time;
    hf_stack_id stack;
    uint64_t samples;
} hf_timed_sample;

/* The samples of one thread, or of one domain, in time order. */
typedef struct {
    uint32_t process;
    uint32_t thread; /* as in hf_block */
    hf_vector(hf_timed_sample) samples;
} hf_sample_track;

/* Zeroed, it is empty. Stacks are in a form other than HF_SHOW_AS_RECORDED. */
typedef struct {
    const hf_source *source;
    bool cpu;
    hf_measure measures[HF_MAX_MEASURES];
    size_t measure_count;
    size_t main_measure; /* for formats that have room for one */
    uint64_t from;       /* the time that the sums cover */
    uint64_t to;

    hf_stack_builder stacks;
    hf_vector(hf_stack_row) rows; /* one for each stack that has had a sample */
    hf_u32_vector row_of_stack;   /* from 1 */

    bool keeps_order; /* if set before samples are added, they are also put in tracks */
    hf_vector(hf_sample_track) tracks;
    hf_map track_by_thread; /* from 1 */
} hf_stack_sums;

void hf_stack_sums_deinit(hf_stack_sums *sums);

/* Finds or adds the row of a stack, whose `shared` must refer to the one that was given last, or be 0. */
hf_error *hf_stack_sums_find(hf_stack_sums *sums, const hf_stack *stack, size_t *row_out) HF_MUST_USE;

/* A sum in the measure's unit, rounded, and at most INT64_MAX. */
uint64_t hf_measure_apply(const hf_measure *measure, double sum);

static inline uint64_t hf_stack_sums_value(const hf_stack_sums *sums, const hf_stack_row *row, size_t measure)
{
    return hf_measure_apply(&sums->measures[measure], row->sums[measure]);
}

/* Sets the source and the measures that suit a choice of samples. */
void hf_stack_sums_describe(hf_stack_sums *sums, const hf_choice *choice);

/* What one allocation adds to its row. */
typedef struct {
    size_t row;
    double blocks;
    double samples;
} hf_row_share;

hf_error *hf_stack_sums_share(hf_stack_sums *sums, const hf_allocation *allocation,
                              hf_row_share *share_out) HF_MUST_USE;
hf_error *hf_stack_sums_add_cpu_sample(hf_stack_sums *sums, const hf_cpu_sample *sample) HF_MUST_USE;

/* The next two fill in sums that are zeroed but for `keeps_order`, and that the caller frees also after a failure. */

/* The main measure is what `top` counts. The live measures are used if the filter has a moment. */
hf_error *hf_stack_sums_gather(hf_stack_sums *sums, const hf_choice *choice, hf_stack_form form) HF_MUST_USE;

/* The same, but allocations get all four measures: what was allocated up to the filter's moment, or else the end, and
 * what was live then. */
hf_error *hf_stack_sums_gather_all(hf_stack_sums *sums, const hf_choice *choice, hf_stack_form form) HF_MUST_USE;

#endif
