#include "analysis/heap/diff.h"
#include "cli/command.h"
#include "render/heap/diff.h"
#include "render/sampled.h"

enum {
    OLD,
    NEW,
    SIDES
};

typedef struct {
    hf_source *source;  /* the same on both sides for one file */
    const char *moment; /* NULL if none was given */
    hf_process_set processes;
    hf_samples samples;
    hf_filter filter;
} side;

typedef struct {
    hf_invocation *invocation;
    const hf_settings *options;
    side sides[SIDES];
    bool is_series;
    hf_sampled_diff sampled;
    hf_heap_diff exact;
} comparison;

static const char *const groupings[] = {"function", "line", "module", "file", "root", "site", "type", "ref", NULL};

static const hf_option diff_options[] = {
    {"from", "MOMENT", "the old side's moment"},
    {"to", "MOMENT", "the new side's moment; within one file, the end by default"},
    {"series", NULL, "follow every snapshot from --from to --to, and rank what grows steadily"},
    {"by", "KEY", "function, line, module or file for samples; root, site, type or ref for snapshots",
     .choices = groupings},
    {"cells", "KINDS", "with --by ref, only these kinds of cell count, such as IORef,StablePtr"},
    {"depth", "N|all", "for snapshots, name a site by this many callers"},
    {"limit", "N|all", "how many rows to show; 20 by default"},
    {0},
};

static hf_error *choose_moments(comparison *state)
{
    const char *at = hf_settings_get(state->options, "at");
    const char *from = hf_settings_get(state->options, "from");
    const char *to = hf_settings_get(state->options, "to");
    bool one_file = state->invocation->operand_count == 1;
    state->is_series = hf_settings_get(state->options, "series") || (one_file && !from && !to);

    if (at && (one_file || from || to))
        return hf_error_create(HF_ERROR_USAGE, "--at is one moment of two files; otherwise use --from and --to");
    if (hf_settings_get(state->options, "cpu") && (one_file || from || to))
        return hf_error_create(HF_ERROR_USAGE, "diff --cpu compares two files, and takes no --from or --to");
    if (state->is_series && !one_file)
        return hf_error_create(HF_ERROR_USAGE, "--series follows the snapshots of one file");
    if (!state->is_series && to && !from)
        return hf_error_create(HF_ERROR_USAGE, "--to needs --from");
    if (!one_file && from && !to)
        return hf_error_create(HF_ERROR_USAGE, "with two files, --from needs --to; --at gives both the same moment");

    state->sides[OLD].moment = at ? at : from;
    state->sides[NEW].moment = at ? at : to;
    if (one_file && !to)
        state->sides[NEW].moment = "end";
    return NULL;
}

static hf_error *open_sides(comparison *state)
{
    for (size_t index = 0; index < SIDES; index++) {
        side *current = &state->sides[index];
        if (index < state->invocation->operand_count)
            HF_TRY(hf_invocation_open(state->invocation, state->invocation->operands[index], &current->source));
        else
            current->source = state->sides[OLD].source;
        current->samples.source = current->source;
        HF_TRY(hf_process_set_parse(state->options, current->source, &current->processes));
    }
    return NULL;
}

/* The name of a given flag that snapshots cannot honour, or NULL. */
static const char *flag_for_samples(const hf_settings *options)
{
    for (const hf_option *option = hf_sample_options; option->name; option++) {
        if (hf_settings_get(options, option->name) && strcmp(option->name, "at") != 0 &&
            strcmp(option->name, "size") != 0)
            return option->name;
    }
    return NULL;
}

static hf_error *is_snapshot(const side *current, bool *is_snapshot_out)
{
    const hf_profile *profile = &current->source->profile;
    *is_snapshot_out = profile->snapshots.count > 0;
    if (!current->moment || !(profile->contents & HF_HAS_ALLOCATIONS))
        return NULL;

    hf_moment moment;
    HF_TRY(hf_moment_parse(current->source, &current->processes, current->moment, &moment));
    *is_snapshot_out = moment.kind == HF_MOMENT_SNAPSHOT;
    return NULL;
}

/* The flags decide if they can, and otherwise what the two sides are. */
static hf_error *wants_snapshots(const comparison *state, bool *wanted_out)
{
    unsigned by = HF_COUNT(groupings);
    HF_TRY(hf_settings_choice(state->options, "by", groupings, &by));
    bool has_by = by < HF_COUNT(groupings);
    const char *for_samples = has_by && by <= HF_BY_FILE ? "by" : flag_for_samples(state->options);

    *wanted_out = state->is_series || (has_by && by > HF_BY_FILE) || hf_settings_get(state->options, "cells") ||
                  hf_settings_get(state->options, "depth");
    if (*wanted_out && for_samples)
        return hf_error_create(HF_ERROR_USAGE,
                               "this --%s is for samples, and the other arguments ask for snapshots; compare samples "
                               "with --from MOMENT --to MOMENT --by function",
                               for_samples);
    if (*wanted_out || for_samples)
        return NULL;

    bool old_is_snapshot;
    HF_TRY(is_snapshot(&state->sides[OLD], &old_is_snapshot));
    HF_TRY(is_snapshot(&state->sides[NEW], wanted_out));
    *wanted_out &= old_is_snapshot;
    return NULL;
}

static hf_error *choose_snapshot(const side *current, hf_snapshot_ref *snapshot)
{
    snapshot->source = current->source;
    return hf_moment_choose_snapshot(current->source, &current->processes, current->moment, &snapshot->index);
}

static hf_error *compute_series(comparison *state)
{
    hf_source *source = state->sides[OLD].source;
    if (source->profile.snapshots.count < 2)
        return hf_error_create(HF_ERROR_USAGE,
                               "%s has no series of snapshots; give a second file, or --from MOMENT --to MOMENT, or "
                               "record with --snapshot every=10s",
                               source->name);

    hf_snapshot_ref first = {source, 0};
    hf_snapshot_ref last;
    if (state->sides[OLD].moment)
        HF_TRY(choose_snapshot(&state->sides[OLD], &first));
    HF_TRY(choose_snapshot(&state->sides[NEW], &last));
    return hf_heap_diff_series(source, first.index, last.index, state->options, &state->exact);
}

static hf_error *compute_pair(comparison *state)
{
    hf_snapshot_ref snapshots[SIDES];
    for (size_t index = 0; index < SIDES; index++)
        HF_TRY(choose_snapshot(&state->sides[index], &snapshots[index]));
    return hf_heap_diff_compute(snapshots, SIDES, state->options, &state->exact);
}

static hf_error *compare_snapshots(comparison *state)
{
    HF_TRY(state->is_series ? compute_series(state) : compute_pair(state));
    if (hf_invocation_wants_json(state->invocation))
        return hf_invocation_print_json(state->invocation, hf_heap_diff_json(&state->exact));

    hf_text text = hf_invocation_text(state->invocation, HF_STDOUT);
    hf_heap_diff_text(&state->exact, &text);
    return hf_invocation_print_text(state->invocation, HF_STDOUT, &text);
}

static hf_error *parse_filter(const hf_settings *options, side *current)
{
    HF_TRY(hf_filter_parse(options, current->source, &current->filter));
    return current->moment ? hf_moment_parse(current->source, &current->processes, current->moment, &current->filter.at)
                           : NULL;
}

static hf_error *compare_samples(comparison *state)
{
    side *old = &state->sides[OLD];
    side *new = &state->sides[NEW];
    hf_flat_query query;
    HF_TRY(hf_flat_query_parse(state->options, &query));
    HF_TRY(parse_filter(state->options, old));
    HF_TRY(parse_filter(state->options, new));

    bool one_file = old->source == new->source;
    if (query.by == HF_BY_LINE && !one_file)
        hf_warn(&state->invocation->warnings,
                "lines are matched by number, which holds only if the source is unchanged");
    HF_TRY(hf_sampled_diff_compute((hf_diff_side){&old->samples, &old->filter},
                                   (hf_diff_side){one_file ? &old->samples : &new->samples, &new->filter}, &query,
                                   &state->sampled));
    if (hf_invocation_wants_json(state->invocation))
        return hf_invocation_print_json(state->invocation, hf_sampled_diff_json(&state->sampled));

    hf_text text = hf_invocation_text(state->invocation, HF_STDOUT);
    hf_sampled_diff_text(&state->sampled, &text);
    return hf_invocation_print_text(state->invocation, HF_STDOUT, &text);
}

static hf_error *compare(comparison *state)
{
    bool use_snapshots;
    HF_TRY(choose_moments(state));
    HF_TRY(open_sides(state));
    HF_TRY(wants_snapshots(state, &use_snapshots));
    return use_snapshots ? compare_snapshots(state) : compare_samples(state);
}

static hf_error *run_diff(hf_invocation *invocation)
{
    comparison state = {.invocation = invocation, .options = &invocation->options};
    hf_error *error = compare(&state);
    hf_sampled_diff_deinit(&state.sampled);
    hf_heap_diff_deinit(&state.exact);
    for (size_t index = 0; index < SIDES; index++) {
        hf_filter_deinit(&state.sides[index].filter);
        hf_samples_deinit(&state.sides[index].samples);
        hf_process_set_deinit(&state.sides[index].processes);
        if (index < invocation->operand_count)
            hf_source_close(state.sides[index].source);
    }
    return error;
}

const hf_command hf_command_diff = {
    .name = "diff",
    .rank = 70,
    .operands = "OLD [NEW]",
    .summary = "show what grew between two moments or two files",
    .description =
        "Compares two files, or two moments of one. If both sides are snapshots the answer is exact, and by\n"
        "root; otherwise it comes from the samples, by function, and growth within the sampling error is\n"
        "marked ~. One file without moments gives the series of all its snapshots.\n",
    .examples = "holdfast diff app.holdfast --from warmed-up --to end\n"
                "holdfast diff before.holdfast after.holdfast\n"
                "holdfast diff before.ctf after.ctf --at peak --by module\n"
                "holdfast diff server.holdfast --by type\n",
    .options = {diff_options, hf_sample_options, hf_frame_options, hf_process_options, hf_output_options},
    .min_operands = 1,
    .max_operands = 2,
    .run = run_diff,
};
