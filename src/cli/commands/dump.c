#include "export/dump.h"
#include "cli/command.h"

static hf_error *print_events(hf_invocation *invocation, hf_samples *samples, hf_selection *selection)
{
    hf_file *output;
    HF_TRY(hf_selection_open(samples, &invocation->options, (hf_setting){0}, selection));
    HF_TRY(hf_selection_need_blocks(selection, "dump"));
    HF_TRY(hf_file_create("-", &output));
    hf_error *error = hf_dump_write(selection, hf_invocation_wants_json(invocation), output);
    if (!error)
        error = hf_file_commit(output);
    hf_file_close(output);
    return error;
}

static hf_error *run_dump(hf_invocation *invocation)
{
    /* The progress line would land among the events. */
    invocation->progress.report = NULL;

    hf_samples samples = {0};
    hf_selection selection = {0};
    HF_TRY(hf_invocation_open(invocation, invocation->operands[0], &samples.source));
    hf_error *error = print_events(invocation, &samples, &selection);
    hf_selection_close(&selection);
    hf_samples_deinit(&samples);
    hf_source_close(samples.source);
    return error;
}

const hf_command hf_command_dump = {
    .name = "dump",
    .rank = 115,
    .operands = "FILE",
    .summary = "print every sampled event",
    .description = "Prints a line for each allocation, promotion and collection, or with --cpu for each CPU sample.\n"
                   "A line starts with the time in microseconds, and ends with the stack, outermost call first.\n",
    .examples = "holdfast dump trace.ctf | less -S\n"
                "holdfast dump app.holdfast --size 1MB.. --collected never\n",
    .options = {HF_SAMPLE_FILTERS, hf_output_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_dump,
};
