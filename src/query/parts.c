#include "query/parts.h"

#include "query/timeline.h"

static hf_error *load_samples(hf_session_file *file, const void *context, hf_samples *samples)
{
    (void)context;
    const hf_store *store;
    *samples = (hf_samples){.source = file->source, .in_memory = file->is_kept};
    for (hf_measure measure = 0; file->is_kept && measure < HF_MEASURE_COUNT; measure++) {
        if (hf_profile_has(&file->source->profile, measure))
            HF_TRY(hf_samples_store(samples, measure, &store));
    }
    return NULL;
}

static size_t count_events(const hf_samples *samples)
{
    size_t count = 0;
    for (const hf_store *store = samples->stores; store < samples->stores + HF_MEASURE_COUNT; store++)
        count += store->count + store->ended.count + store->gauges.count;
    return count;
}

static hf_error *refresh_samples(hf_session_file *file, void *samples, bool *has_changed, bool *stays_out)
{
    (void)file;
    size_t known = count_events(samples);
    HF_TRY(hf_samples_refresh(samples));
    *has_changed |= count_events(samples) != known;
    *stays_out = true;
    return NULL;
}

HF_DEFINE_LASTING_PART(samples_part, hf_samples, load_samples, hf_samples_deinit, refresh_samples)

hf_error *hf_session_samples(hf_session_file *file, hf_samples **samples_out)
{
    return samples_part(file, HF_NO_KEY, NULL, samples_out);
}

static hf_error *load_history(hf_session_file *file, const void *context, hf_process_history *history)
{
    (void)context;
    return hf_process_history_load(file->source, file->live.is_followed, history);
}

static hf_error *refresh_history(hf_session_file *file, void *value, bool *has_changed, bool *stays_out)
{
    (void)file;
    hf_process_history *history = value;
    size_t known = history->readings.count;
    HF_TRY(hf_process_history_catch_up(history, stays_out));
    *has_changed |= !*stays_out || history->readings.count != known;
    return NULL;
}

HF_DEFINE_LASTING_PART(history_part, hf_process_history, load_history, hf_process_history_deinit, refresh_history)

hf_error *hf_session_process_history(hf_session_file *file, const hf_process_history **history_out)
{
    hf_process_history *history;
    hf_error *error = history_part(file, HF_NO_KEY, NULL, &history);
    *history_out = history;
    return error;
}

hf_error *hf_session_add_info(hf_session_file *file, const hf_settings *settings, hf_info *info)
{
    hf_samples *samples;
    hf_totals totals;
    hf_process_set_deinit(&info->processes);
    HF_TRY(hf_process_set_parse(settings, file->source, &info->processes));
    HF_TRY(hf_session_samples(file, &samples));
    if (file->is_kept && !info->processes.chosen && (file->source->profile.contents & HF_HAS_TIMELINE)) {
        const hf_timeline *timeline;
        HF_TRY(hf_samples_sampled_totals(samples, NULL, &totals));
        HF_TRY(hf_session_timeline(file, &timeline));
        totals.timeline = timeline->totals;
    } else {
        HF_TRY(hf_samples_totals(samples, &info->processes, &totals));
    }
    return hf_info_add(info, &file->source->profile, &totals);
}

typedef struct {
    size_t index;
    unsigned parts;
} heap_choice;

static hf_error *load_heap(hf_session_file *file, const heap_choice *choice, hf_heap **heap_out)
{
    return hf_heap_open(file->source, choice->index, choice->parts, heap_out);
}

static void close_heap(hf_heap **heap)
{
    hf_heap_close(*heap);
}

/* A snapshot never changes, but what a recording gains after its program's end is the names. */
/* NOLINTNEXTLINE(readability-non-const-parameter): hf_part_type sets the signature. */
static hf_error *refresh_heap(hf_session_file *file, void *heap, bool *has_changed, bool *stays_out)
{
    (void)heap;
    *stays_out = !*has_changed || hf_profile_running(&file->source->profile);
    return NULL;
}

HF_DEFINE_LASTING_PART(heap_part, hf_heap *, load_heap, close_heap, refresh_heap)

hf_error *hf_session_heap(hf_session_file *file, const hf_settings *settings, unsigned parts, hf_heap **heap_out)
{
    heap_choice choice = {.parts = file->is_kept ? parts | HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS : parts};
    choice.parts &= ~(unsigned)HF_GRAPH_CONTENTS;
    HF_TRY(hf_snapshot_choose(file->source, settings, "at", &choice.index));

    /* In a recording that grows, a snapshot's index may change. */
    const hf_snapshot_entry *entry = &file->source->profile.snapshots.items[choice.index];
    const uint64_t key[] = {entry->process, entry->time, file->live.is_followed ? 0 : choice.index, choice.parts};
    hf_heap **heap;
    HF_TRY(heap_part(file, (hf_slice){(const char *)key, sizeof key}, &choice, &heap));
    (*heap)->snapshot = choice.index;
    *heap_out = *heap;
    if (parts & HF_GRAPH_CONTENTS)
        HF_TRY(hf_heap_need_contents(*heap));
    return hf_heap_rule_owners(*heap, settings, (hf_owner_rules){0});
}
