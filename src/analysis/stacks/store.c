#include "analysis/stacks/store.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 1024
};

/* `column` is the address of the column's pointer. */
static bool resize_column(void *column, size_t capacity, size_t item_size)
{
    void *items;
    memcpy(&items, column, sizeof items);
    items = hf_reallocate(items, capacity, item_size);
    if (items)
        memcpy(column, &items, sizeof items);
    return items != NULL;
}

#define RESIZE(column, capacity) resize_column(&(column), (capacity), sizeof *(column))

static hf_error *grow(hf_store *store)
{
    if (store->capacity > UINT32_MAX / 2)
        return hf_error_create(HF_ERROR_LIMIT, "more than 2 billion samples cannot be kept in memory");

    size_t capacity = store->capacity ? store->capacity * 2 : FIRST_CAPACITY;
    if (!(RESIZE(store->start_time, capacity) && RESIZE(store->end_time, capacity) &&
          RESIZE(store->end_order, capacity) && RESIZE(store->bytes, capacity) && RESIZE(store->samples, capacity) &&
          RESIZE(store->stack, capacity) && RESIZE(store->process, capacity) && RESIZE(store->thread, capacity) &&
          RESIZE(store->flags, capacity)))
        return &hf_out_of_memory;
    store->capacity = capacity;
    return NULL;
}

hf_error *hf_store_append(hf_store *store, const hf_sample *sample, hf_stack_id stack)
{
    if (store->count == store->capacity)
        HF_TRY(grow(store));

    size_t index = store->count++;
    store->start_time[index] = sample->start.time;
    store->end_time[index] = UINT64_MAX;
    store->end_order[index] = UINT32_MAX;
    store->bytes[index] = sample->bytes;
    store->samples[index] = sample->count;
    store->stack[index] = stack;
    store->process[index] = sample->process;
    store->thread[index] = sample->thread;
    store->flags[index] = (uint8_t)sample->flags;
    return NULL;
}

void hf_store_deinit(hf_store *store)
{
    hf_tally_destroy(store->tally);
    hf_stacks_deinit(&store->stacks);
    hf_free(store->start_time);
    hf_free(store->end_time);
    hf_free(store->end_order);
    hf_free(store->bytes);
    hf_free(store->samples);
    hf_free(store->stack);
    hf_free(store->process);
    hf_free(store->thread);
    hf_free(store->flags);
    hf_vector_deinit(&store->process_end_times);
    hf_vector_deinit(&store->gauges);
    hf_vector_deinit(&store->ended);
    *store = (hf_store){0};
}

hf_instant hf_store_peak(const hf_store *store, const hf_process_set *processes)
{
    if (!processes || !processes->chosen)
        return store->totals.allocations.peak;

    const uint32_t *ended = store->ended.items;
    hf_instant peak = {0};
    uint64_t live = 0;
    uint64_t most = 0;
    for (size_t index = 0, next = 0; index < store->count; index++) {
        for (; next < store->ended.count && store->end_order[ended[next]] <= index + 1; next++)
            live -= hf_process_set_has(processes, store->process[ended[next]]) ? store->samples[ended[next]] : 0;
        live += hf_process_set_has(processes, store->process[index]) ? store->samples[index] : 0;
        if (live > most) {
            most = live;
            peak = (hf_instant){store->start_time[index], index + 1};
        }
    }
    return peak;
}

/* How many blocks start before this time. */
static size_t count_before(const hf_store *store, uint64_t time)
{
    size_t low = 0;
    for (size_t high = store->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (store->start_time[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline bool is_within(const hf_store *store, const hf_bounds *bounds, size_t index)
{
    uint32_t end_order = store->end_order[index];
    hf_sample sample = {.start = {store->start_time[index], index + 1},
                        .end = {store->end_time[index], end_order == UINT32_MAX ? UINT64_MAX : end_order},
                        .bytes = store->bytes[index],
                        .process = store->process[index],
                        .thread = store->thread[index],
                        .flags = store->flags[index]};
    return hf_bounds_admit(bounds, &sample);
}

hf_error *hf_store_select(const hf_store *store, const hf_bounds *bounds, hf_frame_filter *frames,
                          hf_u32_vector *indices)
{
    size_t first = count_before(store, bounds->earliest_start.time);
    size_t end = HF_MAX(count_before(store, bounds->latest_start.time + 1), first);
    indices->count = 0;
    HF_TRY(hf_vector_reserve(indices, end - first));
    hf_matches *matches = NULL;
    if (frames->drops_stacks)
        HF_TRY(hf_stacks_match(&store->stacks, &store->profile->code, frames, &matches));

    /* Copies, which the compiler knows that the loop does not change. */
    const hf_store columns = *store;
    const hf_bounds limits = *bounds;
    size_t count = 0;
    for (size_t index = first; index < end; index++) {
        if (is_within(&columns, &limits, index) &&
            (!matches || hf_frame_filter_keeps(frames, matches[columns.stack[index]])))
            indices->items[count++] = (uint32_t)index;
    }
    indices->count = count;
    hf_free(matches);
    return NULL;
}
