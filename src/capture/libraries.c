#include "capture/libraries.h"

#include "analysis/stacks/sites.h"
#include "formats/format.h"
#include "formats/recording/code_reader.h"
#include "formats/recording/installed_files.h"
#include "os/os.h"
#include "recording/output.h"
#include "recording/records.h"

typedef struct {
    hf_source *source;
    hf_map tried;  /* executable and file */
    hf_map is_own; /* by file: whether it lies near any executable that has it */
    bool has_own;
    hf_buffer storage;
    hf_buffer path;
    hf_buffer chunk;
} survey;

static bool is_ocaml_source(hf_slice file)
{
    return hf_slice_ends_with(file, ".ml") || hf_slice_ends_with(file, ".mll") || hf_slice_ends_with(file, ".mly");
}

static bool lies_near(const char *executable, const char *file, hf_buffer *path)
{
    if (file[0] == '/' || file[0] == '\\' || file[1] == ':')
        return hf_path_kind_of(file) == HF_PATH_FILE;
    for (size_t length = strlen(executable); length > 0; length--) {
        if (executable[length - 1] != '/' && executable[length - 1] != '\\')
            continue;
        path->length = 0;
        hf_buffer_printf(path, "%.*s%s", (int)length, executable, file);
        if (hf_path_kind_of(hf_buffer_text(path)) == HF_PATH_FILE)
            return true;
    }
    return false;
}

bool hf_is_own_file(const char *executable, const char *file)
{
    hf_buffer path = {0};
    bool is_own = !is_ocaml_source(hf_slice_of(file)) || lies_near(executable, file, &path);
    hf_buffer_deinit(&path);
    return is_own;
}

static hf_error *try_frame(survey *state, hf_string_id executable, const hf_frame *frame)
{
    const hf_code *code = &state->source->profile.code;
    const char *file = hf_code_name(code, frame->file);
    if (hf_map_find(&state->tried, hf_pair(executable, frame->file)) || !is_ocaml_source(hf_slice_of(file)) ||
        hf_frame_origin(code, frame) != HF_CODE_OWN)
        return NULL;
    HF_TRY(hf_map_put(&state->tried, hf_pair(executable, frame->file), 0));
    uint64_t *is_own = hf_map_slot(&state->is_own, frame->file);
    if (!is_own)
        return &hf_out_of_memory;
    *is_own = *is_own || lies_near(hf_code_name(code, executable), file, &state->path);
    state->has_own |= *is_own != 0;
    return hf_buffer_error(&state->path);
}

/* Only the stream's definitions are read, and none of its events. */
static hf_error *try_stream(survey *state, size_t index, uint16_t code_type, hf_code_reader *reader)
{
    hf_recording *recording = state->source->state;
    const hf_profile *profile = &state->source->profile;
    const hf_recorded_process *process = &recording->processes.items[index];
    for (size_t position = 0; position < process->chunks.count; position++) {
        if (process->chunks.items[position].type == code_type)
            HF_TRY(hf_code_reader_load(reader, recording, &process->chunks.items[position], &state->storage));
    }
    for (size_t number = 0; number < reader->locations.count; number++) {
        hf_frames frames = hf_code_frames(&profile->code, reader->locations.items[number]);
        for (size_t depth = 0; depth < frames.count; depth++)
            HF_TRY(try_frame(state, profile->processes.items[index].executable, &frames.items[depth]));
    }
    return NULL;
}

static hf_error *try_process(survey *state, size_t index)
{
    static const uint16_t code_types[] = {HF_CHUNK_ALLOCATION_CODE, HF_CHUNK_CPU_CODE};
    for (size_t kind = 0; kind < HF_COUNT(code_types); kind++) {
        hf_code_reader reader = {0};
        hf_error *error = try_stream(state, index, code_types[kind], &reader);
        hf_code_reader_deinit(&reader);
        HF_TRY(error);
    }
    return NULL;
}

static hf_error *append_chunk(survey *state)
{
    const hf_recording *recording = state->source->state;
    const hf_recorded_process *first = &recording->processes.items[0];
    hf_output file = {0};
    hf_error *error = hf_output_open(&file, state->source->name);
    hf_chunk_output output = hf_output_for_chunks(&file, first->key);
    uint64_t time = recording->start_time + first->first_time;
    if (!error && !hf_chunk_finish(&state->chunk, &output, HF_CHUNK_INSTALLED_FILES, time, 0))
        error = hf_error_create(HF_ERROR_SYSTEM, "%s: cannot add the list of installed libraries", state->source->name);
    hf_output_close(&file);
    return error;
}

static hf_error *try_processes(survey *state)
{
    for (size_t index = 0; index < state->source->profile.processes.count; index++)
        HF_TRY(try_process(state, index));
    return NULL;
}

static void survey_deinit(survey *state)
{
    hf_map_deinit(&state->tried);
    hf_map_deinit(&state->is_own);
    hf_buffer_deinit(&state->storage);
    hf_buffer_deinit(&state->path);
    hf_buffer_deinit(&state->chunk);
}

hf_error *hf_find_installed_files(hf_source *source)
{
    survey state = {source};
    hf_error *error = try_processes(&state);
    size_t position = 0;
    for (const hf_map_entry *entry; !error && state.has_own && (entry = hf_map_next(&state.is_own, &position));) {
        if (!entry->value)
            error = hf_map_put(&source->profile.code.installed_files, entry->key, 0);
    }
    survey_deinit(&state);
    return error;
}

static hf_error *store(survey *state)
{
    const hf_profile *profile = &state->source->profile;
    HF_TRY(try_processes(state));
    hf_chunk_begin(&state->chunk);
    size_t position = 0;
    for (const hf_map_entry *entry; state->has_own && (entry = hf_map_next(&state->is_own, &position));) {
        const char *file = hf_code_name(&profile->code, (hf_string_id)entry->key);
        if (!entry->value)
            hf_buffer_string(&state->chunk, file, strlen(file));
    }
    HF_TRY(hf_buffer_error(&state->chunk));
    return state->chunk.length > HF_CHUNK_HEADER_BYTES ? append_chunk(state) : NULL;
}

hf_error *hf_store_installed_files(const char *path)
{
    /* The reports give the warnings. */
    hf_warnings unshown = {0};
    survey state = {0};
    hf_error *error = hf_source_open(path, NULL, &unshown, &state.source);
    if (!error && strcmp(state.source->profile.format, "holdfast") == 0)
        error = store(&state);
    hf_source_close(state.source);
    hf_warnings_deinit(&unshown);
    survey_deinit(&state);
    return error;
}
