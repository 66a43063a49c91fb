#include "cli/stack_export.h"
#include "export/stacks.h"

static hf_error *write_firefox(hf_invocation *invocation, hf_file *output)
{
    static const hf_stack_format format = {
        .form = HF_SHOW_LINES, .orders_allocations = true, .orders_cpu_samples = true, .write = hf_firefox_write};
    return hf_export_stacks(invocation, &format, output);
}

const hf_exporter hf_exporter_firefox = {
    .name = "firefox",
    .summary = "samples over time, for the Firefox Profiler",
    .settings = HF_STACK_EXPORT_SETTINGS,
    .write_all = write_firefox,
};
