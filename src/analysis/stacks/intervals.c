#include "analysis/stacks/intervals.h"

#include "base/units.h"

typedef struct {
    hf_intervals *intervals;
    hf_stack_sums sums;
    uint64_t first_from;
    uint64_t samples;
    hf_vector(hf_row_share) live; /* by tag */
    hf_u64_vector vacant;
} cutter;

uint64_t hf_interval_end(const hf_profile *profile, uint64_t period, uint64_t time)
{
    uint64_t rest = period - (profile->start_unix_ns % period + time % period) % period;
    return time + HF_MIN(rest, UINT64_MAX - time);
}

static hf_error *note_time(void *latest, uint64_t time)
{
    *(uint64_t *)latest = HF_MAX(*(uint64_t *)latest, time);
    return NULL;
}

static hf_error *note_allocation(void *latest, const hf_allocation *allocation)
{
    return note_time(latest, allocation->time);
}

static hf_error *note_block_event(void *latest, const hf_block_event *event)
{
    return note_time(latest, event->time);
}

static hf_error *note_gauge(void *latest, const hf_gauge *gauge)
{
    return note_time(latest, gauge->time);
}

static hf_error *note_cpu_sample(void *latest, const hf_cpu_sample *sample)
{
    return note_time(latest, sample->time);
}

hf_error *hf_last_event_time(hf_source *source, uint64_t *time_out)
{
    *time_out = 0;
    return source->read(source, &(hf_sink){.context = time_out,
                                           .skip_stacks = true,
                                           .allocation = note_allocation,
                                           .promotion = note_block_event,
                                           .collection = note_block_event,
                                           .gauge = note_gauge,
                                           .cpu_sample = note_cpu_sample});
}

static hf_error *close_interval(cutter *state, uint64_t end)
{
    hf_intervals *intervals = state->intervals;
    state->sums.from = intervals->from;
    state->sums.to = end;
    HF_TRY(intervals->visit(intervals->context, &state->sums));
    intervals->from = end;
    intervals->covered_samples = state->samples;

    /* CPU samples have their two measures in the same places. */
    for (size_t index = 0; index < state->sums.rows.count; index++) {
        state->sums.rows.items[index].sums[HF_ALLOCATED_BLOCKS] = 0;
        state->sums.rows.items[index].sums[HF_ALLOCATED_BYTES] = 0;
    }
    return NULL;
}

static hf_error *advance(cutter *state, uint64_t time)
{
    hf_intervals *intervals = state->intervals;
    for (;;) {
        uint64_t end = hf_interval_end(&state->sums.source->profile, intervals->period, intervals->from);
        if (end > time || end > intervals->to || end == intervals->from)
            return NULL;
        HF_TRY(close_interval(state, end));
    }
}

/* Whether the samples belong to an interval that is yet to be visited. */
static bool count_samples(cutter *state, uint64_t time, uint64_t samples)
{
    state->samples += samples;
    if (time >= state->first_from)
        return true;
    state->intervals->earlier_samples = state->samples;
    state->intervals->covered_samples = state->samples;
    return false;
}

static hf_error *on_allocation(void *context, const hf_allocation *allocation, uint64_t *tag_out)
{
    cutter *state = context;
    HF_TRY(advance(state, allocation->time));
    *tag_out = state->vacant.count ? state->vacant.items[--state->vacant.count] : state->live.count;
    HF_TRY(hf_vector_extend(&state->live, (size_t)*tag_out + 1));
    hf_row_share *share = &state->live.items[*tag_out];
    HF_TRY(hf_stack_sums_share(&state->sums, allocation, share));

    double *sums = state->sums.rows.items[share->row].sums;
    sums[HF_LIVE_BLOCKS] += share->blocks;
    sums[HF_LIVE_BYTES] += share->samples;
    if (!allocation->carried && count_samples(state, allocation->time, allocation->samples)) {
        sums[HF_ALLOCATED_BLOCKS] += share->blocks;
        sums[HF_ALLOCATED_BYTES] += share->samples;
    }
    return NULL;
}

static hf_error *on_fate(void *context, uint64_t tag, hf_fate fate, uint64_t time)
{
    cutter *state = context;
    if (fate == HF_FATE_PROMOTED || fate == HF_FATE_LEFT)
        return NULL;
    HF_TRY(advance(state, time));

    const hf_row_share *share = &state->live.items[tag];
    double *sums = state->sums.rows.items[share->row].sums;
    sums[HF_LIVE_BYTES] -= share->samples;
    sums[HF_LIVE_BLOCKS] = sums[HF_LIVE_BYTES] > 0 ? sums[HF_LIVE_BLOCKS] - share->blocks : 0;
    return hf_vector_push(&state->vacant, tag);
}

/* An earlier sample is added without weight, because the next stack builds on its own. */
static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *event)
{
    cutter *state = context;
    HF_TRY(advance(state, event->time));
    hf_cpu_sample sample = *event;
    sample.samples = count_samples(state, event->time, event->samples) ? event->samples : 0;
    return hf_stack_sums_add_cpu_sample(&state->sums, &sample);
}

static hf_error *cut(cutter *state, const hf_choice *choice)
{
    hf_intervals *intervals = state->intervals;
    uint64_t length = intervals->to - HF_MIN(intervals->from, intervals->to);
    if (length / intervals->period >= HF_MAX_INTERVALS)
        return hf_error_create(HF_ERROR_LIMIT, "%s: %s would make over %s intervals of %s; choose longer ones",
                               choice->source->name, hf_format_duration(length).text,
                               hf_format_count(HF_MAX_INTERVALS).text, hf_format_duration(intervals->period).text);

    hf_stack_sums_describe(&state->sums, choice);
    if (!state->sums.cpu)
        state->sums.main_measure = HF_LIVE_BYTES;
    hf_choice with_carried = *choice;
    with_carried.bounds.without_carried = false;
    HF_TRY(hf_choice_read(&with_carried,
                          &(hf_chosen_sink){state, HF_SHOW_LOCATIONS, on_allocation, on_cpu_sample, on_fate}));
    HF_TRY(advance(state, intervals->to));
    if (!intervals->is_final || intervals->to < intervals->from)
        return NULL;
    return close_interval(state, intervals->to + (intervals->to < UINT64_MAX));
}

hf_error *hf_intervals_read(hf_intervals *intervals, const hf_choice *choice)
{
    cutter state = {.intervals = intervals, .first_from = intervals->from};
    intervals->earlier_samples = 0;
    intervals->covered_samples = 0;
    hf_error *error = cut(&state, choice);
    hf_stack_sums_deinit(&state.sums);
    hf_vector_deinit(&state.live);
    hf_vector_deinit(&state.vacant);
    return error;
}
