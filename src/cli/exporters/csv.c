#include "export/csv.h"
#include "cli/stack_export.h"

typedef struct {
    const hf_settings *settings;
    hf_csv_table table;
} csv_export;

static hf_error *add_samples(void *table, const hf_choice *choice)
{
    return hf_csv_add_samples(table, choice);
}

static hf_error *add_file(void *context, const char *path, hf_source *source)
{
    (void)path;
    csv_export *state = context;
    return hf_with_choice(state->settings, source, add_samples, &state->table);
}

static hf_error *write_csv(hf_invocation *invocation, hf_file *output)
{
    static const hf_stack_format paths = {.has_all_measures = true, .write = hf_csv_write_retained};
    const hf_settings *settings = &invocation->options;
    if (hf_settings_get(settings, "retained"))
        return hf_export_stacks(invocation, &paths, output);

    csv_export state = {settings, {output, hf_settings_get(settings, "stacks") != NULL}};
    return hf_invocation_visit_files(invocation, invocation->operand_count, add_file, &state);
}

const hf_exporter hf_exporter_csv = {
    .name = "csv",
    .summary = "a row for each sample, for DuckDB and spreadsheets",
    .settings = "stacks " HF_STACK_EXPORT_SETTINGS,
    .write_all = write_csv,
};
