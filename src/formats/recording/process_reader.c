#include "formats/recording/process_reader.h"

#include <inttypes.h>

#include "formats/recording/observers.h"
#include "formats/recording/running.h"
#include "recording/records.h"

#define LOWEST_SAMPLE_RATE 1e-15
#define STOOD_BY                                                                                                       \
    "%s: sampling was off for some or all of this run (see `holdfast control`); what was allocated then has no site, " \
    "and is missing from sampled figures"
#define DIFFERENT_RATES                                                                                                \
    "%s: its processes were sampled at different rates; sizes are right, but the errors shown for "                    \
    "the coarser ones are too small"

static hf_error *read_description(hf_recording *recording, uint32_t index, uint64_t time, hf_cursor *payload)
{
    hf_profile *profile = &recording->source->profile;
    recording->is_stale |= index < recording->known_processes;
    hf_process process = {.start_time = time, .key = recording->processes.items[index].key};
    process.pid = hf_cursor_varint_below(payload, INT64_MAX);
    process.parent_pid = hf_cursor_varint_below(payload, INT64_MAX);
    uint64_t forked_from = hf_cursor_u64(payload);
    uint64_t first_id = hf_cursor_varint(payload);
    uint64_t unix_ns = hf_cursor_u64(payload);
    double sample_rate = hf_cursor_f64(payload);
    uint64_t word_size = hf_cursor_varint(payload);
    if (sample_rate != 0 && !(sample_rate >= LOWEST_SAMPLE_RATE && sample_rate <= 1))
        hf_cursor_fail(payload, "the sample rate is impossible");
    if (word_size != 32 && word_size != 64)
        hf_cursor_fail(payload, "the word size is neither 32 nor 64");

    hf_string_id *texts[] = {&process.executable, &process.command_line, &process.host,
                             &process.runtime,    &process.gc_settings,  &process.context};
    for (size_t text = 0; text < HF_COUNT(texts); text++)
        HF_TRY(hf_code_intern_name(&profile->code, hf_cursor_string(payload), texts[text]));
    uint64_t observes = hf_cursor_remaining(payload) ? hf_cursor_varint_below(payload, 32 << 8) : 0;
    uint64_t cpu_period_ns = hf_cursor_remaining(payload) ? hf_cursor_varint_below(payload, UINT32_MAX) : 0;
    bool is_continued = hf_cursor_remaining(payload) && hf_cursor_varint(payload) == 1;
    bool samples_independently = hf_cursor_remaining(payload) && hf_cursor_varint(payload) == 1;
    double native_rate = observes == HF_CHUNKS_NATIVE ? hf_cursor_f64(payload) : 0;
    if (observes == HF_CHUNKS_NATIVE && !(native_rate >= LOWEST_SAMPLE_RATE && native_rate <= 1))
        hf_cursor_fail(payload, "the sample rate is impossible");
    if (payload->problem)
        return NULL;

    profile->contents |= native_rate > 0 ? HF_HAS_NATIVE : 0;
    profile->native_rate = HF_MAX(profile->native_rate, native_rate);
    profile->is_continued |= is_continued;
    profile->contents |= (observes == HF_CHUNKS_CPU ? HF_HAS_CPU : 0) |
                         (observes == HF_CHUNKS_TIMELINE || observes == HF_CHUNKS_RINGS ? HF_HAS_TIMELINE : 0);
    if (!profile->cpu_period_ns)
        profile->cpu_period_ns = cpu_period_ns;
    hf_recorded_process *recorded = &recording->processes.items[index];
    recorded->forked_from = forked_from;
    recorded->first_id = first_id;
    recorded->observes = (unsigned)observes;
    recorded->may_repeat_samples = !samples_independently && sample_rate > 0 && sample_rate < 1;
    recorded->sample_rate = sample_rate;
    recorded->native_rate = native_rate;
    recorded->word_size = (unsigned)word_size;
    profile->processes.items[index] = process;
    if (!profile->start_unix_ns && unix_ns > time && unix_ns <= INT64_MAX)
        profile->start_unix_ns = unix_ns - time;
    return NULL;
}

static hf_error *read_record(hf_recording *recording, uint32_t index, const hf_chunk_entry *chunk, hf_cursor *payload)
{
    if (chunk->type == HF_CHUNK_PROCESS)
        return read_description(recording, index, chunk->time, payload);

    hf_source *source = recording->source;
    hf_slice text = hf_cursor_string(payload);
    if (payload->problem)
        return NULL;
    if (chunk->type == HF_CHUNK_NOTE) {
        hf_warn(source->warnings, "%s: %.*s", source->name, (int)text.length, text.text);
        return NULL;
    }
    if (chunk->type == HF_CHUNK_GC_SETTINGS)
        return hf_code_intern_name(&source->profile.code, text, &source->profile.processes.items[index].gc_settings);
    if (chunk->type == HF_CHUNK_CHANNEL)
        return hf_code_intern_name(&source->profile.code, text, &source->profile.processes.items[index].channel);
    if (chunk->type == HF_CHUNK_STANDBY) {
        source->profile.processes.items[index].has_stood_by = true;
        source->profile.processes.items[index].standby_time = chunk->time;
        hf_warn(source->warnings, STOOD_BY, source->name);
        return NULL;
    }

    hf_mark mark = {.process = index, .time = chunk->time};
    HF_TRY(hf_code_intern_name(&source->profile.code, text, &mark.name));
    return hf_vector_push(&source->profile.marks, mark);
}

/* Reads the process's new chunks whose types lie from `first` to `last`. */
static hf_error *read_records(hf_recording *recording, uint32_t index, uint16_t first, uint16_t last,
                              hf_buffer *storage)
{
    static const char *const lost[] = {"a process's description",
                                       "a mark",
                                       "a warning of the recorder",
                                       NULL,
                                       "GC settings",
                                       "a control channel's path",
                                       "the news that sampling was off"};
    const hf_recorded_process *process = &recording->processes.items[index];
    for (size_t position = process->known_chunks; position < process->chunks.count; position++) {
        const hf_chunk_entry *chunk = &process->chunks.items[position];
        if (chunk->type < first || chunk->type > last || chunk->type == HF_CHUNK_END)
            continue;
        hf_cursor payload;
        HF_TRY(hf_recording_load(recording, chunk, storage, &payload));
        HF_TRY(read_record(recording, index, chunk, &payload));
        if (payload.problem)
            hf_recording_warn(recording, &payload, lost[chunk->type - HF_CHUNK_PROCESS]);
    }
    return NULL;
}

/* An image that has the pid and the parent of an earlier one, and is no fork, replaced it. */
static hf_error *find_replaced(hf_recording *recording, hf_map *latest_by_pid)
{
    hf_process *processes = recording->source->profile.processes.items;
    for (size_t index = 0; index < recording->processes.count; index++) {
        uint64_t *latest = hf_map_slot(latest_by_pid, processes[index].pid);
        if (!latest)
            return &hf_out_of_memory;
        hf_process *earlier = *latest ? &processes[*latest - 1] : NULL;
        if (index >= recording->known_processes && earlier && earlier->pid &&
            !recording->processes.items[index].forked_from && earlier->parent_pid == processes[index].parent_pid &&
            (earlier->command_line != processes[index].command_line ||
             !recording->processes.items[*latest - 1].has_ended)) {
            earlier->replaced = true;
            recording->is_stale |= *latest <= recording->known_processes;
        }
        *latest = index + 1;
    }
    return NULL;
}

/* A fork often ends in _exit or in exec of another kind of program, so only the others are expected to say goodbye. */
static void warn_of_gaps(const hf_recording *recording, size_t index)
{
    const hf_source *source = recording->source;
    const hf_recorded_process *recorded = &recording->processes.items[index];
    const hf_process *process = &source->profile.processes.items[index];
    if (!recorded->word_size && index >= recording->known_processes)
        hf_warn(source->warnings,
                "%s: the process of the chunk at byte %" PRIu64 " has no description; lost its allocations",
                source->name, recorded->chunks.items[0].offset);
    else if (!process->replaced && !hf_recording_may_go_on(recording, index) && !recorded->forked_from &&
             !recorded->has_ended)
        hf_warn(source->warnings,
                "%s: process %" PRIu64
                " did not finish its recording: it is still running, was killed or became another "
                "program; up to a second at its end is missing",
                source->name, process->pid);
}

/* Only processes of one program do the same work. */
static hf_error *warn_of_repeated_samples(const hf_recording *recording, hf_map *programs)
{
    for (size_t index = 0; index < recording->processes.count; index++) {
        if (!recording->processes.items[index].may_repeat_samples)
            continue;
        uint64_t *count = hf_map_slot(programs, recording->source->profile.processes.items[index].executable);
        if (!count)
            return &hf_out_of_memory;
        if (++*count == 2)
            hf_recording_warn_of_bias(recording, "all processes");
    }
    return NULL;
}

/* The finest sampling of any process is the profile's. */
static void choose_sample_rate(const hf_recording *recording)
{
    hf_profile *profile = &recording->source->profile;
    for (size_t index = recording->known_processes; index < recording->processes.count; index++) {
        const hf_recorded_process *process = &recording->processes.items[index];
        if (!profile->word_size)
            profile->word_size = process->word_size;
        if (process->native_rate > 0 && process->native_rate != profile->native_rate)
            hf_warn(recording->source->warnings, DIFFERENT_RATES, recording->source->name);
        if (process->sample_rate == 0)
            continue;

        double bytes_per_sample = process->word_size / 8.0 / process->sample_rate;
        bool first = !(profile->contents & HF_HAS_ALLOCATIONS);
        if (!first && bytes_per_sample != hf_profile_bytes_per_sample(profile))
            hf_warn(recording->source->warnings, DIFFERENT_RATES, recording->source->name);
        if (first || bytes_per_sample < hf_profile_bytes_per_sample(profile)) {
            profile->contents |= HF_HAS_ALLOCATIONS;
            profile->sample_rate = process->sample_rate;
            profile->word_size = process->word_size;
        }
    }
}

static int compare_marks(const void *left, const void *right)
{
    const hf_mark *a = left;
    const hf_mark *b = right;
    return a->time != b->time ? HF_COMPARE(a->time, b->time) : HF_COMPARE(a->process, b->process);
}

static hf_error *read_all(hf_recording *recording, hf_buffer *storage)
{
    for (uint32_t index = 0; index < recording->processes.count; index++) {
        hf_process process = {.start_time = recording->processes.items[index].first_time};
        if (index >= recording->known_processes)
            HF_TRY(hf_vector_push(&recording->source->profile.processes, process));
        HF_TRY(read_records(recording, index, HF_CHUNK_PROCESS, HF_CHUNK_PROCESS, storage));
    }
    if (recording->processes.count > recording->known_processes)
        HF_TRY(hf_recording_join_observers(recording));
    for (uint32_t index = 0; index < recording->processes.count; index++)
        HF_TRY(read_records(recording, index, HF_CHUNK_MARK, HF_CHUNK_STANDBY, storage));
    return NULL;
}

hf_error *hf_recording_read_processes(hf_recording *recording)
{
    hf_buffer storage = {0};
    hf_map latest_by_pid = {0};
    hf_map programs = {0};
    size_t known_marks = recording->source->profile.marks.count;
    hf_error *error = read_all(recording, &storage);
    bool has_new = recording->processes.count > recording->known_processes;
    if (!error && has_new)
        error = find_replaced(recording, &latest_by_pid);
    if (!error && has_new)
        error = warn_of_repeated_samples(recording, &programs);
    hf_buffer_deinit(&storage);
    hf_map_deinit(&latest_by_pid);
    hf_map_deinit(&programs);
    HF_TRY(error);

    hf_recording_find_running(recording);
    for (size_t index = 0; index < recording->processes.count; index++)
        warn_of_gaps(recording, index);
    choose_sample_rate(recording);
    if (recording->source->profile.marks.count > known_marks)
        hf_vector_sort(&recording->source->profile.marks, compare_marks);
    return NULL;
}
