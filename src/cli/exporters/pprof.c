#include "export/pprof.h"
#include "cli/stack_export.h"

static hf_error *write_pprof(hf_invocation *invocation, hf_file *output)
{
    static const hf_stack_format format = {
        .form = HF_SHOW_LOCATIONS, .has_all_measures = true, .write_with_settings = hf_pprof_write};
    HF_TRY(hf_pprof_check_labels(&invocation->options));
    return hf_export_stacks(invocation, &format, output);
}

const hf_exporter hf_exporter_pprof = {
    .name = "pprof",
    .summary = "stacks, for go tool pprof, Pyroscope and Parca",
    .settings = "label every follow " HF_STACK_EXPORT_SETTINGS,
    .write_all = write_pprof,
};
