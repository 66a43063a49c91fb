#include "formats/recording/peak_beside.h"

#include "formats/recording/running.h"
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
    uint16_t beside = (uint16_t)recording->besides.count;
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

static hf_error *open_beside(hf_recording *recording, const char *path)
{
    if (recording->besides.count == MAX_PEAK_FILES)
        return hf_error_create(HF_ERROR_LIMIT, "over %d lie beside it", MAX_PEAK_FILES);
    hf_input *input;
    HF_TRY(hf_vector_reserve(&recording->besides, recording->besides.count + 1));
    HF_TRY(hf_input_open_replaceable(path, &input));
    return hf_vector_push(&recording->besides, input);
}

static hf_error *add_peak(hf_recording *recording, hf_recorded_process *process, hf_buffer *path, hf_buffer *storage)
{
    const hf_source *source = recording->source;
    path->length = 0;
    hf_peak_file_path(source->name, process->key, path);
    const char *text = hf_buffer_text(path);
    HF_TRY(hf_buffer_error(path));
    if (hf_path_kind_of(text) != HF_PATH_FILE)
        return NULL;

    hf_error *error = open_beside(recording, text);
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
    for (size_t index = 0; !error && hf_input_handle(recording->input) && index < recording->processes.count; index++) {
        if (!hf_recorded_process_has_ended(&recording->processes.items[index]))
            error = add_peak(recording, &recording->processes.items[index], &path, &storage);
    }
    hf_buffer_deinit(&path);
    hf_buffer_deinit(&storage);
    return error;
}
