/* Cuts a run into intervals that end at multiples of a period on the wall clock, and sums the samples of each. An
 * interval has the events from its start up to, but without, its end; the last one has all that are left. */
#ifndef HF_EXPORT_INTERVALS_H
#define HF_EXPORT_INTERVALS_H

#include "export/stacks.h"

enum {
    HF_MAX_INTERVALS = 100000
};

typedef struct {
    uint64_t period;
    uint64_t from; /* 0, or the end of an interval; earlier ones are not visited */
    uint64_t to;   /* intervals that end after it are not visited, */
    bool is_final; /* unless this is set: then the last interval ends there, or at a later event */

    /* Allocations have all four columns: what was allocated during the interval, and what was live at its end. */
    hf_error *(*visit)(void *context, const hf_stack_export *stacks);
    void *context;

    /* Counted by the reading: the samples before `from`, and those up to the end of the last interval visited. */
    uint64_t earlier_samples;
    uint64_t covered_samples;

    hf_bookmark bookmark;
    struct hf_interval_cutter *cutter;
} hf_intervals;

/* Frees what the readings have kept. The next one starts at the source's start, and may be of another selection. */
void hf_intervals_rewind(hf_intervals *intervals);

/* The end of the interval that has this time. */
uint64_t hf_interval_end(const hf_profile *profile, uint64_t period, uint64_t time);

/* Moves `from` past each interval that it visits. It goes on where the last reading stopped, which a source that
 * cannot resume allows only after a rewind. */
hf_error *hf_intervals_read(hf_intervals *intervals, hf_selection *selection) HF_MUST_USE;

/* `--every TIME`: a directory with a profile for each interval of a run, which may still go on. With --follow, it
 * returns only on an error. */
hf_error *hf_export_intervals(hf_export *job, const hf_stack_format *format) HF_MUST_USE;

#endif
