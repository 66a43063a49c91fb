#include "capture/names.h"

#include <stdio.h>

#include "capture/launch/launch.h"
#include "formats/format.h"
#include "formats/recording/names_reader.h"
#include "os/os.h"
#include "recording/output.h"

typedef struct {
    const hf_settings *options;
    hf_source *source;
    hf_map asked; /* by executable */
    hf_vector(const char *) arguments;
    hf_buffer chunk;
    hf_output output;
    size_t count;
} name_store;

hf_error *hf_names_options_check(const hf_settings *options)
{
    const char *directory;
    for (size_t position = 0; (directory = hf_settings_next(options, "build-dir", &position));) {
        if (hf_path_kind_of(directory) != HF_PATH_DIRECTORY)
            return hf_error_create(HF_ERROR_USAGE, "--build-dir: %s is not a directory", directory);
    }
    return NULL;
}

/* Leaves the answer as the payload of a begun chunk. */
static hf_error *ask(name_store *store, const hf_process *process)
{
    const hf_profile *profile = &store->source->profile;
    char started[32];
    (void)snprintf(started, sizeof started, "%.6f", (double)(profile->start_unix_ns + process->start_time) / 1e9);
    store->arguments.count = 0;
    HF_TRY(hf_vector_push(&store->arguments, "holdfast-types"));
    HF_TRY(hf_vector_push(&store->arguments, hf_code_name(&profile->code, process->executable)));
    HF_TRY(hf_vector_push(&store->arguments, started));
    const char *directory;
    for (size_t position = 0; (directory = hf_settings_next(store->options, "build-dir", &position));)
        HF_TRY(hf_vector_push(&store->arguments, directory));
    HF_TRY(hf_vector_push(&store->arguments, NULL));

    hf_chunk_begin(&store->chunk);
    return hf_tool_run((char *const *)store->arguments.items, &store->chunk);
}

static hf_error *append_answer(name_store *store, size_t process)
{
    const char *path = store->source->name;
    if (store->chunk.length - HF_CHUNK_HEADER_BYTES > HF_CHUNK_MAX_PAYLOAD)
        return hf_error_create(HF_ERROR_LIMIT, "%s: a program's names take over 16 MiB, and are left out", path);
    if (store->count == 0)
        HF_TRY(hf_output_open(&store->output, path));

    const hf_recording *recording = store->source->state;
    const hf_recorded_process *recorded = &recording->processes.items[process];
    hf_chunk_output output = hf_output_for_chunks(&store->output, recorded->key);
    if (!hf_chunk_finish(&store->chunk, &output, HF_CHUNK_NAMES, recording->start_time + recorded->first_time, 0))
        return hf_error_create(HF_ERROR_SYSTEM, "%s: cannot add the names", path);
    store->count++;
    return NULL;
}

/* The first process to run an executable speaks for all, as the file must not have changed since. */
static hf_error *name_executable(name_store *store, hf_string_id executable)
{
    const hf_profile *profile = &store->source->profile;
    size_t first = 0;
    while (profile->processes.items[first].executable != executable)
        first++;
    HF_TRY(hf_map_put(&store->asked, executable, 0));
    HF_TRY(ask(store, &profile->processes.items[first]));
    return store->chunk.length > HF_CHUNK_HEADER_BYTES ? append_answer(store, first) : NULL;
}

/* A core does not say when its process began, so the file at its executable's path may be of a later build. */
static bool can_be_named(const hf_profile *profile, const hf_snapshot_entry *snapshot)
{
    const hf_process *process = &profile->processes.items[snapshot->process];
    bool is_core =
        snapshot->time == process->start_time && strcmp(hf_code_name(&profile->code, snapshot->name), "core") == 0;
    return !is_core && hf_slice_starts_with(hf_slice_of(hf_code_name(&profile->code, process->runtime)), "OCaml");
}

static hf_error *name_executables(name_store *store)
{
    const hf_profile *profile = &store->source->profile;
    for (size_t index = 0; index < profile->snapshots.count; index++) {
        const hf_snapshot_entry *snapshot = &profile->snapshots.items[index];
        hf_string_id executable = profile->processes.items[snapshot->process].executable;
        if (can_be_named(profile, snapshot) && !hf_map_find(&store->asked, executable))
            HF_TRY(name_executable(store, executable));
    }
    return NULL;
}

/* Chunks cannot be added to a compressed recording, or to a stream. */
static hf_error *check_appendable(const char *path)
{
    if (strcmp(path, "-") == 0 || hf_path_kind_of(path) == HF_PATH_OTHER)
        return hf_error_create(HF_ERROR_USAGE, "%s: names can be added only to a regular file", path);
    hf_file *file;
    HF_TRY(hf_file_open(path, &file));
    uint8_t start[4] = {0};
    size_t length;
    hf_error *error = hf_file_read(file, start, sizeof start, &length);
    hf_file_close(file);
    if (error || hf_load_u32(start) == HF_CHUNK_MAGIC)
        return error;
    return hf_error_create(HF_ERROR_UNRECOGNISED, "%s: names can be added only to an uncompressed recording", path);
}

hf_error *hf_store_names(const hf_settings *options, const char *path, size_t *count_out)
{
    HF_TRY(check_appendable(path));

    /* The reports give the warnings. */
    hf_warnings unshown = {0};
    name_store store = {.options = options};
    hf_error *error = hf_source_open(path, NULL, &unshown, &store.source);
    if (!error && strcmp(store.source->profile.format, "holdfast") == 0)
        error = name_executables(&store);
    *count_out = store.count;
    hf_output_close(&store.output);
    hf_source_close(store.source);
    hf_warnings_deinit(&unshown);
    hf_map_deinit(&store.asked);
    hf_vector_deinit(&store.arguments);
    hf_buffer_deinit(&store.chunk);
    return error;
}
