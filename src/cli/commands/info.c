#include "report/info.h"
#include "analysis/samples.h"
#include "cli/filter_options.h"

static hf_error *report(hf_invocation *invocation, hf_samples *samples, hf_process_set *processes)
{
    const hf_source *source = samples->source;
    hf_totals totals;
    HF_TRY(hf_process_set_parse(&invocation->options, source, processes));
    HF_TRY(hf_samples_totals(samples, processes, &totals));
    if (hf_invocation_wants_json(invocation))
        return hf_invocation_print_json(invocation, hf_info_json(source, processes, &totals));

    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    hf_info_text(source, processes, &totals, &text);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

static hf_error *run_info(hf_invocation *invocation)
{
    hf_samples samples = {0};
    HF_TRY(hf_invocation_open(invocation, invocation->operands[0], &samples.source));
    hf_process_set processes = {0};
    hf_error *error = report(invocation, &samples, &processes);
    hf_process_set_deinit(&processes);
    hf_samples_deinit(&samples);
    hf_source_close(samples.source);
    return error;
}

const hf_command hf_command_info = {
    .name = "info",
    .rank = 20,
    .operands = "FILE",
    .summary = "say what a file holds",
    .description = "Lists a file's processes, totals, marks and snapshots. The names shown are those that --at and\n"
                   "--process take in the other commands.\n",
    .examples = "holdfast info app.holdfast\n"
                "holdfast info trace.ctf.zst --json\n",
    .options = {hf_process_options, hf_output_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_info,
};
