#include "analysis/series/live_series.h"

typedef struct {
    const hf_store *store;
    const uint8_t *layers;
    hf_live_point now;
    size_t next_start;
    size_t next_end;
} sweep;

/* Always before the end time of a block that has no end. */
static uint64_t nanosecond_of(uint64_t time_us)
{
    return time_us > UINT64_MAX / 1000 ? UINT64_MAX - 1 : time_us * 1000;
}

/* `samples` wraps around to subtract. */
static void count_block(sweep *state, size_t block, uint64_t samples)
{
    state->now.live += samples;
    state->now.by_site[state->layers[block]] += samples;
}

/* Applies the events up to and including `time_us`, and gives the microsecond of the next. */
static uint64_t advance(sweep *state, uint64_t time_us)
{
    const hf_store *store = state->store;
    uint64_t time = nanosecond_of(time_us);
    state->now.time_us = time_us;

    size_t start = state->next_start;
    for (; start < store->count && store->start_time[start] <= time; start++)
        count_block(state, start, store->samples[start]);
    size_t end = state->next_end;
    for (; end < store->ended.count && store->end_time[store->ended.items[end]] <= time; end++)
        count_block(state, store->ended.items[end], 0 - store->samples[store->ended.items[end]]);
    state->next_start = start;
    state->next_end = end;

    uint64_t next = start < store->count ? store->start_time[start] : UINT64_MAX;
    if (end < store->ended.count)
        next = HF_MIN(next, store->end_time[store->ended.items[end]]);
    return next == UINT64_MAX ? next : hf_microsecond_of(next);
}

/* The highest point from `first` up to but not including `end`. */
static hf_live_point highest_in(sweep *state, uint64_t first, uint64_t end)
{
    uint64_t next = advance(state, first);
    hf_live_point highest = state->now;
    while (next < end) {
        next = advance(state, next);
        if (state->now.live > highest.live)
            highest = state->now;
    }
    return highest;
}

static hf_error *add_points(sweep *state, hf_time_range range, hf_live_series *series)
{
    HF_TRY(hf_vector_push(series, highest_in(state, range.from_us, range.from_us)));
    if (range.to_us == range.from_us)
        return NULL;

    hf_time_range inside = {range.from_us + 1, range.to_us};
    inside.slices = HF_MIN(HF_MAX(range.slices, 3) - 2, inside.to_us - inside.from_us);
    for (uint64_t slice = 0; slice < inside.slices; slice++) {
        hf_live_point point =
            highest_in(state, hf_time_range_edge(inside, slice), hf_time_range_edge(inside, slice + 1));
        HF_TRY(hf_vector_push(series, point));
    }
    return hf_vector_push(series, highest_in(state, range.to_us, range.to_us));
}

static void add_running_processes(const hf_store *store, const hf_gauge **latest, hf_live_point *point)
{
    for (uint32_t process = 0; process < store->profile->processes.count; process++) {
        uint64_t end = process < store->process_end_times.count ? store->process_end_times.items[process] : UINT64_MAX;
        if (!latest[process] || (end != UINT64_MAX && hf_microsecond_of(end) <= point->time_us))
            continue;
        point->heap_bytes += latest[process]->heap_bytes;
        point->resident_bytes += latest[process]->resident_bytes;
    }
}

static hf_error *add_gauges(const hf_store *store, hf_live_series *series)
{
    size_t process_count = store->profile->processes.count;
    const hf_gauge **latest = hf_array_new(const hf_gauge *, process_count);
    if (!latest)
        return &hf_out_of_memory;

    size_t next = 0;
    for (size_t i = 0; i < series->count; i++) {
        hf_live_point *point = &series->items[i];
        for (; next < store->gauges.count && hf_microsecond_of(store->gauges.items[next].time) <= point->time_us;
             next++) {
            const hf_gauge *gauge = &store->gauges.items[next];
            if (gauge->process < process_count)
                latest[gauge->process] = gauge;
        }
        add_running_processes(store, latest, point);
    }
    hf_free((void *)latest);
    return NULL;
}

hf_error *hf_live_series_compute(const hf_store *store, const hf_chart_layers *layers, hf_time_range range,
                                 hf_live_series *series)
{
    HF_TRY(add_points(&(sweep){store, layers->by_block}, range, series));
    return add_gauges(store, series);
}

/* The first point that is not before `time`; the number of points if there is none. Points are nearly evenly spaced,
 * so a guess is at most a few steps out. */
static size_t point_from(const hf_live_series *series, uint64_t time)
{
    const hf_live_point *points = series->items;
    size_t last = series->count - 1;
    uint64_t time_us = hf_microsecond_of(time);
    if (time == UINT64_MAX || time_us > points[last].time_us)
        return series->count;
    if (time_us <= points[0].time_us)
        return 0;

    double share = (double)(time_us - points[0].time_us) / (double)(points[last].time_us - points[0].time_us);
    size_t point = (size_t)(share * (double)last);
    while (points[point].time_us < time_us)
        point++;
    while (points[point - 1].time_us >= time_us)
        point--;
    return point;
}

/* Each point first gets its difference from the one before. */
void hf_live_series_select(const hf_store *store, const hf_u32_vector *blocks, hf_live_series *series)
{
    hf_live_point *points = series->items;
    for (size_t point = 0; point < series->count; point++)
        points[point].selected = 0;

    size_t next = 0;
    for (size_t first = 0; first < series->count; first++) {
        uint64_t time = nanosecond_of(points[first].time_us);
        for (; next < blocks->count && store->start_time[blocks->items[next]] <= time; next++) {
            uint32_t block = blocks->items[next];
            if (store->end_time[block] <= time)
                continue;
            points[first].selected += store->samples[block];
            size_t gone = point_from(series, store->end_time[block]);
            if (gone < series->count)
                points[gone].selected -= store->samples[block];
        }
    }
    for (size_t point = 1; point < series->count; point++)
        points[point].selected += points[point - 1].selected;
}
