#include "analysis/live_series.h"

/* The first whole microsecond at which an event has happened. */
static uint64_t microsecond_of(uint64_t time)
{
    return time / 1000 + (time % 1000 != 0);
}

/* Orders the blocks by the number of allocations before their end. Those with an equal number are then sorted by time,
 * which for a minor collection's thousands of ends they mostly already are. */
static void count_sort_ends(hf_live_index *index, uint32_t *next_place)
{
    const hf_store *store = index->store;
    for (size_t block = 0; block < store->count; block++) {
        if (store->end_time[block] != UINT64_MAX)
            next_place[HF_MIN(store->end_order[block], store->count + 1) + 1]++;
    }
    for (size_t order = 1; order <= store->count + 2; order++)
        next_place[order] += next_place[order - 1];
    index->ended_count = next_place[store->count + 2];

    for (size_t block = 0; block < store->count; block++) {
        if (store->end_time[block] != UINT64_MAX)
            index->ended[next_place[HF_MIN(store->end_order[block], store->count + 1)]++] = (uint32_t)block;
    }
}

typedef struct {
    uint64_t time;
    uint32_t block;
} block_end;

typedef hf_vector(block_end) block_ends;

static int compare_ends(const void *left, const void *right)
{
    return HF_COMPARE(((const block_end *)left)->time, ((const block_end *)right)->time);
}

static hf_error *sort_by_end_time(const hf_store *store, uint32_t *blocks, size_t count, block_ends *scratch)
{
    size_t ordered = 1;
    while (ordered < count && store->end_time[blocks[ordered - 1]] <= store->end_time[blocks[ordered]])
        ordered++;
    if (ordered >= count)
        return NULL;

    scratch->count = 0;
    for (size_t i = 0; i < count; i++)
        HF_TRY(hf_vector_push(scratch, (block_end){store->end_time[blocks[i]], blocks[i]}));
    hf_vector_sort(scratch, compare_ends);
    for (size_t i = 0; i < count; i++)
        blocks[i] = scratch->items[i].block;
    return NULL;
}

static hf_error *order_ends(hf_live_index *index, uint32_t *next_place, block_ends *scratch)
{
    count_sort_ends(index, next_place);
    uint32_t start = 0;
    for (size_t order = 0; order <= index->store->count + 1; order++) {
        HF_TRY(sort_by_end_time(index->store, index->ended + start, next_place[order] - start, scratch));
        start = next_place[order];
    }
    return NULL;
}

static uint64_t last_time(const hf_live_index *index)
{
    const hf_store *store = index->store;
    const hf_profile *profile = store->profile;
    uint64_t time = store->count ? store->start_time[store->count - 1] : 0;
    if (index->ended_count)
        time = HF_MAX(time, store->end_time[index->ended[index->ended_count - 1]]);
    if (store->gauges.count)
        time = HF_MAX(time, store->gauges.items[store->gauges.count - 1].time);
    if (profile->marks.count)
        time = HF_MAX(time, profile->marks.items[profile->marks.count - 1].time);
    if (profile->snapshots.count)
        time = HF_MAX(time, profile->snapshots.items[profile->snapshots.count - 1].time);
    return time;
}

hf_error *hf_live_index_compute(const hf_store *store, hf_live_index *index)
{
    index->store = store;
    index->ended = hf_array_new(uint32_t, store->count);
    uint32_t *next_place = hf_array_new(uint32_t, store->count + 3);
    block_ends scratch = {0};
    hf_error *error = index->ended && next_place ? order_ends(index, next_place, &scratch) : &hf_out_of_memory;
    hf_vector_deinit(&scratch);
    hf_free(next_place);
    index->duration_us = microsecond_of(last_time(index));
    return error;
}

void hf_live_index_deinit(hf_live_index *index)
{
    hf_free(index->ended);
}

typedef struct {
    double area; /* under its curve */
    uint64_t live;
    uint64_t highest;
    uint8_t layer; /* its index in a point's `by_site` */
} site_weight;

enum {
    SELECTED = 0x80
};

typedef struct {
    const hf_live_index *index;
    hf_live_series *series;
    site_weight *weights; /* by label */
    uint8_t *layers;      /* by block, with SELECTED */
    hf_u32_vector selection;

    hf_live_point now;
    size_t next_start;
    size_t next_end;
} sweep;

static site_weight *weight_of(const sweep *state, size_t block)
{
    return &state->weights[hf_block_site(&state->series->stack_sites, state->index->store, block)];
}

static void weigh_sites(sweep *state)
{
    const hf_live_index *index = state->index;
    const hf_store *store = index->store;
    size_t next_end = 0;
    for (size_t block = 0; block < store->count; block++) {
        for (; next_end < index->ended_count && store->end_order[index->ended[next_end]] <= block + 1; next_end++)
            weight_of(state, index->ended[next_end])->live -= store->samples[index->ended[next_end]];

        site_weight *weight = weight_of(state, block);
        weight->live += store->samples[block];
        weight->highest = HF_MAX(weight->highest, weight->live);
        uint64_t end = HF_MIN(store->end_time[block], index->duration_us * 1000);
        weight->area += (double)store->samples[block] * (double)(end - store->start_time[block]);
    }
}

/* A site's highest level gives every hump of the chart a name, and its mean level favours what lasts. */
static void choose_sites(sweep *state)
{
    hf_live_series *series = state->series;
    double duration = 1e3 * (double)(state->index->duration_us + 1);
    weigh_sites(state);
    size_t label_count = hf_labels_count(&series->stack_sites.labels);
    for (size_t label = 0; label < label_count; label++)
        state->weights[label].layer = HF_SERIES_SITES;

    while (series->site_count < HF_SERIES_SITES) {
        double best_score = 0;
        for (size_t label = 0; label < label_count; label++) {
            const site_weight *weight = &state->weights[label];
            double score = (double)weight->highest + weight->area / duration;
            if (weight->layer == HF_SERIES_SITES && score > best_score) {
                best_score = score;
                series->sites[series->site_count] = (hf_label)label;
            }
        }
        if (best_score == 0)
            return;
        state->weights[series->sites[series->site_count]].layer = (uint8_t)series->site_count;
        series->site_count++;
    }
}

static hf_error *classify_blocks(sweep *state, const hf_series_query *query)
{
    const hf_store *store = state->index->store;
    hf_live_series *series = state->series;
    HF_TRY(hf_stack_sites_compute(store, query->frames, HF_BY_FUNCTION, &series->stack_sites));
    state->weights = hf_array_new(site_weight, hf_labels_count(&series->stack_sites.labels));
    state->layers = hf_array_new(uint8_t, store->count);
    if (!state->weights || !state->layers)
        return &hf_out_of_memory;

    choose_sites(state);
    for (size_t block = 0; block < store->count; block++)
        state->layers[block] = weight_of(state, block)->layer;

    series->selects_all = !query->bounds->filter->narrows && query->bounds->filter->at.kind == HF_MOMENT_NONE;
    if (!series->selects_all)
        HF_TRY(hf_store_select(store, query->bounds, query->frames, &state->selection));
    for (size_t i = 0; i < state->selection.count; i++)
        state->layers[state->selection.items[i]] |= SELECTED;
    return NULL;
}

/* `samples` wraps around to subtract. */
static void count_block(sweep *state, size_t block, uint64_t samples)
{
    uint8_t layer = state->layers[block];
    state->now.live += samples;
    state->now.by_site[layer & ~SELECTED] += samples;
    state->now.selected += layer & SELECTED ? samples : 0;
}

/* Applies the events up to and including `time_us`, and gives the microsecond of the next. */
static uint64_t advance(sweep *state, uint64_t time_us)
{
    const hf_live_index *index = state->index;
    const hf_store *store = index->store;
    uint64_t time = time_us > UINT64_MAX / 1000 ? UINT64_MAX : time_us * 1000;
    state->now.time_us = time_us;

    size_t start = state->next_start;
    for (; start < store->count && store->start_time[start] <= time; start++)
        count_block(state, start, store->samples[start]);
    size_t end = state->next_end;
    for (; end < index->ended_count && store->end_time[index->ended[end]] <= time; end++)
        count_block(state, index->ended[end], 0 - store->samples[index->ended[end]]);
    state->next_start = start;
    state->next_end = end;

    uint64_t next = start < store->count ? store->start_time[start] : UINT64_MAX;
    if (end < index->ended_count)
        next = HF_MIN(next, store->end_time[index->ended[end]]);
    return next == UINT64_MAX ? next : microsecond_of(next);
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

static hf_error *add_points(sweep *state, const hf_series_query *query)
{
    HF_TRY(hf_vector_push(&state->series->points, highest_in(state, query->from_us, query->from_us)));
    if (query->to_us == query->from_us)
        return NULL;

    uint64_t inside = query->to_us - query->from_us - 1;
    uint64_t slices = HF_MIN(query->slices, inside);
    uint64_t first = query->from_us + 1;
    for (uint64_t slice = 1; slice <= slices; slice++) {
        uint64_t end = query->from_us + 1 + inside / slices * slice + inside % slices * slice / slices;
        HF_TRY(hf_vector_push(&state->series->points, highest_in(state, first, end)));
        first = end;
    }
    return hf_vector_push(&state->series->points, highest_in(state, query->to_us, query->to_us));
}

static void add_running_processes(const hf_store *store, const hf_gauge **latest, hf_live_point *point)
{
    for (uint32_t process = 0; process < store->profile->processes.count; process++) {
        uint64_t end = process < store->process_end_times.count ? store->process_end_times.items[process] : UINT64_MAX;
        if (!latest[process] || (end != UINT64_MAX && microsecond_of(end) <= point->time_us))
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
    for (size_t i = 0; i < series->points.count; i++) {
        hf_live_point *point = &series->points.items[i];
        for (; next < store->gauges.count && microsecond_of(store->gauges.items[next].time) <= point->time_us; next++) {
            const hf_gauge *gauge = &store->gauges.items[next];
            if (gauge->process < process_count)
                latest[gauge->process] = gauge;
        }
        add_running_processes(store, latest, point);
    }
    hf_free((void *)latest);
    return NULL;
}

hf_error *hf_live_series_compute(const hf_live_index *index, const hf_series_query *query, hf_live_series *series)
{
    sweep state = {.index = index, .series = series};
    hf_error *error = classify_blocks(&state, query);
    if (!error)
        error = add_points(&state, query);
    hf_vector_deinit(&state.selection);
    hf_free(state.layers);
    hf_free(state.weights);
    return error ? error : add_gauges(index->store, series);
}

void hf_live_series_deinit(hf_live_series *series)
{
    hf_vector_deinit(&series->points);
    hf_stack_sites_deinit(&series->stack_sites);
}
