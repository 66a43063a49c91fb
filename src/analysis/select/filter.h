/* Which samples a report counts. Flags and URL queries give the same settings:
 *
 *   cpu                          CPU samples instead of allocations
 *   focus, ignore, hide          see frame_filter.h
 *   process                      see processes.h
 *   at=MOMENT                    blocks live then
 *   allocated, collected         =FROM..TO, moments, inclusive, either end optional; also `collected=never`
 *   live, live-throughout        =FROM..TO: live at some time of the range, or during all of it
 *   lifetime=1ms..2s, size=1kB.. a block that is never collected lives for ever
 *   heap=minor,promoted,major,external
 *   heap=native                  C's allocations instead of the language's, with a peak of their own
 *   domain=N                     allocations only
 *   during=FROM..TO, thread=ID|PATTERN   CPU samples only
 *
 * For censuses of a heap, `at` is the peak by default, and the other settings on blocks are refused. Only `live=..` is
 * taken, to select the bands of every census for a chart.
 *
 * The peak is only known after a reading, so a filter is first parsed, and then bound to plain numbers. */
#ifndef HF_ANALYSIS_SELECT_FILTER_H
#define HF_ANALYSIS_SELECT_FILTER_H

#include "analysis/select/frame_filter.h"
#include "analysis/select/sample.h"

/* The names of all those settings but `cpu` and `at`. */
#define HF_FILTER_SETTINGS                                                                                             \
    "focus ignore hide process allocated collected live live-throughout lifetime size heap domain during thread"

typedef struct {
    hf_moment from; /* HF_MOMENT_NONE leaves an end open */
    hf_moment to;
    bool given;
} hf_moment_range;

typedef struct {
    uint64_t least;
    uint64_t most;
} hf_range;

/* Reads `size`; without it, the range has every size. */
hf_error *hf_size_range_parse(const hf_settings *settings, hf_range *range) HF_MUST_USE;

typedef struct {
    const hf_profile *profile;
    hf_measure measure;
    hf_frame_filter frames;
    hf_process_set processes;
    hf_moment at;
    hf_moment_range started; /* `allocated` or `during` */
    hf_moment_range collected;
    hf_moment_range live;
    hf_moment_range live_throughout;
    bool never_collected;
    hf_range lifetime;
    hf_range size;
    unsigned heaps;                   /* hf_sample_flags, of which a block needs one; 0 for any */
    struct hf_thread_choice *threads; /* domains, or threads; NULL for any */
    bool narrows;                     /* whether any setting but `at`, `hide` and the choice of a measure was given */
} hf_filter;

/* The filter is valid for this source alone. Fails with
 * HF_ERROR_ABSENT if the source has no samples of the kind asked for. */
hf_error *hf_filter_parse(const hf_settings *settings, const hf_source *source, hf_filter *filter) HF_MUST_USE;
void hf_filter_deinit(hf_filter *filter);

bool hf_filter_mentions_peak(const hf_filter *filter);

/* All of a filter but its frames, as bounds that a block must meet. */
typedef struct {
    const hf_filter *filter;
    bool needs_end;   /* otherwise a block can be judged when it is allocated */
    bool needs_start; /* otherwise hf_bounds_admit_start holds for every block */
    bool without_carried;
    bool held_at_end; /* see hf_process_counts_at_end */
    hf_instant at;    /* of the filter's `at` */
    hf_instant peak;  /* as given to hf_filter_bind */
    hf_instant earliest_start;
    hf_instant latest_start;
    hf_instant earliest_end;
    hf_instant latest_end;
    unsigned flag_mask; /* these of a block's flags must equal `flag_values` */
    unsigned flag_values;
} hf_bounds;

/* `peak` is only read if the filter mentions it. */
hf_bounds hf_filter_bind(const hf_filter *filter, hf_instant peak);

/* The bounds of the blocks that are within both, for filters that differ only in their moments. */
hf_bounds hf_bounds_intersect(const hf_bounds *first, const hf_bounds *second);

/* Bounds that admit the start of every sample that either does. */
hf_bounds hf_bounds_widen_start(const hf_bounds *first, const hf_bounds *second);

static inline bool hf_range_has(hf_range range, uint64_t value)
{
    return value >= range.least && value <= range.most;
}

bool hf_filter_has_thread(const hf_filter *filter, uint32_t thread);

/* The part of the verdict that is known at the allocation. */
static inline bool hf_bounds_admit_start(const hf_bounds *bounds, const hf_sample *sample)
{
    const hf_filter *filter = bounds->filter;
    return !hf_instant_after(bounds->earliest_start, sample->start) &&
           !hf_instant_after(sample->start, bounds->latest_start) && hf_range_has(filter->size, sample->bytes) &&
           hf_process_set_has(&filter->processes, sample->process) &&
           !(bounds->without_carried && (sample->flags & HF_SAMPLE_CARRIED)) &&
           (!filter->threads || hf_filter_has_thread(filter, sample->thread));
}

static inline bool hf_bounds_admit_end(const hf_bounds *bounds, const hf_sample *sample)
{
    const hf_filter *filter = bounds->filter;
    uint64_t lifetime = sample->flags & HF_SAMPLE_COLLECTED ? sample->end.time - sample->start.time : UINT64_MAX;
    return !hf_instant_after(bounds->earliest_end, sample->end) && !hf_instant_after(sample->end, bounds->latest_end) &&
           (sample->flags & bounds->flag_mask) == bounds->flag_values && hf_range_has(filter->lifetime, lifetime) &&
           (filter->heaps == 0 || (sample->flags & filter->heaps)) &&
           (!bounds->held_at_end || hf_process_counts_at_end(filter->profile, &filter->processes, sample->process));
}

static inline bool hf_bounds_admit(const hf_bounds *bounds, const hf_sample *sample)
{
    return (!bounds->needs_end || hf_bounds_admit_end(bounds, sample)) &&
           (!bounds->needs_start || hf_bounds_admit_start(bounds, sample));
}

#endif
