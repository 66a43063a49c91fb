#include "formats/recording/names_reader.h"

#include "formats/recording/global_names.h"
#include "formats/recording/names_table_reader.h"
#include "formats/recording/naming.h"
#include "formats/recording/snapshot_reader.h"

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

static hf_error *apply_table(hf_recording *recording, const hf_chunk_entry *chunk, hf_heap_graph *graph)
{
    hf_cursor payload;
    HF_TRY(hf_recording_load(recording, chunk, &graph->names.bytes, &payload));
    HF_TRY(hf_names_table_read(&payload, &graph->names));
    if (!payload.problem)
        return hf_name_snapshot(recording->source, &graph->names, graph);
    hf_recording_warn(recording, &payload, "the names of globals and types");
    hf_names_table_deinit(&graph->names);
    return NULL;
}

static hf_error *load_with_table(hf_recording *recording, size_t index, unsigned parts, hf_heap_graph *graph)
{
    const hf_chunk_entry *table = find_table(recording, recording->source->profile.snapshots.items[index].process);
    if (!table)
        return hf_recording_load_snapshot(recording, index, parts, graph);

    HF_TRY(hf_recording_load_snapshot(recording, index, parts | HF_GRAPH_FIELDS | HF_GRAPH_SAMPLES, graph));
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
