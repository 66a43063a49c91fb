#include "analysis/stacks/samples.h"

void hf_samples_deinit(hf_samples *samples)
{
    for (size_t index = 0; index < HF_COUNT(samples->stores); index++)
        hf_store_deinit(&samples->stores[index]);
}

hf_error *hf_samples_store(hf_samples *samples, bool cpu, const hf_store **store_out)
{
    hf_store *store = &samples->stores[cpu];
    hf_error *error = store->profile ? NULL : hf_store_load(samples->source, cpu, store);
    if (error)
        hf_store_deinit(store);
    *store_out = store;
    return error;
}

static hf_error *stored_totals(hf_samples *samples, hf_totals *totals_out)
{
    const hf_store *store;
    *totals_out = (hf_totals){0};
    if (samples->source->profile.contents & HF_HAS_ALLOCATIONS) {
        HF_TRY(hf_samples_store(samples, false, &store));
        totals_out->allocations = store->totals.allocations;
    }
    if (samples->source->profile.contents & HF_HAS_CPU) {
        HF_TRY(hf_samples_store(samples, true, &store));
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

hf_error *hf_samples_totals(hf_samples *samples, const hf_process_set *processes, hf_totals *totals_out)
{
    HF_TRY(hf_samples_sampled_totals(samples, processes, totals_out));
    if (samples->source->profile.contents & HF_HAS_TIMELINE)
        HF_TRY(hf_timeline_totals_compute(samples->source, processes, &totals_out->timeline));
    return NULL;
}

static hf_error *find_peak(hf_samples *samples, const hf_process_set *processes, hf_instant *peak_out)
{
    if (samples->in_memory) {
        const hf_store *store;
        HF_TRY(hf_samples_store(samples, false, &store));
        return hf_store_peak(store, processes, peak_out);
    }
    hf_totals totals;
    HF_TRY(hf_samples_sampled_totals(samples, processes, &totals));
    *peak_out = totals.allocations.peak;
    return NULL;
}

hf_error *hf_samples_bind(hf_samples *samples, const hf_filter *filter, hf_bounds *bounds_out)
{
    hf_instant peak = {0};
    if (hf_filter_mentions_peak(filter)) {
        if (!(samples->source->profile.contents & HF_HAS_ALLOCATIONS))
            return hf_error_create(HF_ERROR_ABSENT, "%s has no allocation samples, and so no peak",
                                   samples->source->name);
        HF_TRY(find_peak(samples, &filter->processes, &peak));

        /* Allocations are counted apart from CPU samples, so only the time carries over. */
        if (filter->cpu)
            peak.order = UINT64_MAX;
    }
    *bounds_out = hf_filter_bind(filter, peak);
    return NULL;
}

hf_error *hf_samples_weigh_within(hf_samples *samples, hf_filter *filter, const hf_bounds *bounds,
                                  hf_stack_detail detail, hf_weighted_stacks *weighted)
{
    const hf_profile *profile = &samples->source->profile;
    weighted->code = &profile->code;
    weighted->frames = &filter->frames;
    weighted->scale = hf_scale_of(profile, filter->cpu);
    if (!samples->in_memory)
        return hf_stream_weigh(samples->source, bounds, detail, weighted);

    const hf_store *store;
    HF_TRY(hf_samples_store(samples, filter->cpu, &store));
    return hf_store_weigh(store, bounds, weighted);
}

hf_error *hf_samples_weigh(hf_samples *samples, hf_filter *filter, hf_stack_detail detail, hf_weighted_stacks *weighted)
{
    hf_bounds bounds;
    HF_TRY(hf_samples_bind(samples, filter, &bounds));
    return hf_samples_weigh_within(samples, filter, &bounds, detail, weighted);
}

hf_error *hf_samples_table_within(hf_samples *samples, hf_filter *filter, const hf_bounds *bounds,
                                  const hf_flat_query *query, hf_flat_table *table)
{
    hf_weighted_stacks weighted = {0};
    hf_error *error = hf_samples_weigh_within(samples, filter, bounds, hf_flat_query_detail(query), &weighted);
    if (!error)
        error = hf_flat_table_compute(&weighted, query, table);
    hf_weighted_stacks_deinit(&weighted);
    return error;
}

hf_error *hf_samples_table(hf_samples *samples, hf_filter *filter, const hf_flat_query *query, hf_flat_table *table)
{
    hf_bounds bounds;
    HF_TRY(hf_samples_bind(samples, filter, &bounds));
    return hf_samples_table_within(samples, filter, &bounds, query, table);
}

hf_error *hf_samples_tree(hf_samples *samples, hf_filter *filter, const hf_tree_query *query, hf_call_tree *tree)
{
    hf_weighted_stacks weighted = {0};
    hf_error *error = hf_samples_weigh(samples, filter, HF_WHOLE_STACKS, &weighted);
    if (!error)
        error = hf_call_tree_compute(&weighted, query, tree);
    hf_weighted_stacks_deinit(&weighted);
    return error;
}
