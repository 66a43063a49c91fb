#include "cli/stack_export.h"
#include "export/stacks.h"

static hf_error *write_speedscope(hf_invocation *invocation, hf_file *output)
{
    static const hf_stack_format format = {
        .form = HF_SHOW_FUNCTIONS, .orders_cpu_samples = true, .write = hf_speedscope_write};
    return hf_export_stacks(invocation, &format, output);
}

const hf_exporter hf_exporter_speedscope = {
    .name = "speedscope",
    .summary = "stacks, for speedscope",
    .settings = HF_STACK_EXPORT_SETTINGS,
    .write_all = write_speedscope,
};
