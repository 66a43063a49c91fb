#include "cli/sampled_input.h"
#include "render/sampled.h"

static const hf_option top_options[] = {
    {"by", "KEY", "a row is a function (the default), line, module or file", .choices = hf_grouping_names},
    {"limit", "N|all", "how many rows to show; 20 by default"},
    {"inclusive", NULL, "also show each row together with all that it calls"},
    {"sort", "ORDER", "self (the default) or inclusive", .choices = HF_CHOICES("self", "inclusive")},
    {"search", "PATTERN", "show only matching rows; the others go in the last row"},
    {0},
};

static hf_error *report(hf_invocation *invocation, hf_sampled_input *input, hf_flat_table *table)
{
    hf_flat_query query;
    HF_TRY(hf_flat_query_parse(&invocation->options, &query));
    HF_TRY(hf_sampled_input_weigh(invocation, hf_flat_query_detail(&query), input));
    HF_TRY(hf_flat_table_compute(&input->weighted, &query, table));
    if (hf_invocation_wants_json(invocation))
        return hf_sampled_input_print_json(invocation, input, hf_flat_table_json(table));

    hf_text text = hf_sampled_input_text(invocation, input);
    hf_flat_table_text(table, &text);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

static hf_error *run_top(hf_invocation *invocation)
{
    hf_sampled_input input = {0};
    hf_flat_table table = {0};
    hf_error *error = report(invocation, &input, &table);
    hf_flat_table_deinit(&table);
    hf_sampled_input_close(&input);
    return error;
}

const hf_command hf_command_top = {
    .name = "top",
    .rank = 30,
    .operands = "FILE...",
    .summary = "list who allocated most, or what is live at a moment",
    .description =
        "Charges each sample to its innermost named frame. Without --at, counts all that was ever allocated.\n"
        "The rows sum to 100%, and ERROR is the sampling error at 95% confidence.\n",
    .examples = "holdfast top app.holdfast --at peak\n"
                "holdfast top app.holdfast --at end --by line --hide Stdlib\n"
                "holdfast top fleet/*.holdfast --at end\n"
                "holdfast top trace.ctf --allocated 2s..5s --collected never\n"
                "holdfast top trace.ctf --focus Parser --limit all --json\n",
    .options = {top_options, hf_sample_options, hf_frame_options, hf_process_options, hf_output_options},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run_top,
};
