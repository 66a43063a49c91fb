#include "analysis/series/totals.h"

#include "analysis/select/live_blocks.h"

struct hf_process_tally {
    uint64_t live_samples;
    hf_gauge gauge;
};

void hf_tally_deinit(hf_tally *tally)
{
    hf_vector_deinit(&tally->by_process);
}

hf_error *hf_tally_allocation(hf_tally *tally, const hf_allocation *allocation)
{
    tally->order++;
    if (!hf_process_set_has(tally->processes, allocation->process))
        return NULL;

    HF_TRY(hf_vector_extend(&tally->by_process, (size_t)allocation->process + 1));
    tally->by_process.items[allocation->process].live_samples += allocation->samples;
    tally->live_samples += allocation->samples;

    hf_allocation_totals *totals = &tally->totals.allocations;
    if (!allocation->carried) {
        totals->alloc_events++;
        totals->total_samples += allocation->samples;
        totals->samples_by_heap[allocation->heap] += allocation->samples;
    }
    totals->duration = HF_MAX(totals->duration, allocation->time);
    if (hf_process_counts_at_end(tally->profile, tally->processes, allocation->process))
        totals->live_samples_at_end += allocation->samples;
    if (tally->live_samples > totals->peak_live_samples) {
        totals->peak_live_samples = tally->live_samples;
        totals->peak = (hf_instant){allocation->time, tally->order};
    }
    return NULL;
}

void hf_tally_promotion(hf_tally *tally, const hf_block_event *event)
{
    if (!hf_process_set_has(tally->processes, event->process))
        return;
    tally->totals.allocations.promote_events++;
    tally->totals.allocations.duration = HF_MAX(tally->totals.allocations.duration, event->time);
}

void hf_tally_collection(hf_tally *tally, const hf_block_event *event, uint64_t samples)
{
    if (!hf_process_set_has(tally->processes, event->process))
        return;

    hf_allocation_totals *totals = &tally->totals.allocations;
    totals->collect_events++;
    totals->duration = HF_MAX(totals->duration, event->time);
    if (samples == 0)
        return;
    tally->live_samples -= samples;
    tally->by_process.items[event->process].live_samples -= samples;
    if (hf_process_counts_at_end(tally->profile, tally->processes, event->process))
        totals->live_samples_at_end -= samples;
}

hf_error *hf_tally_gauge(hf_tally *tally, const hf_gauge *gauge)
{
    if (!hf_process_set_has(tally->processes, gauge->process))
        return NULL;

    HF_TRY(hf_vector_extend(&tally->by_process, (size_t)gauge->process + 1));
    hf_gauge *latest = &tally->by_process.items[gauge->process].gauge;
    tally->gauge_sum.heap_bytes += gauge->heap_bytes - latest->heap_bytes;
    tally->gauge_sum.resident_bytes += gauge->resident_bytes - latest->resident_bytes;
    *latest = *gauge;

    hf_allocation_totals *totals = &tally->totals.allocations;
    totals->peak_heap_bytes = HF_MAX(totals->peak_heap_bytes, tally->gauge_sum.heap_bytes);
    totals->peak_resident_bytes = HF_MAX(totals->peak_resident_bytes, tally->gauge_sum.resident_bytes);
    return NULL;
}

hf_error *hf_tally_process_end(hf_tally *tally, uint32_t process)
{
    if (process >= tally->by_process.count)
        return NULL;
    tally->live_samples -= tally->by_process.items[process].live_samples;
    tally->by_process.items[process].live_samples = 0;
    return hf_tally_gauge(tally, &(hf_gauge){.process = process});
}

void hf_tally_cpu_sample(hf_tally *tally, const hf_cpu_sample *sample)
{
    if (!hf_process_set_has(tally->processes, sample->process))
        return;

    hf_cpu_totals *totals = &tally->totals.cpu;
    totals->samples += sample->samples;
    totals->complete_stacks += sample->complete ? sample->samples : 0;
    totals->duration = HF_MAX(totals->duration, sample->time);
}

typedef struct {
    hf_tally tally;
    hf_live_blocks live; /* their samples */
} reader;

static hf_error *on_allocation(void *context, const hf_allocation *allocation)
{
    reader *state = context;
    HF_TRY(hf_tally_allocation(&state->tally, allocation));
    return hf_live_blocks_add(&state->live, allocation, allocation->samples);
}

static hf_error *on_promotion(void *context, const hf_block_event *event)
{
    hf_tally_promotion(&((reader *)context)->tally, event);
    return NULL;
}

static hf_error *on_collection(void *context, const hf_block_event *event)
{
    reader *state = context;
    uint64_t samples = 0;
    hf_live_blocks_remove(&state->live, event, &samples);
    hf_tally_collection(&state->tally, event, samples);
    return NULL;
}

static hf_error *on_gauge(void *context, const hf_gauge *gauge)
{
    return hf_tally_gauge(&((reader *)context)->tally, gauge);
}

static hf_error *on_process_end(void *context, uint32_t process, uint64_t time)
{
    (void)time;
    reader *state = context;
    if (process < state->live.count)
        hf_map_deinit(&state->live.items[process]);
    return hf_tally_process_end(&state->tally, process);
}

static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *sample)
{
    hf_tally_cpu_sample(&((reader *)context)->tally, sample);
    return NULL;
}

hf_error *hf_totals_compute(hf_source *source, const hf_process_set *processes, hf_totals *totals_out)
{
    reader state = {.tally = {&source->profile, processes}};
    hf_sink sink = {.context = &state,
                    .skip_stacks = true,
                    .allocation = on_allocation,
                    .promotion = on_promotion,
                    .collection = on_collection,
                    .gauge = on_gauge,
                    .process_end = on_process_end,
                    .cpu_sample = on_cpu_sample};
    hf_error *error = source->profile.contents & (HF_HAS_ALLOCATIONS | HF_HAS_CPU) ? source->read(source, &sink) : NULL;
    *totals_out = state.tally.totals;
    hf_tally_deinit(&state.tally);
    hf_live_blocks_deinit(&state.live);
    return error;
}
