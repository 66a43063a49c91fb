#include "analysis/process/history.h"

#include "analysis/select/live_blocks.h"
#include "analysis/stacks/scale.h"

typedef struct {
    uint64_t samples; /* of the blocks that are followed */
    uint64_t most_samples;
    uint64_t time_of_most;
    uint64_t highest_gauge;
    bool has_surveys;
} process_state;

typedef struct {
    hf_process_history *history;
    hf_scale scale;
    hf_vector(process_state) processes;
    hf_live_blocks blocks; /* their samples: in one reading of the file the declared ones, in another C's */
    size_t next_reading;   /* to get its native bytes */
    uint64_t latest;       /* the time of the last of C's events */
    hf_bookmark bookmark;
} loader;

typedef struct hf_history_loaders {
    bool resumes;
    loader surveys;
    loader native;
} loaders;

static hf_estimate estimate(hf_scale scale, uint64_t samples)
{
    double bytes = (double)samples * scale.per_sample;
    return (hf_estimate){bytes, bytes * scale.per_sample};
}

static hf_error *on_allocation(void *context, const hf_allocation *allocation)
{
    loader *state = context;
    if (allocation->heap < HF_HEAP_EXTERNAL || allocation->process >= state->processes.count)
        return NULL;
    process_state *process = &state->processes.items[allocation->process];
    process->samples += allocation->samples;
    if (process->samples > process->most_samples) {
        process->most_samples = process->samples;
        process->time_of_most = allocation->time;
    }
    return hf_live_blocks_add(&state->blocks, allocation->process, allocation->id, allocation->samples);
}

static hf_error *on_collection(void *context, const hf_block_event *event)
{
    loader *state = context;
    uint64_t samples;
    if (hf_live_blocks_remove(&state->blocks, event, &samples))
        state->processes.items[event->process].samples -= samples;
    return NULL;
}

static hf_error *on_survey(void *context, const hf_survey *survey)
{
    loader *state = context;
    if (survey->process >= state->processes.count)
        return NULL;
    process_state *process = &state->processes.items[survey->process];
    process->has_surveys = true;
    return hf_vector_push(&state->history->readings,
                          (hf_process_reading){*survey, estimate(state->scale, process->samples)});
}

static hf_error *on_gauge(void *context, const hf_gauge *gauge)
{
    loader *state = context;
    process_state *process = gauge->process < state->processes.count ? &state->processes.items[gauge->process] : NULL;
    if (!process || process->has_surveys || gauge->resident_bytes <= process->highest_gauge)
        return NULL;
    process->highest_gauge = gauge->resident_bytes;
    hf_survey survey = {gauge->time, gauge->process, .bytes[HF_SURVEY_RESIDENT] = gauge->resident_bytes};
    return hf_vector_push(&state->history->readings, (hf_process_reading){survey});
}

static void complete_readings_before(loader *state, uint64_t time)
{
    state->latest = time;
    for (; state->next_reading < state->history->readings.count; state->next_reading++) {
        hf_process_reading *reading = &state->history->readings.items[state->next_reading];
        if (reading->survey.time >= time)
            return;
        process_state *process = &state->processes.items[reading->survey.process];
        reading->native = estimate(state->scale, process->samples);
        reading->native_high = estimate(state->scale, process->most_samples).bytes;
        reading->native_high_time = process->time_of_most;
        process->most_samples = process->samples;
        process->time_of_most = reading->survey.time;
    }
}

static hf_error *on_native_allocation(void *context, const hf_allocation *allocation)
{
    complete_readings_before(context, allocation->time);
    return on_allocation(context, allocation);
}

static hf_error *on_native_collection(void *context, const hf_block_event *event)
{
    complete_readings_before(context, event->time);
    return on_collection(context, event);
}

static hf_error *read_events(loader *state, uint64_t until, hf_sink sink)
{
    hf_source *source = state->history->source;
    sink.context = state;
    sink.skip_stacks = true;
    state->bookmark.until = until;
    HF_TRY(hf_vector_extend(&state->processes, source->profile.processes.count));
    return hf_source_read_from(source, state->history->loaders->resumes ? &state->bookmark : NULL, &sink);
}

/* More of C's events may yet come before the last readings, so these are completed on a copy of the state. */
static hf_error *complete_last_readings(const loader *state)
{
    loader copy = {state->history, state->scale, .next_reading = state->next_reading};
    copy.processes.items = hf_array_new(process_state, state->processes.count + 1);
    if (!copy.processes.items)
        return &hf_out_of_memory;
    for (size_t index = 0; index < state->processes.count; index++)
        copy.processes.items[index] = state->processes.items[index];
    complete_readings_before(&copy, UINT64_MAX);
    hf_free(copy.processes.items);
    return NULL;
}

/* C's events have a writer of their own, and must not get ahead of the surveys. */
static hf_error *read_on(hf_process_history *history, bool *is_whole_out)
{
    const hf_source *source = history->source;
    loaders *both = history->loaders;
    hf_sink surveys = {
        .allocation = on_allocation, .collection = on_collection, .gauge = on_gauge, .survey = on_survey};
    hf_sink native = {.is_native = true, .allocation = on_native_allocation, .collection = on_native_collection};
    size_t known = history->readings.count;
    HF_TRY(
        read_events(&both->surveys, source->profile.processes.count > 1 ? source->settled_time : UINT64_MAX, surveys));
    *is_whole_out =
        !both->surveys.bookmark.is_overtaken &&
        (known == history->readings.count || history->readings.items[known].survey.time >= both->native.latest);
    if (!history->has_native || !*is_whole_out)
        return NULL;
    HF_TRY(read_events(&both->native, source->settled_time, native));
    *is_whole_out = !both->native.bookmark.is_overtaken;
    return complete_last_readings(&both->native);
}

static void free_loaders(hf_process_history *history)
{
    loader *each[] = {&history->loaders->surveys, &history->loaders->native};
    for (size_t index = 0; index < HF_COUNT(each); index++) {
        hf_vector_deinit(&each[index]->processes);
        hf_live_blocks_deinit(&each[index]->blocks);
        hf_bookmark_deinit(&each[index]->bookmark);
    }
    hf_free(history->loaders);
    history->loaders = NULL;
}

hf_error *hf_process_history_load(hf_source *source, bool resumes, hf_process_history *history)
{
    const hf_profile *profile = &source->profile;
    history->source = source;
    history->has_native = profile->contents & HF_HAS_NATIVE;
    if (strcmp(profile->format, "holdfast") != 0)
        return NULL;
    history->loaders = hf_new(loaders);
    if (!history->loaders)
        return &hf_out_of_memory;
    *history->loaders = (loaders){resumes,
                                  {history, hf_scale_of_rate(profile->sample_rate, profile->word_size)},
                                  {history, hf_scale_of_rate(profile->native_rate, profile->word_size)}};
    bool is_whole;
    hf_error *error = read_on(history, &is_whole);
    if (!resumes)
        free_loaders(history);
    return error;
}

hf_error *hf_process_history_catch_up(hf_process_history *history, bool *is_whole_out)
{
    *is_whole_out = false;
    return history->loaders ? read_on(history, is_whole_out) : NULL;
}

void hf_process_history_deinit(hf_process_history *history)
{
    if (history->loaders)
        free_loaders(history);
    hf_vector_deinit(&history->readings);
}

const hf_process_reading *hf_process_history_at(const hf_process_history *history, uint32_t process, uint64_t time)
{
    for (size_t index = history->readings.count; index-- > 0;) {
        const hf_process_reading *reading = &history->readings.items[index];
        if (reading->survey.process == process && reading->survey.time <= time &&
            hf_reading_has(reading, HF_SURVEY_HAS_HEAPS))
            return reading;
    }
    return NULL;
}
