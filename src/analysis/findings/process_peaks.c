#include "analysis/findings/process_peaks.h"

/* Garbage alone can make the samples rise by half between two collections. */
#define MISSED_RATIO 1.5
#define MISSED_BYTES 1e6
#define MISSED_ERRORS 1.5 /* three standard errors */

typedef struct {
    hf_process_peaks *peaks; /* by process */
    hf_u64_vector live;
} tracker;

static void note_level(const tracker *state, uint32_t process, uint64_t time)
{
    hf_process_peak *peak = &state->peaks->items[process];
    uint64_t live = state->live.items[process];
    if (peak->largest && time <= peak->largest->time)
        peak->samples_at_largest = live;
    if (live > peak->peak_samples) {
        peak->peak_samples = live;
        peak->peak_time = time;
    }
}

static hf_error *start(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *tag)
{
    (void)stack;
    tracker *state = context;
    if (sample->process >= state->live.count) {
        *tag = HF_UNTAGGED;
        return NULL;
    }
    state->live.items[sample->process] += sample->count;
    note_level(state, sample->process, sample->start.time);
    return NULL;
}

static hf_error *end(void *context, const hf_sample *sample, uint64_t tag)
{
    (void)tag;
    tracker *state = context;
    state->live.items[sample->process] -= sample->count;
    if (sample->flags & HF_SAMPLE_COLLECTED)
        note_level(state, sample->process, sample->end.time);
    return NULL;
}

static hf_error *follow_samples(hf_samples *samples, const hf_settings *settings, hf_process_peaks *peaks)
{
    tracker state = {peaks};
    hf_selection selection = {0};
    hf_error *error = hf_vector_extend(&state.live, peaks->count);
    if (!error)
        error = hf_selection_open(samples, settings, (hf_setting){"live", ".."}, &selection);
    if (!error)
        error =
            hf_selection_read(&selection, &(hf_sample_sink){&state, HF_SHOW_NOTHING, start, end, .judges_ends = true});
    hf_selection_close(&selection);
    hf_vector_deinit(&state.live);
    return error;
}

static int compare_peaks(const void *left_item, const void *right_item)
{
    const hf_process_peak *left = left_item;
    const hf_process_peak *right = right_item;
    int order = HF_COMPARE(right->bytes, left->bytes);
    return order ? order : HF_COMPARE(left->process, right->process);
}

static void rank_chosen(const hf_profile *profile, const hf_process_set *chosen, hf_process_peaks *peaks)
{
    double per_sample = hf_scale_of(profile, HF_MEASURE_ALLOCATIONS).per_sample;
    size_t kept = 0;
    for (uint32_t process = 0; process < peaks->count; process++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a vector with a count has items */
        hf_process_peak peak = peaks->items[process];
        peak.process = process;
        peak.bytes = peak.largest ? (double)peak.largest->total_bytes : (double)peak.peak_samples * per_sample;
        if (hf_process_set_has(chosen, process))
            peaks->items[kept++] = peak;
    }
    peaks->count = kept;
    hf_vector_sort(peaks, compare_peaks);
}

hf_error *hf_process_peaks_compute(hf_samples *samples, const hf_settings *settings, hf_process_peaks *peaks)
{
    const hf_profile *profile = &samples->source->profile;
    HF_TRY(hf_vector_extend(peaks, profile->processes.count));
    for (size_t index = 0; index < profile->snapshots.count; index++) {
        const hf_snapshot_entry *snapshot = &profile->snapshots.items[index];
        hf_process_peak *peak = snapshot->process < peaks->count ? &peaks->items[snapshot->process] : NULL;
        if (peak && (!peak->largest || snapshot->total_bytes > peak->largest->total_bytes))
            peak->largest = snapshot;
    }
    if (profile->contents & HF_HAS_ALLOCATIONS)
        HF_TRY(follow_samples(samples, settings, peaks));

    hf_process_set chosen = {0};
    hf_error *error = hf_process_set_parse(settings, samples->source, &chosen);
    if (!error)
        rank_chosen(profile, &chosen, peaks);
    hf_process_set_deinit(&chosen);
    return error;
}

bool hf_process_peak_was_missed(const hf_profile *profile, const hf_process_peak *peak, uint64_t minor_heaps)
{
    hf_scale scale = hf_scale_of(profile, HF_MEASURE_ALLOCATIONS);
    double rise = (double)(peak->peak_samples - peak->samples_at_largest);
    return peak->largest && (double)peak->peak_samples > MISSED_RATIO * (double)peak->samples_at_largest &&
           (rise - hf_scale_error(scale, peak->peak_samples) * MISSED_ERRORS) * scale.per_sample >
               MISSED_BYTES + (double)minor_heaps;
}
