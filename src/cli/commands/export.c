#include "cli/exporter.h"

#include "base/memory.h"
#include "cli/filter_options.h"
#include "formats/recording/chunk.h"
#include "report/table.h"

static const hf_option export_options[] = {
    {"to", "FORMAT", "the format to write"},
    {"output", "OUT", "the file to write, or - for standard output", 'o'},
    {0},
};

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

static hf_error *write_output(hf_invocation *invocation, const hf_exporter *exporter, hf_source *source,
                              const char *path)
{
    if (exporter->write_directory)
        return exporter->write_directory(invocation, source, path);

    hf_file *output;
    HF_TRY(hf_file_create(path, &output));
    hf_error *error = exporter->write(invocation, source, output);
    if (!error)
        error = hf_file_commit(output);
    hf_file_close(output);
    return error;
}

static bool is_same_file(const char *a, const char *b)
{
    hf_buffer paths[2] = {{0}};
    hf_error *error = hf_path_resolve(a, &paths[0]);
    if (!error)
        error = hf_path_resolve(b, &paths[1]);
    bool same = !error && strcmp(hf_buffer_text(&paths[0]), hf_buffer_text(&paths[1])) == 0;
    hf_error_destroy(error);
    hf_buffer_deinit(&paths[0]);
    hf_buffer_deinit(&paths[1]);
    return same;
}

/* An earlier export is replaced, as a compiler's output is. The input and other recordings cannot be made again. */
static hf_error *check_output(const hf_invocation *invocation, const char *path)
{
    if (strcmp(path, "-") == 0 || hf_path_kind_of(path) != HF_PATH_FILE)
        return NULL;
    if (is_same_file(path, invocation->operands[0]))
        return hf_error_create(HF_ERROR_USAGE, "%s: the output would replace the input; choose another name", path);

    hf_file *file;
    uint8_t start[4] = {0};
    size_t length;
    HF_TRY(hf_file_open(path, &file));
    hf_error *error = hf_file_read(file, start, sizeof start, &length);
    hf_file_close(file);
    if (!error && hf_load_u32(start) == HF_CHUNK_MAGIC)
        return hf_error_create(HF_ERROR_USAGE, "%s: the output would replace a recording; choose another name", path);
    return error;
}

static void describe_formats(hf_text *text)
{
    static const hf_column columns[2];
    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    for (const hf_exporter *const *exporter = hf_exporters; *exporter; exporter++) {
        hf_table_cell(&table, HF_STYLE_BOLD, "%s", (*exporter)->name);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", (*exporter)->summary);
    }
    hf_text_printf(text, "\n");
    hf_table_finish(&table, text);
}

static hf_error *run_export(hf_invocation *invocation)
{
    const char *path = hf_settings_get(&invocation->options, "output");
    if (!path || !hf_settings_get(&invocation->options, "to"))
        return hf_error_create(HF_ERROR_USAGE,
                               "export needs --to FORMAT and -o OUT; holdfast export --help lists the formats");

    const hf_exporter *exporter;
    hf_source *source;
    HF_TRY(choose_exporter(&invocation->options, &exporter));
    if (!exporter->filters && hf_settings_get(&invocation->options, "process"))
        return hf_error_create(HF_ERROR_USAGE, "--to %s takes no filters", exporter->name);
    HF_TRY(check_output(invocation, path));
    HF_TRY(hf_invocation_open(invocation, invocation->operands[0], &source));
    hf_error *error = write_output(invocation, exporter, source, path);
    hf_source_close(source);
    return error;
}

const hf_command hf_command_export = {
    .name = "export",
    .rank = 110,
    .operands = "FILE --to FORMAT -o OUT",
    .summary = "write a file for another tool, or a page to share",
    .description =
        "Converts a profile. OUT is written whole or not at all, and never replaces a recording. FORMAT is:\n",
    .describe_more = describe_formats,
    .examples = "holdfast export app.holdfast --to html -o report.html\n"
                "holdfast export app.holdfast --to chrome -o trace.json\n",
    .options = {export_options, hf_process_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_export,
};
