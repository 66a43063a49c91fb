#include "cli/snapshot_report.h"
#include "query/options.h"

static const hf_option options[] = {
    {"limit", "N|all", "how many paths to show (default 5)"},
    {0},
};

static hf_error *run(hf_invocation *invocation)
{
    size_t file_count = invocation->operand_count - 1;
    HF_TRY(hf_vector_push(&invocation->options, (hf_setting){"pattern", invocation->operands[file_count]}));
    if (file_count > 1)
        return hf_merged_snapshot_report(invocation, file_count, hf_merged_heap_add_paths);
    return hf_snapshot_report(invocation, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, hf_heap_why_text, hf_heap_answer_why);
}

const hf_command hf_command_why = {
    .name = "why",
    .rank = 60,
    .operands = "FILE... PATTERN",
    .summary = "show the paths from roots to some blocks",
    .description = "Finds the blocks of a snapshot whose allocation site, type or closure matches PATTERN, a regular\n"
                   "expression, and shows the few distinct ways in which roots reach them. If no block matches,\n"
                   "PATTERN is tried on the names of roots, and then on the callers in allocation stacks.\n",
    .examples = "holdfast why app.holdfast Login.create\n"
                "holdfast why app.holdfast login.ml:41 --at end\n"
                "holdfast why app.holdfast \"float array\"\n",
    .options = {options, hf_snapshot_options, hf_process_options, hf_output_options},
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .run = run,
};
