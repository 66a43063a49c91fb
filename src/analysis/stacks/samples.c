#include "analysis/stacks/samples.h"

void hf_samples_deinit(hf_samples *samples)
{
    for (size_t index = 0; index < HF_COUNT(samples->stores); index++)
        hf_store_deinit(&samples->stores[index]);
    hf_buffer_deinit(&samples->selected_key);
    hf_vector_deinit(&samples->selected);
    hf_stack_table_deinit(&samples->selected_table);
}

hf_error *hf_samples_refresh(hf_samples *samples)
{
    bool has_grown = samples->revision != samples->source->revision;
    samples->revision = samples->source->revision;
    samples->has_totals &= !has_grown;
    hf_error *error = NULL;
    for (hf_store *store = samples->stores; store < samples->stores + HF_COUNT(samples->stores); store++) {
        if (!store->profile || !(has_grown || store->tally))
            continue;
        samples->selected_key.length = 0;
        hf_stack_table_deinit(&samples->selected_table);
        error = error ? error : hf_store_catch_up(samples->source, store);
        if (error)
            hf_store_deinit(store);
    }
    return error;
}

hf_error *hf_samples_store(hf_samples *samples, hf_measure measure, const hf_store **store_out)
{
    hf_store *store = &samples->stores[measure];
    hf_source *source = samples->source;
    bool resumes = samples->in_memory && (source->revision > 0 || hf_profile_running(&source->profile));
    hf_error *error = store->profile ? NULL : hf_store_load(source, measure, resumes, store);
    if (error)
        hf_store_deinit(store);
    *store_out = store;
    return error;
}

static hf_error *stored_totals(hf_samples *samples, hf_totals *totals_out)
{
    const hf_store *store;
    *totals_out = (hf_totals){0};
    if (samples->source->profile.contents & HF_HAS_MEMORY) {
        HF_TRY(hf_samples_store(samples, hf_profile_memory_measure(&samples->source->profile), &store));
        totals_out->allocations = store->totals.allocations;
    }
    if (samples->source->profile.contents & HF_HAS_CPU) {
        HF_TRY(hf_samples_store(samples, HF_MEASURE_CPU, &store));
        totals_out->cpu = store->totals.cpu;
    }
    return NULL;
}

hf_error *hf_samples_sampled_totals(hf_samples *samples, const hf_process_set *processes, hf_totals *totals_out)
{
    if (processes && processes->chosen)
        return hf_totals_compute(samples->source, processes, totals_out);
    if (samples->in_memory)
        return stored_totals(samples, totals_out);

    if (!samples->has_totals)
        HF_TRY(hf_totals_compute(samples->source, NULL, &samples->totals));
    samples->has_totals = true;
    *totals_out = samples->totals;
    return NULL;
}

static hf_error *native_totals(hf_samples *samples, const hf_process_set *processes, hf_allocation_totals *totals_out)
{
    if (!samples->in_memory || (processes && processes->chosen))
        return hf_native_totals_compute(samples->source, processes, totals_out);
    const hf_store *store;
    HF_TRY(hf_samples_store(samples, HF_MEASURE_NATIVE, &store));
    *totals_out = store->totals.allocations;
    return NULL;
}

hf_error *hf_samples_totals(hf_samples *samples, const hf_process_set *processes, hf_totals *totals_out)
{
    HF_TRY(hf_samples_sampled_totals(samples, processes, totals_out));
    if (samples->source->profile.contents & HF_HAS_NATIVE)
        HF_TRY(native_totals(samples, processes, &totals_out->native));
    if (samples->source->profile.contents & HF_HAS_TIMELINE)
        HF_TRY(hf_timeline_totals_compute(samples->source, processes, &totals_out->timeline));
    return NULL;
}

static hf_error *find_peak(hf_samples *samples, const hf_process_set *processes, hf_instant *peak_out)
{
    if (samples->in_memory) {
        const hf_store *store;
        HF_TRY(hf_samples_store(samples, hf_profile_memory_measure(&samples->source->profile), &store));
        *peak_out = hf_store_peak(store, processes);
        return NULL;
    }
    hf_totals totals;
    HF_TRY(hf_samples_sampled_totals(samples, processes, &totals));
    *peak_out = totals.allocations.peak;
    return NULL;
}

hf_error *hf_samples_bind(hf_samples *samples, const hf_filter *filter, hf_bounds *bounds_out)
{
    hf_instant peak = {0};
    if (hf_filter_mentions_peak(filter) && filter->measure == HF_MEASURE_NATIVE) {
        hf_allocation_totals totals;
        HF_TRY(native_totals(samples, &filter->processes, &totals));
        peak = totals.peak;
    } else if (hf_filter_mentions_peak(filter)) {
        if (!(samples->source->profile.contents & HF_HAS_MEMORY))
            return hf_error_create(HF_ERROR_ABSENT, "%s has no allocation samples, and so no peak",
                                   samples->source->name);
        HF_TRY(find_peak(samples, &filter->processes, &peak));

        /* Allocations are counted apart from CPU samples, so only the time carries over. */
        if (filter->measure == HF_MEASURE_CPU)
            peak.order = UINT64_MAX;
    }
    *bounds_out = hf_filter_bind(filter, peak);
    return NULL;
}
