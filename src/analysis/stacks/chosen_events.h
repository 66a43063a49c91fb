/* Streams the events of the samples that a filter keeps, one by one, where stream.h sums them.
 *
 * A filter that asks how blocks end costs an earlier reading, and a bit for each allocation. */
#ifndef HF_ANALYSIS_STACKS_CHOSEN_EVENTS_H
#define HF_ANALYSIS_STACKS_CHOSEN_EVENTS_H

#include "analysis/select/filter.h"
#include "analysis/stacks/shown_stacks.h"

/* The samples of a source that a filter keeps. All is borrowed. */
typedef struct {
    hf_source *source;
    hf_bounds bounds;
    hf_frame_filter *frames;
} hf_choice;

typedef enum {
    HF_FATE_PROMOTED,
    HF_FATE_COLLECTED,
    HF_FATE_PROCESS_ENDED, /* while others go on */
    HF_FATE_LEFT,          /* it is live when the events end; the time means nothing */
} hf_fate;

/* A stack's `shared` refers to the last one that was delivered. The filter decides which of the first two callbacks
 * is needed. */
typedef struct {
    void *context;
    hf_stack_form form;

    /* What it stores in `*tag_out` comes back with the block's fates. */
    hf_error *(*allocation)(void *context, const hf_allocation *allocation, uint64_t *tag_out);
    hf_error *(*cpu_sample)(void *context, const hf_cpu_sample *sample);

    /* Each block gets one fate other than a promotion, which is its last. May be NULL. */
    hf_error *(*fate)(void *context, uint64_t tag, hf_fate fate, uint64_t time);
} hf_chosen_sink;

hf_error *hf_choice_read(const hf_choice *choice, const hf_chosen_sink *sink) HF_MUST_USE;

static inline bool hf_choice_is_cpu(const hf_choice *choice)
{
    return choice->bounds.filter->cpu;
}

static inline bool hf_choice_is_census(const hf_choice *choice)
{
    return !hf_choice_is_cpu(choice) && (choice->source->profile.contents & HF_HAS_CENSUS);
}

#endif
