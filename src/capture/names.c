#include "capture/names.h"

#include "capture/names_tool.h"
#include "formats/format.h"
#include "formats/recording/names_reader.h"
#include "formats/recording/names_request.h"
#include "formats/recording/snapshot_reader.h"
#include "os/os.h"
#include "recording/options.h"
#include "recording/output.h"

enum {
    MAX_SNAPSHOTS_READ = 16
};

typedef struct {
    const hf_settings *options;
    hf_naming_extent extent;
    hf_source *source;
    hf_map asked; /* by executable */
    hf_vector(const char *) directories;
    hf_vector(size_t) snapshots; /* of the current executable, latest first */
    hf_strings request;
    hf_buffer chunk;
    hf_output output;
    size_t count;
} name_store;

static bool is_mode(const hf_settings *options, const char *mode)
{
    const char *given = hf_settings_get(options, "names");
    given = given ? given : hf_recorder_variable("HOLDFAST_NAMES");
    return strcmp(given ? given : "auto", mode) == 0;
}

bool hf_names_are_automatic(const hf_settings *options)
{
    return is_mode(options, "auto");
}

hf_error *hf_names_options_check(const hf_settings *options)
{
    if (!is_mode(options, "auto") && !is_mode(options, "installed") && !is_mode(options, "off"))
        return hf_error_create(HF_ERROR_USAGE, "%s must be auto, installed or off",
                               hf_settings_get(options, "names") ? "--names" : "HOLDFAST_NAMES");
    const char *directory;
    for (size_t position = 0; (directory = hf_settings_next(options, "build-dir", &position));) {
        if (hf_path_kind_of(directory) != HF_PATH_DIRECTORY)
            return hf_error_create(HF_ERROR_USAGE, "--build-dir: %s is not a directory", directory);
    }
    return NULL;
}

/* A core does not say when its process began, so the file at its executable's path may be of a later build. */
static bool can_be_named(const hf_profile *profile, const hf_snapshot_entry *snapshot)
{
    const hf_process *process = &profile->processes.items[snapshot->process];
    bool is_core =
        snapshot->time == process->start_time && strcmp(hf_code_name(&profile->code, snapshot->name), "core") == 0;
    return !is_core && hf_slice_starts_with(hf_slice_of(hf_code_name(&profile->code, process->runtime)), "OCaml");
}

/* The reports tell of a damaged snapshot. */
static hf_error *add_snapshot(name_store *store, size_t index, unsigned parts)
{
    hf_heap_graph graph = {0};
    hf_error *error = hf_recording_load_snapshot(store->source->state, index, parts, &graph);
    if (!error)
        error = hf_names_request_add(&store->request, &store->source->profile.code, &graph);
    hf_heap_graph_deinit(&graph);
    if (!error || error->kind != HF_ERROR_DAMAGED)
        return error;
    hf_error_destroy(error);
    return NULL;
}

/* Of many snapshots it reads only some, the last among them, and asks about all globals and sites instead. Where
 * every block is sampled, a test may want to show that no value of a type is left, so all types must be known. */
static hf_error *make_request(name_store *store, hf_string_id executable)
{
    const hf_profile *profile = &store->source->profile;
    store->snapshots.count = 0;
    for (size_t index = profile->snapshots.count; index-- > 0;) {
        if (profile->processes.items[profile->snapshots.items[index].process].executable == executable)
            HF_TRY(hf_vector_push(&store->snapshots, index));
    }
    size_t stride = (store->snapshots.count + MAX_SNAPSHOTS_READ - 1) / MAX_SNAPSHOTS_READ;
    bool wants_all = store->extent == HF_NAME_ALL_UNITS || stride > 1;

    hf_strings_deinit(&store->request);
    store->request = (hf_strings){0};
    hf_string_id line;
    const char *general = wants_all ? HF_REQUEST_ALL : profile->sample_rate >= 1 ? HF_REQUEST_OWN : "";
    HF_TRY(hf_strings_intern(&store->request, general, strlen(general), &line));
    for (size_t index = 0; index < store->snapshots.count; index += stride)
        HF_TRY(add_snapshot(store, store->snapshots.items[index], wants_all ? 0 : HF_GRAPH_SAMPLES));
    return NULL;
}

static hf_error *put_request(const name_store *store, const hf_profile *profile, const hf_process *process,
                             hf_buffer *table)
{
    hf_slice runtime = hf_slice_of(hf_code_name(&profile->code, process->runtime));
    hf_slice_take_word(&runtime);
    hf_names_question question = {
        .executable = hf_code_name(&profile->code, process->executable),
        .version = hf_slice_take_word(&runtime),
        .started = (double)(profile->start_unix_ns + process->start_time) / 1e9,
        .directories = store->directories.items,
        .request = &store->request,
        .may_build = !is_mode(store->options, "installed"),
        .was_just_run = store->extent == HF_NAME_WHAT_IS_NEEDED,
    };
    return hf_ask_names_tool(&question, table);
}

/* Leaves the answer as the payload of a begun chunk. */
static hf_error *ask(name_store *store, const hf_process *process)
{
    HF_TRY(make_request(store, process->executable));
    hf_chunk_begin(&store->chunk);
    return put_request(store, &store->source->profile, process, &store->chunk);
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

static hf_error *name_executables(name_store *store)
{
    const char *directory;
    for (size_t position = 0; (directory = hf_settings_next(store->options, "build-dir", &position));)
        HF_TRY(hf_vector_push(&store->directories, directory));
    HF_TRY(hf_vector_push(&store->directories, NULL));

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

hf_error *hf_store_names(const hf_settings *options, const char *path, hf_naming_extent extent, size_t *count_out)
{
    *count_out = 0;
    if (extent == HF_NAME_WHAT_IS_NEEDED && is_mode(options, "off"))
        return NULL;
    HF_TRY(check_appendable(path));

    /* The reports give the warnings. */
    hf_warnings unshown = {0};
    name_store store = {.options = options, .extent = extent};
    hf_error *error = hf_source_open(path, NULL, &unshown, &store.source);
    if (!error && strcmp(store.source->profile.format, "holdfast") == 0)
        error = name_executables(&store);
    *count_out = store.count;
    hf_output_close(&store.output);
    hf_source_close(store.source);
    hf_warnings_deinit(&unshown);
    hf_map_deinit(&store.asked);
    hf_vector_deinit(&store.directories);
    hf_vector_deinit(&store.snapshots);
    hf_strings_deinit(&store.request);
    hf_buffer_deinit(&store.chunk);
    return error;
}

/* Names are optional, so nobody misses holdfast-types. */
hf_error *hf_ask_names(const hf_source *source, size_t index, const hf_heap_graph *graph, hf_buffer *table)
{
    const hf_profile *profile = &source->profile;
    const hf_snapshot_entry *snapshot = &profile->snapshots.items[index];
    name_store store = {.options = &(hf_settings){0}, .extent = HF_NAME_ALL_UNITS};
    if (is_mode(store.options, "off") || !can_be_named(profile, snapshot))
        return NULL;

    hf_error *error = hf_vector_push(&store.directories, NULL);
    if (!error)
        error = hf_names_request_add(&store.request, &profile->code, graph);
    if (!error)
        error = put_request(&store, profile, hf_profile_process(profile, snapshot->process), table);
    hf_vector_deinit(&store.directories);
    hf_strings_deinit(&store.request);
    if (!error || error == &hf_out_of_memory)
        return error;

    table->length = 0;
    if (error->kind != HF_ERROR_ABSENT)
        hf_warn(source->warnings, "%s", error->message);
    hf_error_destroy(error);
    return NULL;
}
