#include "export/intervals.h"

#include "base/units.h"

typedef struct hf_interval_cutter {
    hf_intervals *intervals;
    hf_stack_export stacks;
    hf_sample_stream *stream;
    uint64_t samples;
} cutter;

uint64_t hf_interval_end(const hf_profile *profile, uint64_t period, uint64_t time)
{
    uint64_t rest = period - (profile->start_unix_ns % period + time % period) % period;
    return time + HF_MIN(rest, UINT64_MAX - time);
}

static hf_error *close_interval(cutter *state, uint64_t end)
{
    hf_intervals *intervals = state->intervals;
    state->stacks.from = intervals->from;
    state->stacks.to = end;
    HF_TRY(intervals->visit(intervals->context, &state->stacks));
    intervals->from = end;
    intervals->covered_samples = state->samples;

    /* What is live stays. */
    const hf_stack_table *table = &state->stacks.table;
    for (size_t row = 0; row < table->rows.count; row++)
        memset(hf_stack_table_sums(table, row), 0, HF_MIN(table->column_count, HF_LIVE_BLOCKS) * sizeof(double));
    return NULL;
}

static hf_error *check_length(const cutter *state)
{
    const hf_intervals *intervals = state->intervals;
    uint64_t length = intervals->to - HF_MIN(intervals->from, intervals->to);
    if (length / intervals->period < HF_MAX_INTERVALS)
        return NULL;
    return hf_error_create(HF_ERROR_LIMIT, "%s: %s would make over %s intervals of %s; choose longer ones",
                           state->stacks.name, hf_format_duration(length).text, hf_format_count(HF_MAX_INTERVALS).text,
                           hf_format_duration(intervals->period).text);
}

static hf_error *advance(cutter *state, uint64_t time)
{
    hf_intervals *intervals = state->intervals;
    if (intervals->is_final && time > intervals->to) {
        intervals->to = time;
        HF_TRY(check_length(state));
    }
    for (;;) {
        uint64_t end = hf_interval_end(state->stacks.profile, intervals->period, intervals->from);
        if (end > time || end > intervals->to || end == intervals->from)
            return NULL;
        HF_TRY(close_interval(state, end));
    }
}

/* Whether the samples belong to an interval that is yet to be visited. */
static bool count_samples(cutter *state, uint64_t time, uint64_t samples)
{
    state->samples += samples;
    if (time >= state->intervals->from)
        return true;
    state->intervals->earlier_samples = state->samples;
    state->intervals->covered_samples = state->samples;
    return false;
}

/* The tag is the stack. */
static hf_error *on_start(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *tag_out)
{
    cutter *state = context;
    hf_stack_table *table = &state->stacks.table;
    hf_stack_id id;
    double *sums;
    HF_TRY(advance(state, sample->start.time));
    HF_TRY(hf_stack_builder_add(&table->builder, stack, &id));
    HF_TRY(hf_stack_table_row(table, id, &sums));
    *tag_out = id;

    bool is_new = !(sample->flags & HF_SAMPLE_CARRIED) && count_samples(state, sample->start.time, sample->count);
    if (state->stacks.measure == HF_MEASURE_CPU) {
        sums[0] += is_new ? (double)sample->count : 0;
        return NULL;
    }
    double blocks = hf_sample_blocks(sample, table->scales[HF_LIVE_BYTES]);
    sums[HF_LIVE_BLOCKS] += blocks;
    sums[HF_LIVE_BYTES] += (double)sample->count;
    if (is_new) {
        sums[HF_ALLOCATED_BLOCKS] += blocks;
        sums[HF_ALLOCATED_BYTES] += (double)sample->count;
    }
    return NULL;
}

static hf_error *on_end(void *context, const hf_sample *sample, uint64_t stack)
{
    cutter *state = context;
    hf_stack_table *table = &state->stacks.table;
    double *sums;
    if (!hf_sample_has_ended(sample))
        return NULL;
    HF_TRY(advance(state, sample->end.time));
    HF_TRY(hf_stack_table_row(table, (hf_stack_id)stack, &sums));
    sums[HF_LIVE_BYTES] -= (double)sample->count;
    sums[HF_LIVE_BLOCKS] -= hf_sample_blocks(sample, table->scales[HF_LIVE_BYTES]);
    if (sums[HF_LIVE_BYTES] <= 0)
        sums[HF_LIVE_BLOCKS] = 0;
    return NULL;
}

void hf_intervals_rewind(hf_intervals *intervals)
{
    hf_bookmark_deinit(&intervals->bookmark);
    if (!intervals->cutter)
        return;
    hf_sample_stream_destroy(intervals->cutter->stream);
    hf_stack_export_deinit(&intervals->cutter->stacks);
    hf_free(intervals->cutter);
    intervals->cutter = NULL;
}

static hf_error *begin(hf_intervals *intervals, hf_selection *selection)
{
    cutter *state = intervals->cutter = hf_new(cutter);
    if (!state)
        return &hf_out_of_memory;
    state->intervals = intervals;
    intervals->covered_samples = 0;
    hf_stack_export_init(&state->stacks, selection, true);
    state->stacks.main_column = state->stacks.table.column_count - 1;
    selection->bounds.without_carried = false;
    return hf_sample_stream_create(selection->source, &selection->bounds, &selection->filter.frames,
                                   &(hf_sample_sink){state, HF_SHOW_LOCATIONS, on_start, on_end}, &state->stream);
}

static hf_error *cut(hf_intervals *intervals, hf_selection *selection)
{
    if (!intervals->cutter)
        HF_TRY(begin(intervals, selection));
    HF_TRY(check_length(intervals->cutter));
    intervals->earlier_samples = 0;
    intervals->bookmark.until = intervals->is_final ? UINT64_MAX : intervals->to;
    return hf_sample_stream_resume(intervals->cutter->stream, selection->source, &intervals->bookmark);
}

hf_error *hf_intervals_read(hf_intervals *intervals, hf_selection *selection)
{
    HF_TRY(cut(intervals, selection));
    if (intervals->bookmark.is_overtaken) {
        hf_intervals_rewind(intervals);
        HF_TRY(cut(intervals, selection));
    }
    HF_TRY(advance(intervals->cutter, intervals->to));
    if (!intervals->is_final || intervals->to < intervals->from)
        return NULL;
    return close_interval(intervals->cutter, intervals->to + (intervals->to < UINT64_MAX));
}
