#include "formats/recording/installed_files.h"

static hf_error *read_chunk(hf_recording *recording, const hf_chunk_entry *chunk, hf_buffer *storage)
{
    hf_code *code = &recording->source->profile.code;
    hf_cursor payload;
    HF_TRY(hf_recording_load(recording, chunk, storage, &payload));
    while (hf_cursor_remaining(&payload)) {
        hf_slice name = hf_cursor_string(&payload);
        if (name.length == 0)
            continue;
        hf_string_id file;
        HF_TRY(hf_code_intern_name(code, name, &file));
        HF_TRY(hf_map_put(&code->installed_files, file, 0));
    }
    if (payload.problem)
        hf_recording_warn(recording, &payload, "the list of installed libraries");
    return NULL;
}

hf_error *hf_recording_read_installed_files(hf_recording *recording)
{
    hf_buffer storage = {0};
    hf_error *error = NULL;
    for (size_t index = 0; index < recording->processes.count; index++) {
        const hf_recorded_process *process = &recording->processes.items[index];
        for (size_t position = process->known_chunks; !error && position < process->chunks.count; position++) {
            if (process->chunks.items[position].type == HF_CHUNK_INSTALLED_FILES)
                error = read_chunk(recording, &process->chunks.items[position], &storage);
        }
    }
    hf_buffer_deinit(&storage);
    return error;
}
