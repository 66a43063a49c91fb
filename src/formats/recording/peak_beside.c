#include "formats/recording/peak_beside.h"

#include "recording/peak_file.h"
#include "recording/snapshot_records.h"

/* Each keeps a descriptor. */
enum {
    MAX_PEAK_FILES = 256
};

static bool is_of_snapshot(uint16_t type)
{
    return type >= HF_CHUNK_SNAPSHOT_BEGIN && type <= HF_CHUNK_SNAPSHOT_CONTENTS;
}

/* The chunks are moved in their order, and the file is removed only after the last. */
static size_t count_moved(const hf_recorded_process *process, uint64_t time)
{
    size_t count = 0;
    for (size_t position = 0; position < process->chunks.count; position++)
        count += is_of_snapshot(process->chunks.items[position].type) && process->chunks.items[position].time == time;
    return count;
}

/* It stops at any damage. The snapshot is then not whole, and is left out with a warning as any other would be. */
static hf_error *add_chunks(hf_recording *recording, hf_recorded_process *process, hf_buffer *storage)
{
    uint16_t beside = process->beside;
    hf_input *input = recording->besides.items[beside - 1];
    hf_chunk_header header;
    size_t moved = 0;
    for (uint64_t offset = 0, number = 0;; offset += HF_CHUNK_HEADER_BYTES + header.length, number++) {
        hf_cursor bytes;
        HF_TRY(hf_input_view(input, offset, HF_CHUNK_HEADER_BYTES, storage, &bytes));
        const uint8_t *start = hf_cursor_bytes(&bytes, HF_CHUNK_HEADER_BYTES);
        if (bytes.problem || !hf_chunk_header_parse(start, &header) || header.version != HF_RECORDING_VERSION ||
            header.process != process->key || !is_of_snapshot(header.type) || header.time >> 62 ||
            header.time < recording->start_time ||
            offset + HF_CHUNK_HEADER_BYTES + header.length > hf_input_size(input))
            return NULL;

        uint64_t time = header.time - recording->start_time;
        moved = number == 0 ? count_moved(process, time) : moved;
        if (number < moved)
            continue;
        recording->source->profile.has_values |= header.type == HF_CHUNK_SNAPSHOT_CONTENTS;
        process->last_time = HF_MAX(process->last_time, time);
        HF_TRY(hf_vector_push(&process->chunks, (hf_chunk_entry){offset, time, header.length, header.sequence,
                                                                 header.checksum, header.type, beside}));
    }
}

static hf_error *open_beside(hf_recording *recording, hf_recorded_process *process, const char *path)
{
    size_t place = 0;
    while (place < recording->besides.count && recording->besides.items[place])
        place++;
    if (place == MAX_PEAK_FILES)
        return hf_error_create(HF_ERROR_LIMIT, "over %d lie beside it", MAX_PEAK_FILES);
    HF_TRY(hf_vector_extend(&recording->besides, place + 1));
    HF_TRY(hf_input_open_replaceable(path, &recording->besides.items[place]));
    process->beside = (uint16_t)(place + 1);
    return NULL;
}

static void drop_peak(hf_recording *recording, hf_recorded_process *process)
{
    if (!process->beside)
        return;
    for (hf_chunk_entry *chunk = process->chunks.items; chunk < process->chunks.items + process->chunks.count; chunk++)
        *chunk = chunk->beside ? (hf_chunk_entry){0} : *chunk;
    hf_input_close(recording->besides.items[process->beside - 1]);
    recording->besides.items[process->beside - 1] = NULL;
    process->beside = 0;
    process->has_lost_chunks = true;
}

static bool has_new_snapshot_chunks(const hf_recorded_process *process)
{
    for (size_t position = process->known_chunks; position < process->chunks.count; position++) {
        if (is_of_snapshot(process->chunks.items[position].type))
            return true;
    }
    return false;
}

static bool is_being_moved(const hf_recorded_process *process)
{
    size_t beside = 0;
    uint64_t time = 0;
    for (size_t position = 0; position < process->chunks.count; position++) {
        beside += process->chunks.items[position].beside > 0;
        time = process->chunks.items[position].beside ? process->chunks.items[position].time : time;
    }
    return count_moved(process, time) > beside;
}

static hf_error *add_peak(hf_recording *recording, hf_recorded_process *process, hf_buffer *path, hf_buffer *storage)
{
    const hf_source *source = recording->source;
    path->length = 0;
    hf_peak_file_path(source->name, process->key, path);
    const char *text = hf_buffer_text(path);
    HF_TRY(hf_buffer_error(path));
    hf_path_status status = process->has_ended ? (hf_path_status){HF_PATH_ABSENT} : hf_path_status_of(text);
    uint64_t stamp = status.kind == HF_PATH_FILE ? hf_hash_u64(status.modified_unix_seconds) + status.bytes : 0;
    if (stamp == process->peak_stamp && !(process->beside && has_new_snapshot_chunks(process)))
        return NULL;
    if (recording->keeps_peaks && process->beside && !is_being_moved(process)) {
        recording->has_newer_peak |= stamp != process->peak_stamp;
        return NULL;
    }
    process->peak_stamp = stamp;
    drop_peak(recording, process);
    if (status.kind != HF_PATH_FILE)
        return NULL;

    hf_error *error = open_beside(recording, process, text);
    if (!error)
        return add_chunks(recording, process, storage);
    if (error == &hf_out_of_memory)
        return error;
    hf_warn(source->warnings, "%s: left out a snapshot of the peak: %s", source->name, error->message);
    hf_error_destroy(error);
    return NULL;
}

hf_error *hf_recording_add_peaks(hf_recording *recording)
{
    hf_buffer path = {0};
    hf_buffer storage = {0};
    hf_error *error = NULL;
    recording->has_newer_peak = false;
    for (size_t index = 0; !error && hf_input_handle(recording->input) && index < recording->processes.count; index++) {
        hf_recorded_process *process = &recording->processes.items[index];
        bool is_active = process->known_chunks < process->chunks.count || process->has_stopped ||
                         hf_profile_process(&recording->source->profile, (uint32_t)index)->is_running;
        if (process->beside || (is_active && !process->has_ended))
            error = add_peak(recording, process, &path, &storage);
    }
    hf_buffer_deinit(&path);
    hf_buffer_deinit(&storage);
    return error;
}
