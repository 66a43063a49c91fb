#include "analysis/timeline/counter.h"

enum {
    FAN_OUT = 8
};

void hf_counter_deinit(hf_counter *counter)
{
    hf_vector_deinit(&counter->readings);
    for (unsigned level = 0; level < HF_COUNTER_LEVELS; level++)
        hf_vector_deinit(&counter->levels[level]);
}

/* At height 0 the entries are the readings themselves. */
static hf_extremes entry_at(const hf_counter *counter, unsigned height, size_t index)
{
    if (height > 0)
        return counter->levels[height - 1].items[index];
    double value = counter->readings.items[index].value;
    return (hf_extremes){value, value};
}

static hf_extremes widen(hf_extremes extremes, hf_extremes other)
{
    return (hf_extremes){HF_MIN(extremes.least, other.least), HF_MAX(extremes.greatest, other.greatest)};
}

hf_error *hf_counter_index(hf_counter *counter)
{
    size_t count = counter->readings.count / FAN_OUT;
    for (unsigned height = 0; height < HF_COUNTER_LEVELS && count > 0; height++, count /= FAN_OUT) {
        HF_TRY(hf_vector_extend(&counter->levels[height], count));
        for (size_t group = 0; group < count; group++) {
            hf_extremes extremes = entry_at(counter, height, group * FAN_OUT);
            for (size_t member = 1; member < FAN_OUT; member++)
                extremes = widen(extremes, entry_at(counter, height, group * FAN_OUT + member));
            counter->levels[height].items[group] = extremes;
        }
    }
    return NULL;
}

hf_extremes hf_counter_extremes(const hf_counter *counter, size_t first, size_t end)
{
    hf_extremes extremes = entry_at(counter, 0, first);
    for (unsigned height = 0; first < end; height++, first /= FAN_OUT, end /= FAN_OUT) {
        while (first < end && (first % FAN_OUT || height == HF_COUNTER_LEVELS))
            extremes = widen(extremes, entry_at(counter, height, first++));
        while (first < end && end % FAN_OUT)
            extremes = widen(extremes, entry_at(counter, height, --end));
    }
    return extremes;
}

hf_error *hf_counter_summarise(const hf_counter *counter, hf_time_grid grid, size_t limit, hf_counter_steps *steps)
{
    const hf_track *readings = &counter->readings;
    size_t first = hf_track_find(readings, 0, grid.from);
    first -= first > 0;
    while (first < readings->count && readings->items[first].start < grid.to && steps->count <= limit) {
        uint64_t time = readings->items[first].start;
        size_t end = time < grid.from ? first + 1 : hf_track_find(readings, first + 1, hf_cell_end(grid, time));
        hf_counter_step step = {time, readings->items[end - 1].value, hf_counter_extremes(counter, first, end)};
        HF_TRY(hf_vector_push(steps, step));
        first = end;
    }
    return NULL;
}
