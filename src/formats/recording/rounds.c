#include "formats/recording/rounds.h"

#include "formats/recording/installed_files.h"
#include "formats/recording/peak_beside.h"
#include "formats/recording/process_reader.h"
#include "formats/recording/running.h"
#include "formats/recording/snapshot_reader.h"

static hf_error *read_new_chunks(hf_recording *recording, bool had_values)
{
    const hf_source *source = recording->source;
    HF_TRY(hf_recording_read_processes(recording));
    HF_TRY(hf_recording_add_peaks(recording));
    if (!had_values)
        hf_warn_of_contents(source, source->warnings);
    if (hf_profile_running(&source->profile))
        hf_note_running(source->warnings, source->name);
    HF_TRY(hf_recording_read_installed_files(recording));
    return hf_recording_list_snapshots(recording);
}

hf_error *hf_recording_read_round(hf_recording *recording)
{
    HF_TRY(read_new_chunks(recording, false));
    hf_recording_end_round(recording);
    recording->grown_at = hf_monotonic_ns();
    return NULL;
}

/* Whether what was worked out from the events so far still means the same. */
static bool has_same_terms(const hf_profile *before, const hf_profile *after)
{
    return before->contents == after->contents && before->start_unix_ns == after->start_unix_ns &&
           before->sample_rate == after->sample_rate && before->native_rate == after->native_rate &&
           before->word_size == after->word_size && before->cpu_period_ns == after->cpu_period_ns &&
           before->is_continued == after->is_continued;
}

static bool has_news(const hf_recording *recording)
{
    for (size_t index = 0; index < recording->processes.count; index++) {
        const hf_recorded_process *process = &recording->processes.items[index];
        if (process->known_chunks < process->chunks.count || process->has_stopped || process->has_lost_chunks)
            return true;
    }
    return false;
}

/* Our clock may not be the writers', so it only tells how long all of them have been silent. */
static uint64_t settled_time(const hf_recording *recording)
{
    const hf_source *source = recording->source;
    if (!hf_profile_running(&source->profile) || hf_monotonic_ns() - recording->grown_at >= HF_WRITING_DELAY)
        return UINT64_MAX;
    return source->latest_time - HF_MIN(source->latest_time, HF_WRITING_DELAY);
}

hf_error *hf_recording_refresh(hf_recording *recording, hf_source_change *change_out)
{
    hf_source *source = recording->source;
    const hf_profile before = source->profile;
    uint64_t last_offset = recording->last_offset;
    hf_recording_find_stopped(recording);
    HF_TRY(hf_recording_scan_on(recording));
    if (!recording->is_stale)
        HF_TRY(read_new_chunks(recording, before.has_values));
    recording->is_stale |= !has_same_terms(&before, &source->profile);

    bool has_grown = recording->last_offset != last_offset;
    *change_out = recording->is_stale                ? HF_SOURCE_STALE
                  : has_grown || has_news(recording) ? HF_SOURCE_GREW
                                                     : HF_SOURCE_SAME;
    hf_recording_end_round(recording);
    recording->grown_at = has_grown ? hf_monotonic_ns() : recording->grown_at;
    source->settled_time = settled_time(recording);
    return NULL;
}
