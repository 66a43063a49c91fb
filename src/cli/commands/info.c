#include "render/info.h"
#include "analysis/stacks/samples.h"
#include "cli/command.h"
#include "render/merged/merged.h"

typedef struct {
    hf_invocation *invocation;
    hf_merged_totals merged;
} info_report;

static hf_error *report_file(info_report *state, hf_samples *samples, hf_process_set *processes)
{
    hf_invocation *invocation = state->invocation;
    const hf_source *source = samples->source;
    hf_totals totals;
    HF_TRY(hf_process_set_parse(&invocation->options, source, processes));
    HF_TRY(hf_samples_totals(samples, processes, &totals));
    if (invocation->operand_count > 1) {
        hf_merged_totals_add(&state->merged, &source->profile, processes, &totals);
        return NULL;
    }
    if (hf_invocation_wants_json(invocation))
        return hf_invocation_print_json(invocation, hf_info_json(source, processes, &totals));

    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    hf_info_text(source, processes, &totals, &text);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

static hf_error *read_file(void *context, const char *path, hf_source *source)
{
    (void)path;
    hf_samples samples = {.source = source};
    hf_process_set processes = {0};
    hf_error *error = report_file(context, &samples, &processes);
    hf_process_set_deinit(&processes);
    hf_samples_deinit(&samples);
    return error;
}

static hf_error *run_info(hf_invocation *invocation)
{
    info_report state = {invocation};
    HF_TRY(hf_invocation_visit_files(invocation, invocation->operand_count, read_file, &state));
    if (invocation->operand_count == 1)
        return NULL;

    hf_invocation_warn_of_rates(invocation, &state.merged.allocation_scale);
    hf_invocation_warn_of_rates(invocation, &state.merged.cpu_scale);
    if (hf_invocation_wants_json(invocation))
        return hf_invocation_print_json(invocation, hf_merged_info_json(&state.merged));
    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    hf_merged_info_text(&state.merged, &text);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

const hf_command hf_command_info = {
    .name = "info",
    .rank = 20,
    .operands = "FILE...",
    .summary = "say what a file holds",
    .description = "Lists a file's processes, totals, marks and snapshots. The names shown are those that --at and\n"
                   "--process take in the other commands. For several files, gives the sum of their totals.\n",
    .examples = "holdfast info app.holdfast\n"
                "holdfast info trace.ctf.zst --json\n",
    .options = {hf_process_options, hf_output_options},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run_info,
};
