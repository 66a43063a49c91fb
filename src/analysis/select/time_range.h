/* The part of a run that a chart shows, in whole microseconds, and the equal slices that it is cut into. */
#ifndef HF_ANALYSIS_SELECT_TIME_RANGE_H
#define HF_ANALYSIS_SELECT_TIME_RANGE_H

#include "base/settings.h"

typedef struct {
    uint64_t from_us;
    uint64_t to_us;
    uint64_t slices; /* at least 1 */
} hf_time_range;

/* Reads the times `from` and `to`, and `points` as the slices. `range` holds the defaults. */
hf_error *hf_time_range_parse(const hf_settings *settings, size_t max_slices, hf_time_range *range) HF_MUST_USE;

/* Where a slice starts, or for `slices` where the last one ends. */
static inline uint64_t hf_time_range_edge(hf_time_range range, uint64_t slice)
{
    uint64_t length = range.to_us - range.from_us;
    return range.from_us + length / range.slices * slice + length % range.slices * slice / range.slices;
}

/* The first whole microsecond at which an event of this time has happened. */
static inline uint64_t hf_microsecond_of(uint64_t time)
{
    return time / 1000 + (time % 1000 != 0);
}

#endif
