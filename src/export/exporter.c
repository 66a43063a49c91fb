#include "export/exporter.h"

#include "memtrace/layout.h"
#include "os/privacy.h"
#include "recording/chunk.h"

static hf_error *choose_exporter(const hf_settings *options, const hf_exporter **exporter_out)
{
    size_t count = 0;
    while (hf_exporters[count])
        count++;
    const char **names = hf_array_new(const char *, count + 1);
    if (!names)
        return &hf_out_of_memory;
    for (size_t index = 0; index < count; index++)
        names[index] = hf_exporters[index]->name;

    unsigned chosen = 0;
    hf_error *error = hf_settings_choice(options, "to", names, &chosen);
    hf_free((void *)names);
    *exporter_out = hf_exporters[chosen];
    return error;
}

const char *hf_export_flag_besides(const hf_export *job, const char *names)
{
    const hf_settings *settings = job->request.settings;
    for (size_t index = 0; index < settings->count; index++) {
        const char *name = settings->items[index].name;
        bool is_taken = names ? hf_is_listed(name, names) : hf_option_find(job->exporter->options, name) != NULL;
        if (!is_taken && !hf_is_listed(name, "to output"))
            return name;
    }
    return NULL;
}

hf_error *hf_export_run(hf_export *job)
{
    static const hf_question exporting = {.name = "export", .files = HF_SUMMED_FILES};
    hf_request *request = &job->request;
    request->question = &exporting;
    request->file = request->files[0];
    job->path = hf_request_text(request, "output");
    if (!job->path || !hf_request_text(request, "to"))
        return hf_error_create(HF_ERROR_USAGE,
                               "export needs --to FORMAT and -o OUT; holdfast export --help lists the formats");
    HF_TRY(choose_exporter(request->settings, &job->exporter));
    const char *misplaced = hf_export_flag_besides(job, NULL);
    if (misplaced)
        return hf_error_create(HF_ERROR_USAGE, "--to %s does not take --%s", job->exporter->name, misplaced);

    hf_error *error = job->exporter->write(job);
    if (!error && job->output)
        error = hf_file_commit(job->output);
    hf_file_close(job->output);
    return error;
}

/* An input that has no path is reported when it is opened. */
static hf_error *check_differs(const char *output, const char *input)
{
    hf_buffer paths[2] = {{0}};
    hf_error *error = hf_path_resolve(output, &paths[0]);
    if (!error)
        error = hf_path_resolve(input, &paths[1]);
    if (error && error->kind != HF_ERROR_MEMORY) {
        hf_error_destroy(error);
        error = NULL;
    } else if (!error && strcmp(hf_buffer_text(&paths[0]), hf_buffer_text(&paths[1])) == 0) {
        error = hf_error_create(HF_ERROR_USAGE, "%s: the output would replace the input; choose another name", output);
    }
    hf_buffer_deinit(&paths[0]);
    hf_buffer_deinit(&paths[1]);
    return error;
}

/* An earlier export is replaced, as a compiler's output is. The input and other recordings cannot be made again. A
 * memtrace trace may be either, so only another trace replaces it. */
static hf_error *check_output(const hf_export *job)
{
    const char *path = job->path;
    if (strcmp(path, "-") == 0 || hf_path_kind_of(path) != HF_PATH_FILE)
        return NULL;
    for (size_t index = 0; index < job->request.file_count; index++)
        HF_TRY(check_differs(path, job->request.files[index]->path));

    hf_file *file;
    uint8_t start[4] = {0};
    size_t length;
    HF_TRY(hf_file_open(path, &file));
    hf_error *error = hf_file_read(file, start, sizeof start, &length);
    hf_file_close(file);
    bool is_trace = hf_load_u32(start) == HF_MEMTRACE_MAGIC && strcmp(job->exporter->name, "memtrace") != 0;
    if (!error && (hf_load_u32(start) == HF_CHUNK_MAGIC || is_trace))
        return hf_error_create(HF_ERROR_USAGE, "%s: the output would replace a recording; choose another name", path);
    return error;
}

static bool wants_contents(const hf_export *job)
{
    return hf_settings_get(job->request.settings, "contents") != NULL;
}

hf_error *hf_export_create(hf_export *job)
{
    HF_TRY(check_output(job));
    return (wants_contents(job) ? hf_file_create_private : hf_file_create)(job->path, &job->output);
}

hf_error *hf_export_open(hf_export *job, hf_source **source_out)
{
    if (job->request.file_count > 1)
        return hf_error_create(HF_ERROR_USAGE, "--to %s takes one file", job->exporter->name);
    HF_TRY(hf_session_open(job->request.session, job->request.file));
    hf_source *source = job->request.file->source;
    if (!wants_contents(job))
        source->load_contents = NULL;
    else if (!source->profile.has_values)
        return hf_error_create(HF_ERROR_ABSENT, "%s: it has no contents; record them with holdfast run --contents",
                               source->name);
    *source_out = source;
    return NULL;
}

hf_error *hf_export_timeline(const hf_export *job, hf_source *source, hf_timeline_writer *write, hf_file *output)
{
    if (!(source->profile.contents & HF_HAS_TIMELINE))
        return hf_error_create(HF_ERROR_ABSENT, "%s: it has no timeline; record one with holdfast run --timeline",
                               source->name);

    hf_process_set processes = {0};
    hf_error *error = hf_process_set_parse(job->request.settings, source, &processes);
    if (!error)
        error = write(job, source, &processes, output);
    hf_process_set_deinit(&processes);
    return error;
}
