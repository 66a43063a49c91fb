#include "cli/exporter.h"

#include "base/memory.h"
#include "cli/interval_export.h"
#include "memtrace/layout.h"
#include "query/options.h"
#include "recording/chunk.h"
#include "render/table.h"

static const hf_option export_options[] = {
    {"to", "FORMAT", "the format to write"},
    {"output", "OUT", "the file to write, or - for standard output", .letter = 'o'},
    {"retained", NULL, "export a snapshot's bytes by the path that retains them, instead of samples"},
    {"label", "KEY=VALUE", "with pprof, put this label on every sample", .repeatable = true},
    {"every", "TIME", "with pprof, write a profile for each such interval into the directory OUT"},
    {"follow", NULL, "with --every, go on as FILE grows or is rotated, until interrupted"},
    {"stacks", NULL, "with csv, add a column with each sample's whole stack"},
    {"subsample", "N", "with memtrace, keep one sample in N"},
    {"strip-names", NULL, "with memtrace, leave out the stacks, the program, the host and the date"},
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

/* `source` is NULL for an exporter that opens the inputs itself. */
static hf_error *write_output(hf_invocation *invocation, const hf_exporter *exporter, hf_source *source,
                              const char *path)
{
    if (exporter->write_directory)
        return exporter->write_directory(invocation, source, path);

    hf_file *output;
    HF_TRY(hf_file_create(path, &output));
    hf_error *error =
        exporter->write_all ? exporter->write_all(invocation, output) : exporter->write(invocation, source, output);
    if (!error)
        error = hf_file_commit(output);
    hf_file_close(output);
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
static hf_error *check_output(const hf_invocation *invocation, const hf_exporter *exporter, const char *path)
{
    if (strcmp(path, "-") == 0 || hf_path_kind_of(path) != HF_PATH_FILE)
        return NULL;
    for (char **input = invocation->operands; *input; input++)
        HF_TRY(check_differs(path, *input));

    hf_file *file;
    uint8_t start[4] = {0};
    size_t length;
    HF_TRY(hf_file_open(path, &file));
    hf_error *error = hf_file_read(file, start, sizeof start, &length);
    hf_file_close(file);
    bool is_trace = hf_load_u32(start) == HF_MEMTRACE_MAGIC && strcmp(exporter->name, "memtrace") != 0;
    if (!error && (hf_load_u32(start) == HF_CHUNK_MAGIC || is_trace))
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
    HF_TRY(choose_exporter(&invocation->options, &exporter));
    const char *misplaced = hf_export_flag_besides(invocation, exporter->settings ? exporter->settings : "");
    if (misplaced)
        return hf_error_create(HF_ERROR_USAGE, "--to %s does not take --%s", exporter->name, misplaced);
    if (hf_settings_get(&invocation->options, "every") || hf_settings_get(&invocation->options, "follow"))
        return hf_export_intervals(invocation, path);

    HF_TRY(check_output(invocation, exporter, path));
    if (exporter->write_all)
        return write_output(invocation, exporter, NULL, path);
    if (invocation->operand_count > 1)
        return hf_error_create(HF_ERROR_USAGE, "--to %s takes one file", exporter->name);

    hf_source *source;
    HF_TRY(hf_invocation_open(invocation, invocation->operands[0], &source));
    hf_error *error = write_output(invocation, exporter, source, path);
    hf_source_close(source);
    return error;
}

const hf_command hf_command_export = {
    .name = "export",
    .rank = 110,
    .operands = "FILE... --to FORMAT -o OUT",
    .summary = "write a file for another tool, or a page to share",
    .description =
        "Converts a profile. OUT is written whole or not at all, and never replaces a recording. FORMAT is:\n",
    .describe_more = describe_formats,
    .examples = "holdfast export app.holdfast --to html -o report.html\n"
                "holdfast export app.holdfast --to pprof --at peak -o heap.pb.gz\n"
                "holdfast export fleet/*.holdfast --to folded --cpu -o cpu.folded\n"
                "holdfast export app.holdfast --to speedscope --retained -o retained.json\n"
                "holdfast export app.holdfast --to pprof --every 10s --follow --label service_name=shop -o profiles\n",
    .options = {export_options, hf_sample_options, hf_frame_options, hf_process_options},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run_export,
};
