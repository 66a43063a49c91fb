#include "formats/recording/excerpt.h"

#include "formats/recording/stripping.h"
#include "recording/records.h"
#include "recording/snapshot_records.h"

typedef struct {
    const hf_recording *recording;
    uint64_t key; /* this and the time are the snapshot's */
    uint64_t time;
    bool keeps_contents;
    hf_map limits;        /* by key, for each writer that is kept: the time of its last chunk that is */
    hf_map native_limits; /* by the offset of a chunk of C's samples: that of the process that it belongs to */
} excerpt;

static uint16_t range_of(uint16_t type)
{
    return type & 0xff00;
}

static hf_error *keep_process(excerpt *state, const hf_recorded_process *process, uint64_t limit)
{
    for (size_t position = 0; position < process->chunks.count; position++) {
        const hf_chunk_entry *chunk = &process->chunks.items[position];
        if (range_of(chunk->type) == HF_CHUNKS_NATIVE)
            HF_TRY(hf_map_put(&state->native_limits, chunk->offset, limit));
    }
    return hf_map_put(&state->limits, process->key, limit);
}

static hf_error *keep_lineage(excerpt *state, const hf_recorded_process *process)
{
    const hf_recording *recording = state->recording;
    for (uint64_t limit = state->time; process && !hf_map_find(&state->limits, process->key);) {
        HF_TRY(keep_process(state, process, limit));
        limit = process->first_time;
        const hf_recorded_process *child = process;
        process = NULL;
        for (size_t index = 0; child->forked_from && index < recording->processes.count; index++) {
            if (recording->processes.items[index].key == child->forked_from)
                process = &recording->processes.items[index];
        }
    }
    return NULL;
}

/* The sampler of C's memory has a key of its own, which the open recording has forgotten. */
static hf_error *keep_if_native(excerpt *state, const hf_recorded_process *writer)
{
    for (size_t position = 0; position < writer->chunks.count; position++) {
        const hf_chunk_entry *chunk = &writer->chunks.items[position];
        const uint64_t *limit = chunk->beside ? NULL : hf_map_find(&state->native_limits, chunk->offset);
        if (limit)
            return hf_map_put(&state->limits, writer->key, *limit);
    }
    return NULL;
}

static bool is_kept(const excerpt *state, uint64_t key, const hf_chunk_entry *chunk)
{
    switch (range_of(chunk->type)) {
    case HF_CHUNKS_SNAPSHOT:
        return key == state->key && chunk->time == state->time &&
               (state->keeps_contents || chunk->type != HF_CHUNK_SNAPSHOT_CONTENTS);
    case HF_CHUNKS_PROCESS:
        return chunk->type != HF_CHUNK_END && chunk->type != HF_CHUNK_CHANNEL;
    default:
        return range_of(chunk->type) == HF_CHUNKS_ALLOCATIONS || range_of(chunk->type) == HF_CHUNKS_NATIVE;
    }
}

static hf_error *choose(void *context, const hf_recorded_process *writer, hf_chunk_entries *chosen)
{
    excerpt *state = context;
    if (!hf_map_find(&state->limits, writer->key))
        HF_TRY(keep_if_native(state, writer));
    const uint64_t *limit = hf_map_find(&state->limits, writer->key);
    if (!limit)
        return NULL;
    for (size_t position = 0; position < writer->chunks.count; position++) {
        const hf_chunk_entry *chunk = &writer->chunks.items[position];
        if ((chunk->time <= *limit || chunk->type == HF_CHUNK_PROCESS) && is_kept(state, writer->key, chunk))
            HF_TRY(hf_vector_push(chosen, *chunk));
    }
    return NULL;
}

static hf_error *write_ends(const excerpt *state, hf_file *output)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&state->limits, &position));) {
        uint8_t chunk[HF_CHUNK_HEADER_BYTES];
        uint64_t time = state->recording->start_time + state->time;
        hf_chunk_seal(chunk, (hf_chunk_header){.type = HF_CHUNK_END, .process = entry->key, .time = time});
        HF_TRY(hf_file_write(output, chunk, sizeof chunk));
    }
    return NULL;
}

hf_error *hf_recording_write_excerpt(const hf_recording *recording, size_t snapshot, bool keeps_contents,
                                     hf_file *output)
{
    const hf_snapshot_entry *entry = &recording->source->profile.snapshots.items[snapshot];
    const hf_recorded_process *process = &recording->processes.items[entry->process];
    excerpt state = {recording, process->key, entry->time, keeps_contents};
    hf_error *error = keep_lineage(&state, process);
    if (!error)
        error = hf_recording_copy_chosen(recording, choose, &state, output);
    if (!error)
        error = write_ends(&state, output);
    hf_map_deinit(&state.limits);
    hf_map_deinit(&state.native_limits);
    return error;
}
