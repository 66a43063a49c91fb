#include "cli/filter_options.h"

#include "report/timeline/gc.h"

static const hf_option gc_options[] = {
    {"limit", "N", "how many phases to show, or all (default 10)"},
    {0},
};

static hf_error *print_stats(hf_invocation *invocation, const hf_profile *profile, const hf_gc_stats *stats,
                             size_t limit)
{
    if (hf_invocation_wants_json(invocation))
        return hf_invocation_print_json(invocation, hf_gc_json(profile, stats));

    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    hf_gc_text(profile, stats, limit, &text);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

static hf_error *run_gc(hf_invocation *invocation)
{
    size_t limit = 10;
    hf_source *source;
    HF_TRY(hf_settings_count(&invocation->options, "limit", &limit));
    HF_TRY(hf_invocation_open(invocation, invocation->operands[0], &source));

    hf_process_set processes = {0};
    hf_gc_stats stats = {0};
    hf_error *error = hf_process_set_parse(&invocation->options, source, &processes);
    if (!error)
        error = hf_gc_stats_compute(source, &processes, &stats);
    if (!error)
        error = print_stats(invocation, &source->profile, &stats, limit);
    hf_gc_stats_deinit(&stats);
    hf_process_set_deinit(&processes);
    hf_source_close(source);
    return error;
}

const hf_command hf_command_gc = {
    .name = "gc",
    .rank = 80,
    .operands = "FILE",
    .summary = "pauses and GC time",
    .description = "Prints how long the GC's pauses were, and each domain's share of time in them, from a timeline.\n",
    .examples = "holdfast gc server.holdfast\n"
                "holdfast gc 4242.events --limit all\n",
    .options = {gc_options, hf_process_options, hf_output_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_gc,
};
