#include "export/memtrace.h"
#include "cli/chosen_input.h"
#include "cli/exporter.h"

typedef struct {
    hf_memtrace_options options;
    hf_file *output;
} memtrace_export;

static hf_error *write_choice(void *context, const hf_choice *choice)
{
    const memtrace_export *state = context;
    HF_TRY(hf_refuse_census(choice, "a memtrace trace"));
    return hf_memtrace_export(choice, state->options, state->output);
}

static hf_error *write_memtrace(hf_invocation *invocation, hf_source *source, hf_file *output)
{
    const hf_settings *settings = &invocation->options;
    memtrace_export state = {{1, hf_settings_get(settings, "strip-names") != NULL}, output};
    const char *factor = hf_settings_get(settings, "subsample");
    if (factor && (!hf_slice_to_count(hf_slice_of(factor), &state.options.subsample) || state.options.subsample == 0))
        return hf_error_create(HF_ERROR_USAGE, "--subsample takes a whole number from 1 up, not \"%s\"", factor);
    return hf_with_choice(settings, source, write_choice, &state);
}

const hf_exporter hf_exporter_memtrace = {
    .name = "memtrace",
    .summary = "allocations as a trace in format 2, for memtrace's tools",
    .settings = "subsample strip-names at focus ignore hide process allocated collected live live-throughout lifetime "
                "size heap domain",
    .write = write_memtrace,
};
