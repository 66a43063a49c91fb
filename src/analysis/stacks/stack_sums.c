#include "analysis/stacks/stack_sums.h"

#include <math.h>

void hf_stack_sums_deinit(hf_stack_sums *sums)
{
    hf_stack_builder_deinit(&sums->stacks);
    hf_vector_deinit(&sums->rows);
    hf_vector_deinit(&sums->row_of_stack);
    for (size_t index = 0; index < sums->tracks.count; index++)
        hf_vector_deinit(&sums->tracks.items[index].samples);
    hf_vector_deinit(&sums->tracks);
    hf_map_deinit(&sums->track_by_thread);
}

hf_error *hf_stack_sums_find(hf_stack_sums *sums, const hf_stack *stack, size_t *row_out)
{
    hf_stack_id id;
    HF_TRY(hf_stack_builder_add(&sums->stacks, stack, &id));
    HF_TRY(hf_vector_extend(&sums->row_of_stack, (size_t)id + 1));
    if (sums->row_of_stack.items[id] == 0) {
        HF_TRY(hf_vector_push(&sums->rows, (hf_stack_row){.stack = id}));
        sums->row_of_stack.items[id] = (uint32_t)sums->rows.count;
    }
    *row_out = sums->row_of_stack.items[id] - 1;
    return NULL;
}

uint64_t hf_measure_apply(const hf_measure *measure, double sum)
{
    double value = round(sum * measure->scale);
    if (!(value > 0))
        return 0;
    return value < (double)INT64_MAX ? (uint64_t)value : INT64_MAX;
}

void hf_stack_sums_describe(hf_stack_sums *sums, const hf_choice *choice)
{
    const hf_profile *profile = &choice->source->profile;
    sums->source = choice->source;
    sums->cpu = hf_choice_is_cpu(choice);
    if (sums->cpu) {
        sums->measures[HF_CPU_SAMPLES] = (hf_measure){"samples", "count", 1};
        sums->measures[HF_CPU_TIME] = (hf_measure){"cpu", "nanoseconds", (double)profile->cpu_period_ns};
        sums->main_measure = profile->cpu_period_ns ? HF_CPU_TIME : HF_CPU_SAMPLES;
        sums->measure_count = sums->main_measure + 1;
        return;
    }

    double bytes = hf_profile_bytes_per_sample(profile);
    if (hf_choice_is_census(choice)) {
        sums->measures[sums->measure_count++] = (hf_measure){"inuse_space", "bytes", bytes};
        return;
    }
    sums->measures[HF_ALLOCATED_BLOCKS] = (hf_measure){"alloc_objects", "count", 1};
    sums->measures[HF_ALLOCATED_BYTES] = (hf_measure){"alloc_space", "bytes", bytes};
    sums->measures[HF_LIVE_BLOCKS] = (hf_measure){"inuse_objects", "count", 1};
    sums->measures[HF_LIVE_BYTES] = (hf_measure){"inuse_space", "bytes", bytes};
    sums->measure_count = HF_MAX_MEASURES;
    sums->main_measure = choice->bounds.filter->at.kind == HF_MOMENT_NONE ? HF_ALLOCATED_BYTES : HF_LIVE_BYTES;
}

static hf_error *add_to_track(hf_stack_sums *sums, const hf_block *block, size_t row, uint64_t samples)
{
    if (!sums->keeps_order)
        return NULL;
    uint64_t *number = hf_map_slot(&sums->track_by_thread, hf_pair(block->process, block->thread));
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0) {
        HF_TRY(hf_vector_push(&sums->tracks, (hf_sample_track){block->process, block->thread}));
        *number = sums->tracks.count;
    }
    hf_sample_track *track = &sums->tracks.items[*number - 1];
    return hf_vector_push(&track->samples, (hf_timed_sample){block->start.time, sums->rows.items[row].stack, samples});
}

/* Each word is sampled alike, so the bytes that a sample stands for, over the block's size, estimate the blocks. */
hf_error *hf_stack_sums_share(hf_stack_sums *sums, const hf_allocation *allocation, hf_row_share *share_out)
{
    const hf_profile *profile = &sums->source->profile;
    hf_block block = hf_block_of_allocation(profile, allocation, 0);
    share_out->samples = (double)allocation->samples;
    share_out->blocks = share_out->samples * hf_profile_bytes_per_sample(profile) / (double)HF_MAX(block.bytes, 1);
    HF_TRY(hf_stack_sums_find(sums, &allocation->stack, &share_out->row));
    return add_to_track(sums, &block, share_out->row, allocation->samples);
}

hf_error *hf_stack_sums_add_cpu_sample(hf_stack_sums *sums, const hf_cpu_sample *sample)
{
    size_t row;
    HF_TRY(hf_stack_sums_find(sums, &sample->stack, &row));
    sums->rows.items[row].sums[HF_CPU_SAMPLES] += (double)sample->samples;
    sums->rows.items[row].sums[HF_CPU_TIME] += (double)sample->samples;
    hf_block block = hf_block_of_cpu_sample(sample, 0);
    return add_to_track(sums, &block, row, sample->samples);
}

typedef struct {
    hf_stack_sums *sums;
    size_t bytes_measure;
} gatherer;

static hf_error *on_allocation(void *context, const hf_allocation *allocation, uint64_t *tag_out)
{
    const gatherer *state = context;
    hf_row_share share;
    *tag_out = 0;
    HF_TRY(hf_stack_sums_share(state->sums, allocation, &share));
    double *sums = state->sums->rows.items[share.row].sums;
    sums[state->bytes_measure] += share.samples;
    if (state->bytes_measure > 0)
        sums[state->bytes_measure - 1] += share.blocks;
    state->sums->to = HF_MAX(state->sums->to, allocation->time);
    return NULL;
}

static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *sample)
{
    const gatherer *state = context;
    state->sums->to = HF_MAX(state->sums->to, sample->time);
    return hf_stack_sums_add_cpu_sample(state->sums, sample);
}

static hf_error *add_choice(hf_stack_sums *sums, const hf_choice *choice, hf_stack_form form, size_t bytes_measure)
{
    gatherer state = {sums, bytes_measure};
    HF_TRY(hf_choice_read(choice, &(hf_chosen_sink){&state, form, on_allocation, on_cpu_sample}));
    sums->from = HF_MIN(choice->bounds.earliest_start.time, sums->to);
    return NULL;
}

hf_error *hf_stack_sums_gather(hf_stack_sums *sums, const hf_choice *choice, hf_stack_form form)
{
    hf_stack_sums_describe(sums, choice);
    return add_choice(sums, choice, form, sums->main_measure);
}

hf_error *hf_stack_sums_gather_all(hf_stack_sums *sums, const hf_choice *choice, hf_stack_form form)
{
    HF_TRY(hf_stack_sums_gather(sums, choice, form));
    if (sums->measure_count < HF_MAX_MEASURES)
        return NULL;

    bool has_moment = sums->main_measure == HF_LIVE_BYTES;
    hf_filter filter = *choice->bounds.filter;
    filter.at = (hf_moment){.kind = has_moment ? HF_MOMENT_NONE : HF_MOMENT_END};
    hf_choice other = {choice->source, hf_filter_bind(&filter, choice->bounds.peak), choice->frames};
    other.bounds.latest_start = choice->bounds.latest_start;
    other.bounds.needs_start = true;
    return add_choice(sums, &other, form, has_moment ? HF_ALLOCATED_BYTES : HF_LIVE_BYTES);
}
