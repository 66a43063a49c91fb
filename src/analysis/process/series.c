#include "analysis/process/series.h"

/* 0 before the range, and the greatest number after it. */
static uint64_t slice_of(hf_time_range range, uint64_t time)
{
    uint64_t time_us = hf_microsecond_of(time);
    if (time_us <= range.from_us || time_us >= range.to_us)
        return time_us <= range.from_us ? 0 : UINT64_MAX;
    return 1 +
           (uint64_t)((double)(time_us - range.from_us) / (double)(range.to_us - range.from_us) * (double)range.slices);
}

hf_error *hf_process_series_compute(const hf_process_history *history, uint32_t process, hf_time_range range,
                                    hf_process_series *series)
{
    series->profile = &history->source->profile;
    uint64_t latest_slice = 0;
    for (size_t index = 0; index < history->readings.count && latest_slice != UINT64_MAX; index++) {
        const hf_process_reading *reading = &history->readings.items[index];
        if (reading->survey.process != process || !hf_reading_has(reading, HF_SURVEY_HAS_HEAPS))
            continue;
        uint64_t slice = slice_of(range, reading->survey.time);
        size_t count = series->points.count;
        if (count == 0 || slice != latest_slice || (count == 1 && slice > 0))
            HF_TRY(hf_vector_push(&series->points, hf_parts_of_reading(history, reading)));
        else if (slice == 0 || hf_reading_resident(reading) >= series->points.items[count - 1].resident)
            series->points.items[count - 1] = hf_parts_of_reading(history, reading);
        latest_slice = slice;
    }
    if (series->points.count < 2)
        return NULL;
    hf_process_parts first = series->points.items[0];
    hf_process_parts last = series->points.items[series->points.count - 1];
    series->change = (hf_process_change){true, {first, last}, last.time - first.time, history->has_native};
    return NULL;
}

void hf_process_series_deinit(hf_process_series *series)
{
    hf_vector_deinit(&series->points);
}
