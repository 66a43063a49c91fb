#include "cli/filter_options.h"

#include "analysis/merged/gc.h"
#include "render/timeline/gc.h"

static const hf_option gc_options[] = {
    {"limit", "N", "how many phases to show, or all (default 10)"},
    {0},
};

typedef struct {
    hf_invocation *invocation;
    size_t limit;
    hf_merged_gc merged;
} gc_report;

static hf_error *print_stats(hf_invocation *invocation, const hf_profile *profile, const hf_gc_stats *stats,
                             size_t limit)
{
    if (hf_invocation_wants_json(invocation))
        return hf_invocation_print_json(invocation, hf_gc_json(profile, stats));

    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    hf_gc_text(profile, stats, limit, &text);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

static hf_error *read_file(void *context, const char *path, hf_source *source)
{
    (void)path;
    gc_report *state = context;
    hf_process_set processes = {0};
    hf_gc_stats stats = {0};
    hf_error *error = hf_process_set_parse(&state->invocation->options, source, &processes);
    if (!error)
        error = hf_gc_stats_compute(source, &processes, &stats);
    if (!error && state->invocation->operand_count == 1)
        error = print_stats(state->invocation, &source->profile, &stats, state->limit);
    else if (!error)
        error = hf_merged_gc_add(&state->merged, &source->profile.code, &stats);
    hf_gc_stats_deinit(&stats);
    hf_process_set_deinit(&processes);
    return error;
}

static hf_error *report(gc_report *state)
{
    hf_invocation *invocation = state->invocation;
    HF_TRY(hf_settings_count(&invocation->options, "limit", &state->limit));
    HF_TRY(hf_invocation_visit_files(invocation, invocation->operand_count, read_file, state));
    if (invocation->operand_count == 1)
        return NULL;
    HF_TRY(hf_merged_gc_finish(&state->merged));
    return print_stats(invocation, &state->merged.profile, &state->merged.stats, state->limit);
}

static hf_error *run_gc(hf_invocation *invocation)
{
    gc_report state = {.invocation = invocation, .limit = 10};
    hf_error *error = report(&state);
    hf_merged_gc_deinit(&state.merged);
    return error;
}

const hf_command hf_command_gc = {
    .name = "gc",
    .rank = 80,
    .operands = "FILE...",
    .summary = "pauses and GC time",
    .description = "Prints how long the GC's pauses were, and each domain's share of time in them, from a timeline.\n",
    .examples = "holdfast gc server.holdfast\n"
                "holdfast gc 4242.events --limit all\n",
    .options = {gc_options, hf_process_options, hf_output_options},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run_gc,
};
