#include "render/info.h"

#include "render/figures.h"

static json_t *set_count(json_t *object, const char *key, uint64_t count)
{
    return hf_json_set(object, key, json_integer((json_int_t)HF_MIN(count, (uint64_t)INT64_MAX)));
}

static json_t *set_time(json_t *object, const char *key, uint64_t nanoseconds)
{
    return set_count(object, key, nanoseconds / 1000);
}

static json_t *set_name(json_t *object, const char *key, const hf_info *info, hf_string_id name)
{
    return hf_json_set(object, key, hf_json_name(hf_code_name(&info->source->profile.code, name)));
}

static json_t *set_selector(json_t *object, const char *key, const hf_info *info, uint32_t process)
{
    return hf_json_set(object, key, json_string(hf_process_selector(&info->source->profile, process).text));
}

static json_t *set_pid(json_t *object, const hf_info *info, uint32_t process)
{
    return set_count(
        object, "pid",
        process < info->source->profile.processes.count ? info->source->profile.processes.items[process].pid : 0);
}

static json_t *process_json(const hf_info *info, uint32_t index)
{
    const hf_process *process = &info->source->profile.processes.items[index];
    json_t *object = set_selector(set_count(json_object(), "pid", process->pid), "selector", info, index);
    object = set_count(object, "parent_pid", process->parent_pid);
    object = set_time(object, "start_time_us", process->start_time);
    object = hf_json_set(object, "replaced", json_boolean(process->replaced));
    if (process->is_running)
        object = hf_json_set(object, "running", json_true());
    object = set_name(object, "executable", info, process->executable);
    object = set_name(object, "command_line", info, process->command_line);
    object = set_name(object, "host", info, process->host);
    object = set_name(object, "runtime", info, process->runtime);
    object = set_name(object, "gc_settings", info, process->gc_settings);
    return set_name(object, "context", info, process->context);
}

static json_t *processes_json(const hf_info *info)
{
    json_t *array = json_array();
    for (uint32_t index = 0; index < info->source->profile.processes.count; index++) {
        if (hf_process_set_has(&info->processes, index))
            array = hf_json_append(array, process_json(info, index));
    }
    return array;
}

json_t *hf_moment_spelling_json(const hf_profile *profile, const hf_named_moment *named)
{
    hf_buffer moment = {0};
    hf_moment_append_spelling(profile, named, &moment);
    const char *spelling = hf_buffer_text(&moment);
    json_t *string = moment.failed ? NULL : hf_json_name(spelling);
    hf_buffer_deinit(&moment);
    return string;
}

static json_t *moment_json(const hf_info *info, const hf_named_moment *named)
{
    const hf_profile *profile = &info->source->profile;
    json_t *object = hf_json_set(json_object(), "name", hf_json_name(hf_moment_name(profile, named->moment)));
    object = set_time(object, "time_us", named->moment.time);
    object = hf_json_set(object, "moment", hf_moment_spelling_json(profile, named));
    object = set_pid(object, info, hf_moment_process(profile, named->moment));
    object = set_selector(object, "process", info, hf_moment_process(profile, named->moment));
    if (named->moment.kind != HF_MOMENT_SNAPSHOT)
        return object;

    const hf_snapshot_entry *snapshot = &profile->snapshots.items[named->moment.index];
    if (snapshot->has_contents)
        object = hf_json_set(object, "has_contents", json_true());
    object = set_count(object, "total_blocks", snapshot->total_blocks);
    return set_count(object, "total_bytes", snapshot->total_bytes);
}

static json_t *moments_json(const hf_info *info, hf_moment_kind kind)
{
    json_t *array = json_array();
    for (size_t index = 0; info->source && index < info->moments.count; index++) {
        if (info->moments.items[index].moment.kind == kind)
            array = hf_json_append(array, moment_json(info, &info->moments.items[index]));
    }
    return array;
}

/* What is known of the peak of one file. */
static json_t *set_peak(json_t *object, const hf_allocation_totals *totals)
{
    object = set_time(object, "peak_time_us", totals->peak.time);
    if (totals->peak_heap_bytes)
        object = set_count(object, "peak_heap_bytes", totals->peak_heap_bytes);
    if (totals->peak_resident_bytes)
        object = set_count(object, "peak_resident_bytes", totals->peak_resident_bytes);
    return object;
}

static json_t *allocations_json(const hf_info *info, bool is_native)
{
    const hf_allocation_totals *totals = is_native ? &info->totals.native : &info->totals.allocations;
    hf_scale scale = is_native ? info->native_scale : info->allocation_scale;
    json_t *object = set_count(json_object(), "alloc_events", totals->alloc_events);
    object = set_count(object, "promote_events", totals->promote_events);
    object = set_count(object, "collect_events", totals->collect_events);
    object = hf_json_set_samples(object, "total_", scale, totals->total_samples);
    object = set_count(object, "samples_minor", totals->samples_by_heap[HF_HEAP_MINOR]);
    object = set_count(object, "samples_major", totals->samples_by_heap[HF_HEAP_MAJOR]);
    object = set_count(object, "samples_external", totals->samples_by_heap[HF_HEAP_EXTERNAL]);
    object = set_time(object, "duration_us", totals->duration);
    object = hf_json_set_samples(object, "peak_live_", scale, totals->peak_live_samples);
    object = set_count(object, "live_samples_at_end", totals->live_samples_at_end);
    object = hf_json_set(object, "live_bytes_at_end",
                         hf_json_rounded((double)totals->live_samples_at_end * scale.per_sample));
    if (!info->source)
        return object;
    const hf_profile *profile = &info->source->profile;
    object = hf_json_set(object, "sample_rate", json_real(is_native ? profile->native_rate : profile->sample_rate));
    object = set_count(object, "word_size", info->source->profile.word_size);
    object = set_count(object, "highest_domain", totals->highest_domain);
    return set_peak(object, totals);
}

static json_t *census_json(const hf_info *info)
{
    json_t *object = set_count(json_object(), "peak_bytes", info->census.peak_live_samples);
    object = set_count(object, "bytes_at_end", info->census.live_samples_at_end);
    object = set_time(object, "duration_us", info->census.duration);
    if (info->source && info->source->profile.census_bands)
        object = hf_json_set(object, "bands", json_string(info->source->profile.census_bands));
    return info->source ? set_peak(object, &info->census) : object;
}

static json_t *threads_json(const hf_info *info)
{
    json_t *array = json_array();
    for (size_t index = 0; index < info->source->profile.threads.count; index++) {
        const hf_thread *thread = &info->source->profile.threads.items[index];
        if (!hf_process_set_has(&info->processes, thread->process))
            continue;
        json_t *object = set_name(set_count(json_object(), "id", thread->id), "name", info, thread->name);
        array = hf_json_append(array, set_pid(object, info, thread->process));
    }
    return array;
}

static json_t *cpu_json(const hf_info *info)
{
    const hf_cpu_totals *totals = &info->totals.cpu;
    json_t *object = hf_json_set_samples(json_object(), "", info->cpu_scale, totals->samples);
    object = hf_json_set(object, "complete_stacks",
                         hf_json_rounded((double)totals->complete_stacks / hf_scale_parts(info->cpu_scale)));
    object = set_time(object, "duration_us", totals->duration);
    if (!info->source)
        return object;
    if (info->source->profile.cpu_period_ns)
        object = hf_json_set(object, "period_ns",
                             hf_json_rounded(info->cpu_scale.per_sample * hf_scale_parts(info->cpu_scale)));
    return hf_json_set(object, "threads", threads_json(info));
}

static json_t *timeline_json(const hf_info *info)
{
    const hf_timeline_totals *totals = &info->totals.timeline;
    json_t *object = set_count(json_object(), "events", totals->events);
    object = set_count(object, "tasks", totals->tasks);
    object = set_count(object, "failed", totals->failed);
    object = set_count(object, "unresolved", totals->unresolved);
    object = set_count(object, "lanes", totals->lanes);
    object = set_count(object, "gaps", totals->gaps);
    return set_count(object, "duration_ns", totals->duration);
}

static json_t *set_file(json_t *object, const hf_info *info)
{
    const hf_profile *profile = &info->source->profile;
    object = set_count(object, "format_version", profile->format_version);
    if (profile->start_unix_ns)
        object = set_time(object, "start_unix_us", profile->start_unix_ns);
    if (profile->is_continued)
        object = hf_json_set(object, "continued", json_true());
    if (hf_profile_running(profile))
        object = set_time(object, "recorded_us", info->source->latest_time);
    if (profile->has_values)
        object = hf_json_set(object, "has_contents", json_true());
    return hf_json_set(object, "processes", processes_json(info));
}

static json_t *set_counts(json_t *object, const hf_info *info)
{
    object = set_count(object, "files", info->file_count);
    object = set_count(object, "process_count", info->process_count);
    object = set_count(object, "mark_count", info->mark_count);
    return set_count(object, "snapshot_count", info->snapshot_count);
}

json_t *hf_info_json(const hf_info *info)
{
    json_t *object = hf_json_set(json_object(), "format", json_string(info->format));
    object = info->source ? set_file(object, info) : set_counts(object, info);
    object = hf_json_set(object, "marks", moments_json(info, HF_MOMENT_MARK));
    object = hf_json_set(object, "snapshots", moments_json(info, HF_MOMENT_SNAPSHOT));
    if (info->lacks_blocks)
        object = hf_json_set(
            object, "allocated",
            hf_json_set_total(json_object(), info->allocation_scale, info->totals.allocations.total_samples));
    else if (info->contents & HF_HAS_ALLOCATIONS)
        object = hf_json_set(object, "allocations", allocations_json(info, false));
    if (info->contents & HF_HAS_NATIVE)
        object = hf_json_set(object, "native", allocations_json(info, true));
    if (info->contents & HF_HAS_CPU)
        object = hf_json_set(object, "cpu", cpu_json(info));
    if (info->contents & HF_HAS_TIMELINE)
        object = hf_json_set(object, "timeline", timeline_json(info));
    return info->contents & HF_HAS_CENSUS ? hf_json_set(object, "census", census_json(info)) : object;
}
