#include "cli/command.h"

#include "base/invariant.h"
#include "export/exporter.h"
#include "render/table.h"

enum {
    MAX_FORMAT_OPTIONS = 32
};

static const hf_option export_options[] = {
    {"to", "FORMAT", "the format to write"},
    {"output", "OUT", "the file to write, or - for standard output", .letter = 'o'},
    {0},
};

/* The flags that formats have of their own. */
static hf_option format_options[MAX_FORMAT_OPTIONS + 1];

extern const hf_command hf_command_export;

static void gather_options(void)
{
    if (format_options[0].name)
        return;
    size_t count = 0;
    for (const hf_exporter *const *exporter = hf_exporters; *exporter; exporter++) {
        for (const hf_option *option = NULL; (option = hf_option_next((*exporter)->options, option));) {
            HF_ASSERT(count < MAX_FORMAT_OPTIONS);
            if (!hf_option_find(hf_command_export.options, option->name))
                format_options[count++] = *option;
        }
    }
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

static void flush_warnings(void *context)
{
    hf_invocation *invocation = context;
    hf_invocation_print_warnings(invocation);
    hf_warnings_deinit(&invocation->warnings);
    invocation->warnings = (hf_warnings){0};
    invocation->warnings_printed = 0;
}

static hf_error *run_export(hf_invocation *invocation)
{
    hf_export job = {.flush_warnings = flush_warnings, invocation};
    HF_TRY(hf_invocation_request(invocation, invocation->operand_count, &job.request));
    return hf_export_run(&job);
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
                "holdfast export app.holdfast --to holdfast -o shareable.holdfast\n"
                "holdfast export app.holdfast --to pprof --at peak -o heap.pb.gz\n"
                "holdfast export fleet/*.holdfast --to folded --cpu -o cpu.folded\n"
                "holdfast export app.holdfast --to speedscope --retained -o retained.json\n"
                "holdfast export app.holdfast --to pprof --every 10s --follow --label service_name=shop -o profiles\n",
    .options = {export_options, format_options, HF_SAMPLE_FILTERS},
    .prepare = gather_options,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run_export,
};
