#include "formats/recording/snapshot_reader.h"

#include "base/units.h"
#include "formats/recording/snapshot_parts.h"

typedef hf_vector(hf_chunk_entry) chunk_list;

static int compare_chunks(const void *first, const void *second)
{
    const hf_chunk_entry *a = first;
    const hf_chunk_entry *b = second;
    if (a->time != b->time)
        return HF_COMPARE(a->time, b->time);
    if (a->type != b->type)
        return HF_COMPARE(a->type, b->type);
    return a->sequence != b->sequence ? HF_COMPARE(a->sequence, b->sequence) : HF_COMPARE(a->offset, b->offset);
}

static bool is_of_snapshot(const hf_chunk_entry *chunk)
{
    return chunk->type >= HF_CHUNK_SNAPSHOT_BEGIN && chunk->type <= HF_CHUNK_SNAPSHOT_CONTENTS;
}

/* The chunks of the process's snapshots between two times, by snapshot, type and sequence. */
static hf_error *gather_chunks(const hf_recorded_process *process, uint64_t from, uint64_t to, chunk_list *chunks)
{
    chunks->count = 0;
    for (size_t index = 0; index < process->chunks.count; index++) {
        const hf_chunk_entry *chunk = &process->chunks.items[index];
        if (is_of_snapshot(chunk) && chunk->time >= from && chunk->time <= to)
            HF_TRY(hf_vector_push(chunks, *chunk));
    }
    hf_vector_sort(chunks, compare_chunks);
    return NULL;
}

static hf_chunk_run chunks_of_type(hf_chunk_run all, uint16_t type)
{
    size_t start = 0;
    while (start < all.count && all.items[start].type < type)
        start++;
    size_t end = start;
    while (end < all.count && all.items[end].type == type)
        end++;
    return (hf_chunk_run){all.items + start, end - start};
}

static bool is_complete(hf_chunk_run run, uint64_t expected)
{
    for (size_t index = 0; index < run.count; index++) {
        if (run.items[index].sequence != index)
            return false;
    }
    return run.count == expected;
}

static uint32_t read_count(hf_cursor *payload)
{
    return (uint32_t)hf_cursor_varint_below(payload, (uint64_t)HF_SNAPSHOT_MAX_COUNT + 1);
}

static uint64_t read_size(hf_cursor *payload)
{
    return hf_cursor_varint_below(payload, UINT64_C(1) << 60);
}

static void read_numbers(hf_cursor *payload, hf_snapshot_totals *totals)
{
    totals->sample_rate = hf_cursor_f64(payload);
    totals->word_size = read_count(payload);
    totals->code_chunks = read_count(payload);
    totals->graph_chunks = read_count(payload);
    totals->sample_chunks = read_count(payload);
    totals->roots = read_count(payload);
    totals->nodes = read_count(payload);
    totals->root_edges = read_count(payload);
    totals->node_edges = read_count(payload);
    totals->heap_blocks = read_count(payload);
    totals->heap_bytes = read_size(payload);
    totals->memory.resident = read_size(payload);
    totals->memory.major_heap = read_size(payload);
    totals->memory.major_free = read_size(payload);
    totals->memory.minor_heaps = read_size(payload);
    totals->memory.live_in_minor_heaps = read_size(payload);
    totals->memory.stacks = read_size(payload);
    totals->memory.mapped_files = read_size(payload);
    totals->memory.recorder = read_size(payload);
}

/* Each root, node and edge takes a byte at least, which bounds what loading allocates by the size of the file. */
static bool totals_are_possible(const hf_stored_snapshot *snapshot)
{
    const hf_snapshot_totals *totals = &snapshot->totals;
    uint64_t bytes = 0;
    for (size_t index = 0; index < snapshot->graph_chunks.count; index++)
        bytes += snapshot->graph_chunks.items[index].length;

    uint64_t edges = (uint64_t)totals->root_edges + totals->node_edges;
    bool is_rate = totals->sample_rate == 0 || (totals->sample_rate >= 1e-12 && totals->sample_rate <= 1);
    return is_rate && (totals->word_size == 32 || totals->word_size == 64) && totals->heap_blocks <= totals->nodes &&
           totals->nodes <= edges && totals->roots + edges <= HF_SNAPSHOT_MAX_COUNT &&
           totals->roots + edges + totals->nodes <= bytes;
}

/* Interns the text at the start of the first chunk of a run. It is 0 if that is absent or damaged. */
static hf_error *read_leading_text(hf_stored_snapshot *snapshot, hf_chunk_run run, hf_cursor *payload,
                                   hf_string_id *text_out)
{
    *text_out = 0;
    if (run.count == 0)
        return NULL;
    HF_TRY(hf_recording_load(snapshot->recording, run.items, &snapshot->storage, payload));
    return hf_code_intern_name(&snapshot->recording->source->profile.code, hf_cursor_string(payload), text_out);
}

/* Reads the totals and finds the runs. `*problem_out` is NULL if the snapshot is whole. */
static hf_error *open_snapshot(hf_stored_snapshot *snapshot, hf_chunk_run all, const char **problem_out)
{
    hf_snapshot_totals *totals = &snapshot->totals;
    hf_chunk_run end = chunks_of_type(all, HF_CHUNK_SNAPSHOT_END);
    *problem_out = "its writer has not finished, or was killed";
    if (end.count == 0)
        return NULL;

    hf_cursor payload;
    HF_TRY(read_leading_text(snapshot, end, &payload, &totals->name));
    read_numbers(&payload, totals);
    snapshot->code_chunks = chunks_of_type(all, HF_CHUNK_SNAPSHOT_CODE);
    snapshot->graph_chunks = chunks_of_type(all, HF_CHUNK_SNAPSHOT_GRAPH);
    snapshot->sample_chunks = chunks_of_type(all, HF_CHUNK_SNAPSHOT_SAMPLES);

    if (payload.problem)
        *problem_out = payload.problem;
    else if (!is_complete(snapshot->code_chunks, totals->code_chunks) ||
             !is_complete(snapshot->graph_chunks, totals->graph_chunks) ||
             !is_complete(snapshot->sample_chunks, totals->sample_chunks))
        *problem_out = "some of its chunks are missing or repeated";
    else
        *problem_out = totals_are_possible(snapshot) ? NULL : "its totals are impossible";
    return NULL;
}

static hf_error *warn_not_whole(hf_stored_snapshot *snapshot, hf_chunk_run all, const char *problem)
{
    hf_chunk_run abandoned = chunks_of_type(all, HF_CHUNK_SNAPSHOT_ABANDONED);
    hf_cursor payload;
    hf_string_id name;
    HF_TRY(read_leading_text(snapshot, abandoned.count ? abandoned : chunks_of_type(all, HF_CHUNK_SNAPSHOT_BEGIN),
                             &payload, &name));
    hf_slice reason = abandoned.count ? hf_cursor_string(&payload) : hf_slice_of(problem);

    hf_source *source = snapshot->recording->source;
    hf_warn(source->warnings, "%s: left out the snapshot \"%s\" at %s, from byte %llu: %.*s", source->name,
            hf_code_name(&source->profile.code, name), hf_format_duration(all.items[0].time).text,
            (unsigned long long)all.items[0].offset, (int)reason.length, reason.text);
    return NULL;
}

static bool is_being_written(const hf_stored_snapshot *snapshot, hf_chunk_run all)
{
    return hf_recording_may_go_on(snapshot->recording, snapshot->process) && !all.items[0].beside &&
           chunks_of_type(all, HF_CHUNK_SNAPSHOT_END).count == 0 &&
           chunks_of_type(all, HF_CHUNK_SNAPSHOT_ABANDONED).count == 0;
}

static hf_error *list_snapshot(hf_stored_snapshot *snapshot, hf_chunk_run all)
{
    const char *problem;
    HF_TRY(open_snapshot(snapshot, all, &problem));
    if (problem)
        return is_being_written(snapshot, all) ? NULL : warn_not_whole(snapshot, all, problem);

    const hf_snapshot_totals *totals = &snapshot->totals;
    hf_snapshot_entry entry = {
        .name = totals->name,
        .process = snapshot->process,
        .time = all.items[0].time,
        .total_blocks = totals->heap_blocks,
        .total_bytes = totals->heap_bytes,
        .has_contents = chunks_of_type(all, HF_CHUNK_SNAPSHOT_CONTENTS).count > 0,
    };
    return hf_vector_push(&snapshot->recording->source->profile.snapshots, entry);
}

/* The time of the earliest snapshot that this round may have changed, or UINT64_MAX. */
static uint64_t first_change(const hf_recorded_process *process)
{
    uint64_t time = process->has_lost_chunks || process->has_stopped ? 0 : UINT64_MAX;
    for (size_t position = process->known_chunks; position < process->chunks.count; position++) {
        if (is_of_snapshot(&process->chunks.items[position]))
            time = HF_MIN(time, process->chunks.items[position].time);
    }
    return time;
}

static void unlist(hf_profile *profile, uint32_t process, uint64_t from)
{
    size_t kept = 0;
    for (size_t index = 0; index < profile->snapshots.count; index++) {
        hf_snapshot_entry entry = profile->snapshots.items[index];
        if (entry.process != process || entry.time < from)
            profile->snapshots.items[kept++] = entry;
    }
    profile->snapshots.count = kept;
}

static hf_error *list_process(hf_stored_snapshot *snapshot, uint64_t from, chunk_list *chunks)
{
    hf_recording *recording = snapshot->recording;
    if (snapshot->process < recording->known_processes)
        unlist(&recording->source->profile, snapshot->process, from);
    HF_TRY(gather_chunks(&recording->processes.items[snapshot->process], from, UINT64_MAX, chunks));
    for (size_t start = 0, end = 0; start < chunks->count; start = end) {
        while (end < chunks->count && chunks->items[end].time == chunks->items[start].time)
            end++;
        HF_TRY(list_snapshot(snapshot, (hf_chunk_run){chunks->items + start, end - start}));
    }
    return NULL;
}

static int compare_entries(const void *first, const void *second)
{
    const hf_snapshot_entry *a = first;
    const hf_snapshot_entry *b = second;
    return a->time != b->time ? HF_COMPARE(a->time, b->time) : HF_COMPARE(a->process, b->process);
}

hf_error *hf_recording_list_snapshots(hf_recording *recording)
{
    hf_stored_snapshot snapshot = {.recording = recording};
    chunk_list chunks = {0};
    hf_error *error = NULL;
    bool has_changed = false;
    for (; !error && snapshot.process < recording->processes.count; snapshot.process++) {
        uint64_t from = first_change(&recording->processes.items[snapshot.process]);
        has_changed |= from != UINT64_MAX;
        error = from != UINT64_MAX ? list_process(&snapshot, from, &chunks) : NULL;
    }
    if (has_changed)
        hf_vector_sort(&recording->source->profile.snapshots, compare_entries);
    hf_vector_deinit(&chunks);
    hf_buffer_deinit(&snapshot.storage);
    return error;
}

static hf_error *load(hf_stored_snapshot *snapshot, uint64_t time, chunk_list *chunks, unsigned parts,
                      hf_heap_graph *graph)
{
    const char *problem;
    HF_TRY(gather_chunks(&snapshot->recording->processes.items[snapshot->process], time, time, chunks));
    HF_TRY(open_snapshot(snapshot, (hf_chunk_run){chunks->items, chunks->count}, &problem));
    if (problem)
        return hf_error_create(HF_ERROR_DAMAGED, "%s", problem);

    graph->sample_rate = snapshot->totals.sample_rate;
    graph->word_size = snapshot->totals.word_size;
    graph->memory = snapshot->totals.memory;
    for (size_t index = 0; index < snapshot->code_chunks.count; index++) {
        const hf_chunk_entry *chunk = &snapshot->code_chunks.items[index];
        HF_TRY(hf_code_reader_load(&snapshot->code, snapshot->recording, chunk, &snapshot->storage));
    }
    HF_TRY(hf_stored_snapshot_read_graph(snapshot, parts, graph));
    return parts & HF_GRAPH_SAMPLES ? hf_stored_snapshot_read_samples(snapshot, graph) : NULL;
}

hf_error *hf_recording_load_snapshot(hf_recording *recording, size_t index, unsigned parts, hf_heap_graph *graph)
{
    const hf_source *source = recording->source;
    const hf_snapshot_entry *entry = &source->profile.snapshots.items[index];
    hf_stored_snapshot snapshot = {.recording = recording, .process = entry->process};
    chunk_list chunks = {0};
    recording->lost_definitions = 0;
    hf_error *error = load(&snapshot, entry->time, &chunks, parts, graph);
    hf_vector_deinit(&chunks);
    hf_code_reader_deinit(&snapshot.code);
    hf_buffer_deinit(&snapshot.storage);
    if (!error || error->kind != HF_ERROR_DAMAGED)
        return error;
    return hf_error_prefix(error, "the snapshot \"%s\" is damaged", hf_code_name(&source->profile.code, entry->name));
}

hf_error *hf_recording_load_contents(hf_recording *recording, size_t index, hf_heap_graph *graph)
{
    const hf_source *source = recording->source;
    const hf_snapshot_entry *entry = &source->profile.snapshots.items[index];
    if (!entry->has_contents || graph->has_contents)
        return NULL;

    hf_stored_snapshot snapshot = {.recording = recording, .process = entry->process};
    chunk_list chunks = {0};
    hf_error *error = gather_chunks(&recording->processes.items[entry->process], entry->time, entry->time, &chunks);
    if (!error) {
        hf_chunk_run run = chunks_of_type((hf_chunk_run){chunks.items, chunks.count}, HF_CHUNK_SNAPSHOT_CONTENTS);
        error = hf_stored_snapshot_read_contents(&snapshot, run, graph);
    }
    hf_vector_deinit(&chunks);
    hf_buffer_deinit(&snapshot.storage);
    graph->has_contents = !error;
    if (error)
        hf_heap_contents_deinit(&graph->contents);
    if (!error || error->kind != HF_ERROR_DAMAGED)
        return error;

    hf_warn(source->warnings, "%s: left out the contents of the snapshot \"%s\": %s", source->name,
            hf_code_name(&source->profile.code, entry->name), error->message);
    hf_error_destroy(error);
    return NULL;
}
