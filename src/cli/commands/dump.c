#include "export/dump.h"
#include "cli/chosen_input.h"
#include "cli/command.h"

static hf_error *print_events(void *invocation, const hf_choice *choice)
{
    hf_file *output;
    HF_TRY(hf_refuse_census(choice, "dump"));
    HF_TRY(hf_file_create("-", &output));
    hf_error *error = hf_dump_write(choice, hf_invocation_wants_json(invocation), output);
    if (!error)
        error = hf_file_commit(output);
    hf_file_close(output);
    return error;
}

static hf_error *run_dump(hf_invocation *invocation)
{
    /* The progress line would land among the events. */
    invocation->progress.report = NULL;

    hf_source *source;
    HF_TRY(hf_invocation_open(invocation, invocation->operands[0], &source));
    hf_error *error = hf_with_choice(&invocation->options, source, print_events, invocation);
    hf_source_close(source);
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
    .options = {hf_sample_options, hf_frame_options, hf_process_options, hf_output_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_dump,
};
