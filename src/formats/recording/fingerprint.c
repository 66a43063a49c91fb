/* The headers have each process's random key and each payload's checksum. The payloads that loading could use are read
 * as well, so that damage is noticed whether it came before the index was made or after. */
#include "formats/recording/fingerprint.h"

#include "arch/checksum.h"
#include "formats/recording/index.h"
#include "recording/snapshot_records.h"

static void take_in(uint64_t *fingerprint, uint64_t number)
{
    *fingerprint = hf_hash_u64(hf_hash_u64(*fingerprint + 1) + number);
}

static bool may_be_used(const hf_snapshot_entry *entry, size_t process, const hf_chunk_entry *chunk)
{
    if (chunk->type >= HF_CHUNKS_SNAPSHOT && chunk->type < HF_CHUNKS_CPU)
        return process == entry->process && chunk->time == entry->time && chunk->type != HF_CHUNK_SNAPSHOT_CONTENTS;
    return chunk->type < HF_CHUNKS_CPU || (chunk->type >= HF_CHUNKS_TYPES && chunk->type < HF_CHUNKS_RINGS);
}

static hf_error *take_in_payload(hf_input *input, const hf_chunk_entry *chunk, hf_buffer *storage,
                                 uint64_t *fingerprint)
{
    hf_cursor payload;
    HF_TRY(hf_input_view(input, chunk->offset + HF_CHUNK_HEADER_BYTES, chunk->length, storage, &payload));
    take_in(fingerprint, hf_checksum_wide(payload.next, hf_cursor_remaining(&payload)));
    return NULL;
}

static hf_error *take_in_chunks(const hf_recording *recording, const hf_snapshot_entry *entry, hf_buffer *storage,
                                uint64_t *fingerprint)
{
    for (size_t process = 0; process < recording->processes.count; process++) {
        const hf_recorded_process *recorded = &recording->processes.items[process];
        take_in(fingerprint, recorded->key);
        for (size_t position = 0; position < recorded->chunks.count; position++) {
            const hf_chunk_entry *chunk = &recorded->chunks.items[position];
            take_in(fingerprint, chunk->offset);
            take_in(fingerprint, chunk->time);
            take_in(fingerprint, hf_pair(chunk->type, chunk->sequence));
            take_in(fingerprint, hf_pair(chunk->length, chunk->checksum));
            if (may_be_used(entry, process, chunk))
                HF_TRY(take_in_payload(hf_chunk_input(recording, chunk), chunk, storage, fingerprint));
        }
    }
    return NULL;
}

hf_error *hf_recording_fingerprint(hf_source *source, size_t index, uint64_t *fingerprint_out)
{
    const hf_recording *recording = source->state;
    *fingerprint_out = index;
    take_in(fingerprint_out, hf_input_size(recording->input));
    hf_buffer storage = {0};
    hf_error *error = take_in_chunks(recording, &source->profile.snapshots.items[index], &storage, fingerprint_out);
    hf_buffer_deinit(&storage);
    return error;
}
