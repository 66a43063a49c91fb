#include "render/info.h"

#include "render/figures.h"

typedef struct {
    const hf_profile *profile;
    const hf_process_set *processes;
    const hf_totals *totals;
} info;

static json_t *set_count(json_t *object, const char *key, uint64_t count)
{
    return hf_json_set(object, key, json_integer((json_int_t)HF_MIN(count, (uint64_t)INT64_MAX)));
}

static json_t *set_time(json_t *object, const char *key, uint64_t nanoseconds)
{
    return set_count(object, key, nanoseconds / 1000);
}

static json_t *set_name(json_t *object, const char *key, const info *state, hf_string_id name)
{
    return hf_json_set(object, key, hf_json_name(hf_code_name(&state->profile->code, name)));
}

static json_t *set_pid(json_t *object, const info *state, uint32_t process)
{
    return set_count(object, "pid",
                     process < state->profile->processes.count ? state->profile->processes.items[process].pid : 0);
}

static json_t *process_json(const info *state, const hf_process *process)
{
    json_t *object = set_count(json_object(), "pid", process->pid);
    object = set_count(object, "parent_pid", process->parent_pid);
    object = set_time(object, "start_time_us", process->start_time);
    object = hf_json_set(object, "replaced", json_boolean(process->replaced));
    object = set_name(object, "executable", state, process->executable);
    object = set_name(object, "command_line", state, process->command_line);
    object = set_name(object, "host", state, process->host);
    object = set_name(object, "runtime", state, process->runtime);
    object = set_name(object, "gc_settings", state, process->gc_settings);
    return set_name(object, "context", state, process->context);
}

static json_t *processes_json(const info *state)
{
    json_t *array = json_array();
    for (uint32_t index = 0; index < state->profile->processes.count; index++) {
        if (hf_process_set_has(state->processes, index))
            array = hf_json_append(array, process_json(state, &state->profile->processes.items[index]));
    }
    return array;
}

static json_t *moment_json(const info *state, const hf_named_moment *named)
{
    const char *name = hf_moment_name(state->profile, named->moment);
    hf_buffer moment = {0};
    hf_buffer_append_text(&moment, name);
    if (named->needs_number)
        hf_buffer_printf(&moment, "#%zu", named->repeat);
    const char *spelling = hf_buffer_text(&moment);

    json_t *object = hf_json_set(json_object(), "name", hf_json_name(name));
    object = set_time(object, "time_us", named->moment.time);
    object = hf_json_set(object, "moment", moment.failed ? NULL : hf_json_name(spelling));
    object = set_pid(object, state, hf_moment_process(state->profile, named->moment));
    hf_buffer_deinit(&moment);
    if (named->moment.kind != HF_MOMENT_SNAPSHOT)
        return object;

    const hf_snapshot_entry *snapshot = &state->profile->snapshots.items[named->moment.index];
    object = set_count(object, "total_blocks", snapshot->total_blocks);
    return set_count(object, "total_bytes", snapshot->total_bytes);
}

static json_t *moments_json(const info *state, hf_moment_kind kind)
{
    hf_named_moments list = {0};
    json_t *array = hf_named_moments_list(state->profile, state->processes, &list) ? NULL : json_array();
    for (size_t index = 0; array && index < list.count; index++) {
        if (list.items[index].moment.kind == kind)
            array = hf_json_append(array, moment_json(state, &list.items[index]));
    }
    hf_vector_deinit(&list);
    return array;
}

static json_t *marks_json(const info *state)
{
    return moments_json(state, HF_MOMENT_MARK);
}

static json_t *snapshots_json(const info *state)
{
    return moments_json(state, HF_MOMENT_SNAPSHOT);
}

static json_t *allocations_json(const info *state)
{
    const hf_allocation_totals *totals = &state->totals->allocations;
    hf_scale scale = hf_scale_of(state->profile, false);
    json_t *object = hf_json_set(json_object(), "sample_rate", json_real(state->profile->sample_rate));
    object = set_count(object, "word_size", state->profile->word_size);
    object = set_count(object, "alloc_events", totals->alloc_events);
    object = set_count(object, "promote_events", totals->promote_events);
    object = set_count(object, "collect_events", totals->collect_events);
    object = hf_json_set_samples(object, "total_", scale, totals->total_samples);
    object = set_count(object, "samples_minor", totals->samples_by_heap[HF_HEAP_MINOR]);
    object = set_count(object, "samples_major", totals->samples_by_heap[HF_HEAP_MAJOR]);
    object = set_count(object, "samples_external", totals->samples_by_heap[HF_HEAP_EXTERNAL]);
    object = set_time(object, "duration_us", totals->duration);
    object = hf_json_set_samples(object, "peak_live_", scale, totals->peak_live_samples);
    object = set_time(object, "peak_time_us", totals->peak.time);
    object = set_count(object, "live_samples_at_end", totals->live_samples_at_end);
    object = hf_json_set(object, "live_bytes_at_end",
                         hf_json_rounded((double)totals->live_samples_at_end * scale.per_sample));
    if (totals->peak_heap_bytes)
        object = set_count(object, "peak_heap_bytes", totals->peak_heap_bytes);
    if (totals->peak_resident_bytes)
        object = set_count(object, "peak_resident_bytes", totals->peak_resident_bytes);
    return object;
}

/* A census's samples are bytes. */
static json_t *census_json(const info *state)
{
    const hf_allocation_totals *totals = &state->totals->allocations;
    json_t *object = set_count(json_object(), "peak_bytes", totals->peak_live_samples);
    object = set_time(object, "peak_time_us", totals->peak.time);
    object = set_count(object, "bytes_at_end", totals->live_samples_at_end);
    object = set_time(object, "duration_us", totals->duration);
    return totals->peak_heap_bytes ? set_count(object, "peak_heap_bytes", totals->peak_heap_bytes) : object;
}

static json_t *threads_json(const info *state)
{
    json_t *array = json_array();
    for (size_t index = 0; index < state->profile->threads.count; index++) {
        const hf_thread *thread = &state->profile->threads.items[index];
        if (!hf_process_set_has(state->processes, thread->process))
            continue;
        json_t *object = set_name(set_count(json_object(), "id", thread->id), "name", state, thread->name);
        array = hf_json_append(array, set_pid(object, state, thread->process));
    }
    return array;
}

static json_t *cpu_json(const info *state)
{
    const hf_cpu_totals *totals = &state->totals->cpu;
    json_t *object = hf_json_set_samples(json_object(), "", hf_scale_of(state->profile, true), totals->samples);
    object = set_count(object, "complete_stacks", totals->complete_stacks);
    object = set_time(object, "duration_us", totals->duration);
    if (state->profile->cpu_period_ns)
        object = set_count(object, "period_ns", state->profile->cpu_period_ns);
    return hf_json_set(object, "threads", threads_json(state));
}

static json_t *timeline_json(const info *state)
{
    const hf_timeline_totals *totals = &state->totals->timeline;
    json_t *object = set_count(json_object(), "events", totals->events);
    object = set_count(object, "tasks", totals->tasks);
    object = set_count(object, "failed", totals->failed);
    object = set_count(object, "unresolved", totals->unresolved);
    object = set_count(object, "lanes", totals->lanes);
    object = set_count(object, "gaps", totals->gaps);
    return set_count(object, "duration_ns", totals->duration);
}

json_t *hf_info_json(const hf_source *source, const hf_process_set *processes, const hf_totals *totals)
{
    static const struct {
        const char *key;
        unsigned needs; /* hf_contents bits */
        json_t *(*make)(const info *state);
    } sections[] = {
        {"processes", 0, processes_json},       {"marks", 0, marks_json},
        {"snapshots", 0, snapshots_json},       {"allocations", HF_HAS_ALLOCATIONS, allocations_json},
        {"cpu", HF_HAS_CPU, cpu_json},          {"timeline", HF_HAS_TIMELINE, timeline_json},
        {"census", HF_HAS_CENSUS, census_json},
    };
    const hf_profile *profile = &source->profile;
    json_t *object = hf_json_set(json_object(), "format", json_string(profile->format));
    object = set_count(object, "format_version", profile->format_version);
    if (profile->start_unix_ns)
        object = set_time(object, "start_unix_us", profile->start_unix_ns);
    if (profile->is_continued)
        object = hf_json_set(object, "continued", json_true());

    info state = {profile, processes, totals};
    for (size_t index = 0; index < HF_COUNT(sections); index++) {
        if ((hf_info_contents(profile) & sections[index].needs) == sections[index].needs)
            object = hf_json_set(object, sections[index].key, sections[index].make(&state));
    }
    return object;
}
