#include "render/heap/waste.h"
#include "cli/snapshot_report.h"
#include "query/options.h"

static const hf_option options[] = {
    {"limit", "N|all", "how many rows to show (default 15)"},
    {0},
};

static hf_error *run(hf_invocation *invocation)
{
    return hf_snapshot_report(invocation, HF_GRAPH_WASTE, hf_heap_waste_text, hf_heap_answer_waste);
}

const hf_command hf_command_waste = {
    .name = "waste",
    .rank = 65,
    .operands = "FILE",
    .summary = "show memory that a snapshot could do without",
    .description = "Lists an OCaml snapshot's duplicate strings, oversized Buffers, sparse or degenerate Hashtbls and\n"
                   "boxed floats, by who holds them, with what to do about each.\n",
    .examples = "holdfast waste app.holdfast\n"
                "holdfast waste app.holdfast --at after-parse --json\n",
    .options = {options, hf_snapshot_options, hf_process_options, hf_output_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
