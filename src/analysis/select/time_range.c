#include "analysis/select/time_range.h"

#include "base/units.h"

static hf_error *parse_time(const hf_settings *settings, const char *key, uint64_t *microseconds)
{
    const char *text = hf_settings_get(settings, key);
    uint64_t nanoseconds;
    if (!text)
        return NULL;
    if (!hf_parse_duration(hf_slice_of(text), &nanoseconds))
        return hf_error_create(HF_ERROR_USAGE, "%s takes a time such as 1.5s or 1200us, not \"%s\"", key, text);
    *microseconds = nanoseconds / 1000;
    return NULL;
}

hf_error *hf_time_range_parse(const hf_settings *settings, size_t max_slices, hf_time_range *range)
{
    HF_TRY(parse_time(settings, "from", &range->from_us));
    range->to_us = HF_MAX(range->to_us, range->from_us);
    HF_TRY(parse_time(settings, "to", &range->to_us));
    if (range->to_us < range->from_us)
        return hf_error_create(HF_ERROR_USAGE, "the range ends before it starts");

    size_t slices = (size_t)range->slices;
    HF_TRY(hf_settings_count(settings, "points", &slices));
    range->slices = HF_MIN(HF_MAX(slices, 1), max_slices);
    return NULL;
}
