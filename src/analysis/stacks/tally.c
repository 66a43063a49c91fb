/* The reading that sees every sampled event. It gives the totals, and can fill a store on the way. */
#include "analysis/select/live_blocks.h"
#include "analysis/stacks/store.h"

typedef struct {
    uint64_t live_samples;
    hf_gauge gauge;
} process_tally;

typedef struct hf_tally {
    const hf_profile *profile;
    const hf_process_set *processes;
    hf_totals totals;
    uint64_t order; /* the samples of memory so far, of any process */
    uint64_t live_samples;
    hf_gauge gauge_sum;
    hf_vector(process_tally) by_process;
    hf_live_blocks live; /* their indices in the store, or without one their samples */

    hf_store *store; /* may be NULL */
    hf_stack_builder stacks;
    size_t ended_bands;

    bool resumes;
    hf_bookmark bookmark;
    hf_stack_id *sealed; /* the store's number for each stack that the builder had at the end of the last reading */
} tally;

static void tally_deinit(tally *state)
{
    hf_vector_deinit(&state->by_process);
    hf_live_blocks_deinit(&state->live);
    hf_stack_builder_deinit(&state->stacks);
    hf_bookmark_deinit(&state->bookmark);
    hf_free(state->sealed);
}

void hf_tally_destroy(tally *state)
{
    if (state)
        tally_deinit(state);
    hf_free(state);
}

static inline hf_error *keep(tally *state, const hf_sample *sample, const hf_stack *stack)
{
    hf_stack_id id;
    HF_TRY(hf_stack_builder_add(&state->stacks, stack, &id));
    return hf_store_append(state->store, sample, id);
}

static hf_error *end_kept(void *context, uint64_t index, hf_instant end)
{
    hf_store *store = context;
    store->end_time[index] = end.time;
    store->end_order[index] = (uint32_t)end.order;
    return hf_vector_push(&store->ended, (uint32_t)index);
}

static hf_error *collect_kept(hf_store *store, uint64_t index, uint64_t time)
{
    store->flags[index] |= HF_SAMPLE_COLLECTED;
    return end_kept(store, index, (hf_instant){time, store->count + 1});
}

static inline hf_error *count_start(tally *state, uint64_t time, uint32_t process, uint64_t samples)
{
    HF_TRY(hf_vector_extend(&state->by_process, (size_t)process + 1));
    state->by_process.items[process].live_samples += samples;
    state->live_samples += samples;

    hf_allocation_totals *totals = &state->totals.allocations;
    totals->duration = HF_MAX(totals->duration, time);
    if (hf_process_counts_at_end(state->profile, state->processes, process))
        totals->live_samples_at_end += samples;
    if (state->live_samples > totals->peak_live_samples) {
        totals->peak_live_samples = state->live_samples;
        totals->peak = (hf_instant){time, state->order};
    }
    return NULL;
}

static inline void count_end(tally *state, uint64_t time, uint32_t process, uint64_t samples)
{
    hf_allocation_totals *totals = &state->totals.allocations;
    totals->duration = HF_MAX(totals->duration, time);
    if (samples == 0)
        return;
    state->live_samples -= samples;
    state->by_process.items[process].live_samples -= samples;
    if (hf_process_counts_at_end(state->profile, state->processes, process))
        totals->live_samples_at_end -= samples;
}

static hf_error *on_allocation(void *context, const hf_allocation *allocation)
{
    tally *state = context;
    state->order++;
    if (!hf_process_set_has(state->processes, allocation->process))
        return NULL;

    hf_allocation_totals *totals = &state->totals.allocations;
    if (!allocation->carried) {
        totals->alloc_events++;
        totals->highest_domain = HF_MAX(totals->highest_domain, allocation->domain);
        totals->total_samples += allocation->samples;
        totals->samples_by_heap[allocation->heap] += allocation->samples;
    }
    HF_TRY(count_start(state, allocation->time, allocation->process, allocation->samples));
    if (!state->store)
        return hf_live_blocks_add(&state->live, allocation->process, allocation->id, allocation->samples);

    hf_sample sample = hf_sample_of_allocation(state->profile, allocation, state->order);
    HF_TRY(keep(state, &sample, &allocation->stack));
    return hf_live_blocks_add(&state->live, allocation->process, allocation->id, state->store->count - 1);
}

static hf_error *on_promotion(void *context, const hf_block_event *event)
{
    tally *state = context;
    if (!hf_process_set_has(state->processes, event->process))
        return NULL;
    state->totals.allocations.promote_events++;
    state->totals.allocations.duration = HF_MAX(state->totals.allocations.duration, event->time);

    const uint64_t *index = state->store ? hf_live_blocks_find(&state->live, event) : NULL;
    if (index)
        state->store->flags[*index] |= HF_SAMPLE_PROMOTED;
    return NULL;
}

static hf_error *on_collection(void *context, const hf_block_event *event)
{
    tally *state = context;
    if (!hf_process_set_has(state->processes, event->process))
        return NULL;
    state->totals.allocations.collect_events++;

    uint64_t value = 0;
    bool is_kept = hf_live_blocks_remove(&state->live, event, &value) && state->store;
    count_end(state, event->time, event->process, is_kept ? state->store->samples[value] : value);
    return is_kept ? collect_kept(state->store, value, event->time) : NULL;
}

static hf_error *on_census(void *context, const hf_census *census)
{
    tally *state = context;
    if (state->live_samples > 0)
        count_end(state, census->time, 0, state->live_samples);
    while (state->store && state->ended_bands < state->store->count)
        HF_TRY(collect_kept(state->store, state->ended_bands++, census->time));

    for (size_t index = 0; index < census->band_count; index++) {
        hf_sample sample = hf_sample_of_band(census, &census->bands[index], ++state->order);
        state->totals.allocations.total_samples += sample.count;
        HF_TRY(count_start(state, census->time, 0, sample.count));
        if (state->store)
            HF_TRY(keep(state, &sample, &census->bands[index].stack));
    }
    return NULL;
}

static hf_error *count_gauge(tally *state, const hf_gauge *gauge)
{
    if (!hf_process_set_has(state->processes, gauge->process))
        return NULL;

    HF_TRY(hf_vector_extend(&state->by_process, (size_t)gauge->process + 1));
    hf_gauge *latest = &state->by_process.items[gauge->process].gauge;
    state->gauge_sum.heap_bytes += gauge->heap_bytes - latest->heap_bytes;
    state->gauge_sum.resident_bytes += gauge->resident_bytes - latest->resident_bytes;
    *latest = *gauge;

    hf_allocation_totals *totals = &state->totals.allocations;
    totals->peak_heap_bytes = HF_MAX(totals->peak_heap_bytes, state->gauge_sum.heap_bytes);
    totals->peak_resident_bytes = HF_MAX(totals->peak_resident_bytes, state->gauge_sum.resident_bytes);
    return NULL;
}

static hf_error *on_gauge(void *context, const hf_gauge *gauge)
{
    tally *state = context;
    state->totals.last_time = HF_MAX(state->totals.last_time, gauge->time);
    HF_TRY(count_gauge(state, gauge));
    return state->store ? hf_vector_push(&state->store->gauges, *gauge) : NULL;
}

/* The system may have seen a process larger than any gauge did. */
static hf_error *on_survey(void *context, const hf_survey *survey)
{
    tally *state = context;
    uint64_t *peak = &state->totals.allocations.peak_resident_bytes;
    if (hf_process_set_has(state->processes, survey->process) && !state->profile->is_continued)
        *peak = HF_MAX(*peak, survey->bytes[HF_SURVEY_PEAK_RESIDENT]);
    return NULL;
}

static hf_error *on_process_end(void *context, uint32_t process, uint64_t time)
{
    tally *state = context;
    hf_store *store = state->store;
    if (store && process < store->process_end_times.count)
        store->process_end_times.items[process] = time;
    if (store)
        HF_TRY(hf_live_blocks_drain(&state->live, process, (hf_instant){time, store->count + 1}, end_kept, store));
    else if (process < state->live.count)
        hf_map_deinit(&state->live.items[process]);

    if (process >= state->by_process.count)
        return NULL;
    state->live_samples -= state->by_process.items[process].live_samples;
    state->by_process.items[process].live_samples = 0;
    return count_gauge(state, &(hf_gauge){.process = process});
}

static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *event)
{
    tally *state = context;
    if (!hf_process_set_has(state->processes, event->process))
        return NULL;

    hf_cpu_totals *totals = &state->totals.cpu;
    totals->samples += event->samples;
    totals->complete_stacks += event->complete ? event->samples : 0;
    totals->duration = HF_MAX(totals->duration, event->time);
    if (!state->store)
        return NULL;
    hf_sample sample = hf_sample_of_cpu(event, state->store->count + 1);
    return keep(state, &sample, &event->stack);
}

/* `measures` holds hf_contents bits. */
static hf_error *read_measures(tally *state, hf_source *source, unsigned measures)
{
    hf_sink sink = {0};
    if (measures & (HF_HAS_MEMORY | HF_HAS_NATIVE))
        sink = (hf_sink){.allocation = on_allocation,
                         .promotion = on_promotion,
                         .collection = on_collection,
                         .census = on_census,
                         .gauge = on_gauge,
                         .survey = on_survey,
                         .process_end = on_process_end};
    sink.context = state;
    sink.is_native = measures == HF_HAS_NATIVE;
    sink.skip_stacks = !state->store;
    sink.cpu_sample = measures & HF_HAS_CPU ? on_cpu_sample : NULL;
    hf_error *error = hf_source_read_from(source, state->resumes ? &state->bookmark : NULL, &sink);
    hf_totals *totals = &state->totals;
    totals->last_time = HF_MAX(totals->last_time, HF_MAX(totals->allocations.duration, totals->cpu.duration));
    if (!state->resumes) {
        hf_vector_deinit(&state->by_process);
        hf_live_blocks_deinit(&state->live);
    }
    return error;
}

hf_error *hf_totals_compute(hf_source *source, const hf_process_set *processes, hf_totals *totals_out)
{
    const unsigned every = HF_HAS_MEMORY | HF_HAS_CPU;
    tally state = {&source->profile, processes};
    hf_error *error = source->profile.contents & every ? read_measures(&state, source, every) : NULL;
    *totals_out = state.totals;
    return error;
}

hf_error *hf_native_totals_compute(hf_source *source, const hf_process_set *processes, hf_allocation_totals *totals_out)
{
    tally state = {&source->profile, processes};
    hf_error *error = source->profile.contents & HF_HAS_NATIVE ? read_measures(&state, source, HF_HAS_NATIVE) : NULL;
    *totals_out = state.totals.allocations;
    return error;
}

static uint64_t last_time(const hf_store *store)
{
    const hf_profile *profile = store->profile;
    uint64_t time = store->totals.last_time;
    if (store->ended.count)
        time = HF_MAX(time, store->end_time[store->ended.items[store->ended.count - 1]]);
    if (profile->marks.count)
        time = HF_MAX(time, profile->marks.items[profile->marks.count - 1].time);
    if (profile->snapshots.count)
        time = HF_MAX(time, profile->snapshots.items[profile->snapshots.count - 1].time);
    return time;
}

/* The samples before `first_new` have the store's numbers for their stacks, and the others the builder's. */
static hf_error *seal_again(tally *state, size_t first_new)
{
    hf_store *store = state->store;
    hf_stacks old = store->stacks;
    hf_stack_id *moved = hf_array_new(hf_stack_id, HF_MAX(old.count, 1));
    hf_stack_id *sealed = NULL;
    store->stacks = (hf_stacks){0};
    hf_error *error = !moved           ? &hf_out_of_memory
                      : state->resumes ? hf_stack_builder_seal_copy(&state->stacks, &store->stacks, &sealed)
                                       : hf_stack_builder_seal(&state->stacks, &store->stacks, &sealed);
    for (hf_stack_id id = 0; !error && id < old.count; id++)
        moved[state->sealed[id]] = sealed[id];
    for (size_t index = 0; !error && index < first_new; index++)
        store->stack[index] = moved[store->stack[index]];
    hf_free(state->sealed);
    state->sealed = sealed;
    hf_free(moved);
    hf_stacks_deinit(&old);
    return error;
}

static hf_error *fill(tally *state, hf_source *source)
{
    hf_store *store = state->store;
    size_t first_new = store->count;
    while (store->process_end_times.count < source->profile.processes.count)
        HF_TRY(hf_vector_push(&store->process_end_times, UINT64_MAX));
    state->bookmark.until = source->profile.processes.count > 1 ? source->settled_time : UINT64_MAX;
    HF_TRY(read_measures(state, source, 1u << store->measure));
    store->totals = state->totals;
    store->duration_us = hf_microsecond_of(last_time(store));

    if (store->stacks.count != hf_stack_builder_count(&state->stacks))
        HF_TRY(seal_again(state, first_new));
    for (size_t index = first_new; index < store->count; index++)
        store->stack[index] = state->sealed[store->stack[index]];
    return NULL;
}

hf_error *hf_store_load(hf_source *source, hf_measure measure, bool resumes, hf_store *store)
{
    *store = (hf_store){&source->profile, measure, .tally = hf_new(tally)};
    if (!store->tally)
        return &hf_out_of_memory;
    *store->tally = (tally){&source->profile, .store = store, .resumes = resumes && source->resume};
    HF_TRY(fill(store->tally, source));
    if (!store->tally->resumes) {
        hf_tally_destroy(store->tally);
        store->tally = NULL;
    }
    return NULL;
}

hf_error *hf_store_catch_up(hf_source *source, hf_store *store)
{
    if (store->tally) {
        store->tally->store = store;
        HF_TRY(fill(store->tally, source));
        if (!store->tally->bookmark.is_overtaken)
            return NULL;
    }
    hf_measure measure = store->measure;
    hf_store_deinit(store);
    return hf_store_load(source, measure, true, store);
}
