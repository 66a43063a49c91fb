#include "formats/recording/names_reader.h"

#include "formats/recording/global_names.h"
#include "formats/recording/names_table_reader.h"
#include "formats/recording/naming.h"
#include "formats/recording/snapshot_reader.h"
#include "recording/snapshot_records.h"

/* The last that was stored for the process, or NULL. */
static const hf_chunk_entry *find_table(const hf_recording *recording, uint32_t process)
{
    const hf_process *described = recording->source->profile.processes.items;
    const hf_chunk_entry *found = NULL;
    uint64_t after = recording->processes.items[process].chunks.items[0].offset;
    for (size_t index = 0; index < recording->processes.count; index++) {
        if (described[index].executable != described[process].executable)
            continue;
        const hf_recorded_process *other = &recording->processes.items[index];
        for (size_t position = 0; position < other->chunks.count; position++) {
            const hf_chunk_entry *chunk = &other->chunks.items[position];
            if (chunk->type == HF_CHUNK_NAMES && chunk->offset > after) {
                found = chunk;
                after = chunk->offset;
            }
        }
    }
    return found;
}

/* A table knows only the closures and frames of the snapshots that came before it. */
static bool wants_new_table(const hf_recording *recording, const hf_snapshot_entry *snapshot,
                            const hf_chunk_entry *table)
{
    const hf_source *source = recording->source;
    if (!source->ask_names || !hf_profile_process(&source->profile, snapshot->process)->is_running)
        return false;
    const hf_recorded_process *process = &recording->processes.items[snapshot->process];
    for (size_t position = 0; table && position < process->chunks.count; position++) {
        const hf_chunk_entry *chunk = &process->chunks.items[position];
        if (chunk->type == HF_CHUNK_SNAPSHOT_END && chunk->time == snapshot->time)
            return chunk->beside || chunk->offset > table->offset;
    }
    return true;
}

static hf_error *apply_table(hf_recording *recording, const hf_chunk_entry *stored, hf_heap_graph *graph)
{
    hf_buffer *bytes = &graph->names.bytes;
    hf_cursor payload = hf_cursor_over(bytes->bytes, bytes->length, 0);
    if (bytes->length == 0 && !stored)
        return NULL;
    if (bytes->length == 0)
        HF_TRY(hf_recording_load(recording, stored, bytes, &payload));
    HF_TRY(hf_names_table_read(&payload, &graph->names));
    if (!payload.problem)
        return hf_name_snapshot(recording->source, &graph->names, graph);
    hf_recording_warn(recording, &payload, "the names of globals and types");
    hf_names_table_deinit(&graph->names);
    return NULL;
}

static hf_error *load_with_table(hf_recording *recording, size_t index, unsigned parts, hf_heap_graph *graph)
{
    const hf_source *source = recording->source;
    const hf_snapshot_entry *snapshot = &source->profile.snapshots.items[index];
    const hf_chunk_entry *table = find_table(recording, snapshot->process);
    bool asks = wants_new_table(recording, snapshot, table);
    if (!table && !asks)
        return hf_recording_load_snapshot(recording, index, parts, graph);

    HF_TRY(hf_recording_load_snapshot(recording, index, parts | HF_GRAPH_FIELDS | HF_GRAPH_SAMPLES, graph));
    if (asks)
        HF_TRY(source->ask_names(source, index, graph, &graph->names.bytes));
    HF_TRY(apply_table(recording, table, graph));
    if (!(parts & HF_GRAPH_FIELDS))
        hf_shelf_array_drop(recording->source->shelf, (void *)&graph->edge_field);
    return NULL;
}

hf_error *hf_recording_load_named_snapshot(hf_recording *recording, size_t index, unsigned parts, hf_heap_graph *graph)
{
    HF_TRY(load_with_table(recording, index, parts, graph));
    return hf_name_globals_by_location(&recording->source->profile.code, graph);
}
