#include "cli/stack_export.h"
#include "export/stacks.h"

static hf_error *write_folded(hf_invocation *invocation, hf_file *output)
{
    static const hf_stack_format format = {.form = HF_SHOW_FUNCTIONS, .write = hf_folded_write};
    return hf_export_stacks(invocation, &format, output);
}

const hf_exporter hf_exporter_folded = {
    .name = "folded",
    .summary = "stacks as lines of text, for flamegraph.pl",
    .settings = HF_STACK_EXPORT_SETTINGS,
    .write_all = write_folded,
};
