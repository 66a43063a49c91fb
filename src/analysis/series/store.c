#include "analysis/series/store.h"

#include <string.h>

#include "analysis/select/live_blocks.h"

enum {
    FIRST_CAPACITY = 1024
};

typedef struct {
    hf_store *store;
    hf_stack_builder stacks;
    hf_live_blocks live; /* indices into the columns */
    hf_tally tally;
} loader;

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

static hf_error *append(loader *state, const hf_block *block, const hf_stack *stack, uint64_t samples)
{
    hf_store *store = state->store;
    if (store->count == store->capacity)
        HF_TRY(grow(store));

    size_t index = store->count;
    HF_TRY(hf_stack_builder_add(&state->stacks, stack, &store->stack[index]));
    store->start_time[index] = block->start.time;
    store->end_time[index] = UINT64_MAX;
    store->end_order[index] = UINT32_MAX;
    store->bytes[index] = block->bytes;
    store->samples[index] = samples;
    store->process[index] = block->process;
    store->thread[index] = block->thread;
    store->flags[index] = (uint8_t)block->flags;
    store->count++;
    return NULL;
}

static hf_error *on_allocation(void *context, const hf_allocation *allocation)
{
    loader *state = context;
    hf_store *store = state->store;
    hf_block block = hf_block_of_allocation(store->profile, allocation, store->count + 1);
    HF_TRY(append(state, &block, &allocation->stack, allocation->samples));
    HF_TRY(hf_tally_allocation(&state->tally, allocation));
    return hf_live_blocks_add(&state->live, allocation, store->count - 1);
}

static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *sample)
{
    loader *state = context;
    hf_block block = hf_block_of_cpu_sample(sample, state->store->count + 1);
    hf_tally_cpu_sample(&state->tally, sample);
    return append(state, &block, &sample->stack, sample->samples);
}

static hf_error *on_promotion(void *context, const hf_block_event *event)
{
    loader *state = context;
    hf_tally_promotion(&state->tally, event);
    const uint64_t *index = hf_live_blocks_find(&state->live, event);
    if (index)
        state->store->flags[*index] |= HF_BLOCK_PROMOTED;
    return NULL;
}

static hf_error *end_block(void *context, uint64_t index, hf_instant end)
{
    loader *state = context;
    state->store->end_time[index] = end.time;
    state->store->end_order[index] = (uint32_t)end.order;
    return NULL;
}

static hf_error *on_collection(void *context, const hf_block_event *event)
{
    loader *state = context;
    uint64_t index;
    bool was_live = hf_live_blocks_remove(&state->live, event, &index);
    hf_tally_collection(&state->tally, event, was_live ? state->store->samples[index] : 0);
    if (!was_live)
        return NULL;
    state->store->flags[index] |= HF_BLOCK_COLLECTED;
    return end_block(state, index, (hf_instant){event->time, state->store->count + 1});
}

static hf_error *on_process_end(void *context, uint32_t process, uint64_t time)
{
    loader *state = context;
    if (process < state->store->process_end_times.count)
        state->store->process_end_times.items[process] = time;
    HF_TRY(hf_tally_process_end(&state->tally, process));
    return hf_live_blocks_drain(&state->live, process, (hf_instant){time, state->store->count + 1}, end_block, state);
}

static hf_error *on_gauge(void *context, const hf_gauge *gauge)
{
    loader *state = context;
    HF_TRY(hf_tally_gauge(&state->tally, gauge));
    return hf_vector_push(&state->store->gauges, *gauge);
}

static hf_error *load(loader *state, hf_source *source, bool cpu)
{
    hf_sink cpu_sink = {.context = state, .cpu_sample = on_cpu_sample};
    hf_sink allocation_sink = {.context = state,
                               .allocation = on_allocation,
                               .promotion = on_promotion,
                               .collection = on_collection,
                               .gauge = on_gauge,
                               .process_end = on_process_end};
    hf_store *store = state->store;
    while (store->process_end_times.count < source->profile.processes.count)
        HF_TRY(hf_vector_push(&store->process_end_times, UINT64_MAX));
    HF_TRY(source->read(source, cpu ? &cpu_sink : &allocation_sink));
    store->totals = state->tally.totals;

    hf_stack_id *renumbered;
    HF_TRY(hf_stack_builder_seal(&state->stacks, &store->stacks, &renumbered));
    for (size_t index = 0; index < store->count; index++)
        store->stack[index] = renumbered[store->stack[index]];
    hf_free(renumbered);
    return NULL;
}

hf_error *hf_store_load(hf_source *source, bool cpu, hf_store *store)
{
    store->profile = &source->profile;
    loader state = {.store = store, .tally = {&source->profile}};
    hf_error *error = load(&state, source, cpu);
    hf_stack_builder_deinit(&state.stacks);
    hf_live_blocks_deinit(&state.live);
    hf_tally_deinit(&state.tally);
    return error;
}

void hf_store_deinit(hf_store *store)
{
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
    *store = (hf_store){0};
}

hf_error *hf_store_peak(const hf_store *store, const hf_process_set *processes, hf_instant *peak_out)
{
    *peak_out = store->totals.allocations.peak;
    if (!processes || !processes->chosen)
        return NULL;

    /* By order, the samples that end just before that allocation. */
    uint64_t *ending = hf_array_new(uint64_t, store->count + 1);
    if (!ending)
        return &hf_out_of_memory;

    uint64_t live = 0;
    uint64_t most = 0;
    *peak_out = (hf_instant){0};
    for (size_t index = 0; index < store->count; index++) {
        live -= ending[index + 1];
        if (!hf_process_set_has(processes, store->process[index]))
            continue;
        if (store->end_order[index] <= store->count)
            ending[store->end_order[index]] += store->samples[index];
        live += store->samples[index];
        if (live > most) {
            most = live;
            *peak_out = (hf_instant){store->start_time[index], index + 1};
        }
    }
    hf_free(ending);
    return NULL;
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
    hf_block block = hf_store_block(store, index);
    return (!bounds->needs_end || hf_bounds_admit_end(bounds, &block)) && hf_bounds_admit_start(bounds, &block);
}

hf_error *hf_store_select(const hf_store *store, const hf_bounds *bounds, hf_frame_filter *frames,
                          hf_u32_vector *indices)
{
    hf_matches *matches = NULL;
    if (frames && frames->drops_stacks)
        HF_TRY(hf_stacks_match(&store->stacks, &store->profile->code, frames, &matches));

    hf_error *error = NULL;
    size_t end = count_before(store, bounds->latest_start.time + 1);
    for (size_t index = count_before(store, bounds->earliest_start.time); !error && index < end; index++) {
        if (is_within(store, bounds, index) &&
            (!matches || hf_frame_filter_keeps(frames, matches[store->stack[index]])))
            error = hf_vector_push(indices, (uint32_t)index);
    }
    hf_free(matches);
    return error;
}

hf_error *hf_store_weigh(const hf_store *store, const hf_bounds *bounds, hf_weighted_stacks *weighted)
{
    weighted->stacks = store->stacks;
    HF_TRY(hf_weighted_stacks_begin(weighted));

    bool takes_all = !bounds->needs_start && !bounds->needs_end;
    size_t end = count_before(store, bounds->latest_start.time + 1);
    for (size_t index = count_before(store, bounds->earliest_start.time); index < end; index++) {
        if (takes_all || is_within(store, bounds, index))
            weighted->before[store->stack[index] + 1] += store->samples[index];
    }
    return hf_weighted_stacks_sum(weighted);
}
