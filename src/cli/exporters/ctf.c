#include "export/ctf.h"
#include "cli/exporter.h"
#include "cli/timeline_export.h"

typedef struct {
    const char *directory;
    hf_buffer metadata_path;
    hf_buffer stream_path;
    hf_file *metadata;
    hf_file *stream;
    bool has_entries;
} trace_files;

static hf_error *not_ours(const trace_files *files)
{
    return hf_error_create(HF_ERROR_USAGE,
                           "%s: a CTF trace is a directory; name a new or empty one, or an earlier export",
                           files->directory);
}

/* Readers take every other file of the directory for a stream. */
static hf_error *check_entry(void *context, const char *name)
{
    trace_files *files = context;
    files->has_entries = true;
    return strcmp(name, "metadata") == 0 || strcmp(name, "events") == 0 ? NULL : not_ours(files);
}

static hf_error *check_directory(trace_files *files)
{
    HF_TRY(hf_directory_list(files->directory, check_entry, files));
    const char *metadata_path = hf_buffer_text(&files->metadata_path);
    if (!files->has_entries)
        return NULL;
    if (hf_path_kind_of(metadata_path) != HF_PATH_FILE)
        return not_ours(files);

    hf_file *earlier;
    char start[sizeof HF_CTF_SIGNATURE] = "";
    size_t length;
    HF_TRY(hf_file_open(metadata_path, &earlier));
    hf_error *error = hf_file_read(earlier, start, sizeof start - 1, &length);
    hf_file_close(earlier);
    return error || strcmp(start, HF_CTF_SIGNATURE) == 0 ? error : not_ours(files);
}

static hf_error *write_files(hf_invocation *invocation, hf_source *source, hf_path_kind found, trace_files *files)
{
    hf_buffer_printf(&files->metadata_path, "%s/metadata", files->directory);
    hf_buffer_printf(&files->stream_path, "%s/events", files->directory);
    if (files->metadata_path.failed || files->stream_path.failed)
        return &hf_out_of_memory;
    if (strcmp(files->directory, "-") == 0 || (found != HF_PATH_ABSENT && found != HF_PATH_DIRECTORY))
        return not_ours(files);
    HF_TRY(found == HF_PATH_ABSENT ? hf_directory_create(files->directory) : check_directory(files));

    HF_TRY(hf_file_create(hf_buffer_text(&files->stream_path), &files->stream));
    HF_TRY(hf_export_timeline(invocation, source, hf_ctf_write_stream, files->stream));
    HF_TRY(hf_file_create(hf_buffer_text(&files->metadata_path), &files->metadata));
    HF_TRY(hf_ctf_write_metadata(source, files->metadata));
    HF_TRY(hf_file_commit(files->stream));
    return hf_file_commit(files->metadata);
}

static hf_error *write_ctf(hf_invocation *invocation, hf_source *source, const char *path)
{
    trace_files files = {.directory = path};
    hf_path_kind found = hf_path_kind_of(path);
    hf_error *error = write_files(invocation, source, found, &files);
    hf_file_close(files.stream);
    hf_file_close(files.metadata);
    hf_buffer_deinit(&files.metadata_path);
    hf_buffer_deinit(&files.stream_path);
    if (error && found == HF_PATH_ABSENT)
        hf_directory_remove(path);
    return error;
}

const hf_exporter hf_exporter_ctf = {
    .name = "ctf",
    .summary = "the timeline as a directory in CTF 1.8, for babeltrace2",
    .settings = "process",
    .write_directory = write_ctf,
};
