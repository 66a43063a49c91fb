#include "analysis/heap/table.h"
#include "cli/snapshot_report.h"
#include "query/options.h"

static const hf_option options[] = {
    {"by", "KEY", "root (who holds it; default), site (who allocated it), type, or ref (in which mutable cell)",
     .choices = hf_heap_grouping_names},
    {"cells", "KINDS", "with --by ref, only these kinds of cell count, such as IORef,MVar,TVar,StablePtr"},
    {"depth", "N|all", "name a site by this many callers (default 1; 3 for GHC)"},
    {"limit", "N|all", "how many rows to show (default 15)"},
    {0},
};

static hf_error *run(hf_invocation *invocation)
{
    if (invocation->operand_count > 1)
        return hf_merged_snapshot_report(invocation, invocation->operand_count, hf_merged_heap_add_table);
    return hf_snapshot_report(invocation, HF_GRAPH_SAMPLES, hf_heap_table_text, hf_heap_answer_table);
}

const hf_command hf_command_heap = {
    .name = "heap",
    .rank = 50,
    .operands = "FILE...",
    .summary = "show who keeps a snapshot's memory alive",
    .description =
        "Divides all the live memory of one snapshot into rows. A root's row is what would be freed if that\n"
        "root alone went away; memory that several roots hold is in a shared row that names them.\n",
    .examples = "holdfast heap app.holdfast\n"
                "holdfast heap app.holdfast --by site --at after-parse\n"
                "holdfast heap app.holdfast --focus Login.create\n"
                "holdfast heap app.holdfast --by ref --cells IORef,StablePtr\n",
    .options = {options, hf_snapshot_options, hf_frame_options, hf_size_options, hf_process_options, hf_output_options},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run,
};
