#include "render/check/check.h"
#include "analysis/select/moment.h"
#include "base/units.h"
#include "cli/command.h"

static const hf_option check_options[] = {
    {"max-peak", "SIZE", "the most that may be live at once"},
    {"max-allocated", "SIZE", "the most that may be allocated in all"},
    {"max-retained", "PATTERN=SIZE", "the most that matching roots and blocks may keep alive; may be repeated",
     .repeatable = true},
    {"unreachable", "PATTERN", "no matching block may be reachable; may be repeated", .repeatable = true},
    {"from", "PATTERN", "with --unreachable: from matching roots and blocks, rather than from anywhere"},
    {"baseline", "FILE", "nothing may have grown since this recording, beyond the sampling error"},
    {"max-growth", "SIZE|P%", "with --baseline: the growth that is allowed as well"},
    {"at", "MOMENT", "the snapshot to look at, and the moment to compare; by default the peak"},
    {0},
};

typedef struct {
    hf_buffer pattern;
    uint64_t budget;
} retained_budget;

typedef struct {
    hf_invocation *invocation;
    const hf_settings *options;
    uint64_t peak;
    uint64_t allocated;
    hf_vector(retained_budget) retained;
    hf_allowed_growth growth;
    hf_checks checks;
} checker;

static bool has(const checker *state, const char *flag)
{
    return hf_settings_get(state->options, flag) != NULL;
}

static hf_error *parse_size(const checker *state, const char *flag, uint64_t *bytes_out)
{
    const char *text = hf_settings_get(state->options, flag);
    if (!text || hf_parse_size(hf_slice_of(text), bytes_out))
        return NULL;
    return hf_error_create(HF_ERROR_USAGE, "--%s: \"%s\" is not a size; give one such as 200MB", flag, text);
}

static hf_error *parse_retained(checker *state, const char *text)
{
    hf_slice pattern = {0};
    hf_slice size = {0};
    uint64_t budget;
    hf_slice_split_last(hf_slice_of(text), '=', &pattern, &size);
    if (pattern.length == 0 || !hf_parse_size(size, &budget))
        return hf_error_create(HF_ERROR_USAGE, "--max-retained: \"%s\" is not PATTERN=SIZE, such as Cache=10MB", text);

    HF_TRY(hf_vector_push(&state->retained, (retained_budget){.budget = budget}));
    hf_buffer *copy = &state->retained.items[state->retained.count - 1].pattern;
    hf_buffer_append(copy, pattern.text, pattern.length);
    hf_buffer_text(copy);
    return hf_buffer_error(copy);
}

static hf_error *parse_growth(checker *state)
{
    const char *text = hf_settings_get(state->options, "max-growth");
    hf_slice given = hf_slice_of(text ? text : "0");
    uint64_t bytes = 0;
    bool is_sound = hf_slice_ends_with(given, "%")
                        ? hf_parse_number((hf_slice){given.text, given.length - 1}, &state->growth.percent)
                        : hf_parse_size(given, &bytes);
    state->growth.bytes = (double)bytes;
    if (is_sound && state->growth.percent >= 0)
        return NULL;
    return hf_error_create(HF_ERROR_USAGE, "--max-growth: \"%s\" is neither a size nor a share, such as 5%%", text);
}

static bool needs_heap(const checker *state)
{
    return has(state, "max-retained") || has(state, "unreachable");
}

static hf_error *parse_budgets(checker *state)
{
    if (has(state, "max-growth") && !has(state, "baseline"))
        return hf_error_create(HF_ERROR_USAGE, "--max-growth needs --baseline");
    if (has(state, "from") && !has(state, "unreachable"))
        return hf_error_create(HF_ERROR_USAGE, "--from needs --unreachable");
    if (!has(state, "max-peak") && !has(state, "max-allocated") && !has(state, "baseline") && !needs_heap(state))
        return hf_error_create(HF_ERROR_USAGE, "give a budget, such as --max-peak 200MB; --help lists them");
    if (has(state, "at") && !has(state, "baseline") && !needs_heap(state))
        return hf_error_create(HF_ERROR_USAGE, "--at is for --max-retained, --unreachable and --baseline");
    if ((has(state, "focus") || has(state, "ignore")) && needs_heap(state))
        return hf_error_create(HF_ERROR_USAGE, "--focus and --ignore do not apply to --max-retained and --unreachable");

    HF_TRY(parse_size(state, "max-peak", &state->peak));
    HF_TRY(parse_size(state, "max-allocated", &state->allocated));
    size_t position = 0;
    for (const char *text; (text = hf_settings_next(state->options, "max-retained", &position));)
        HF_TRY(parse_retained(state, text));
    return parse_growth(state);
}

static bool wants_stacks(const checker *state)
{
    return has(state, "focus") || has(state, "ignore");
}

static bool has_peak_snapshot(const hf_profile *profile)
{
    for (size_t index = 0; index < profile->snapshots.count; index++) {
        if (strcmp(hf_code_name(&profile->code, profile->snapshots.items[index].name), "peak") == 0)
            return true;
    }
    return profile->snapshots.count > 0 && !(profile->contents & HF_HAS_MEMORY);
}

static hf_error *check_peak(checker *state, hf_source *source)
{
    if (wants_stacks(state) || !has_peak_snapshot(&source->profile))
        return hf_check_samples(&state->checks, source, "peak", state->peak);

    size_t index;
    hf_heap *heap;
    HF_TRY(hf_snapshot_choose(source, state->options, NULL, &index));
    HF_TRY(hf_heap_open(source, index, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, &heap));
    hf_error *error = hf_check_heap_size(&state->checks, heap, state->peak);
    hf_heap_close(heap);
    return error;
}

static hf_error *check_heap(checker *state, hf_heap *heap)
{
    for (size_t index = 0; index < state->retained.count; index++) {
        retained_budget *retained = &state->retained.items[index];
        HF_TRY(hf_check_retained(&state->checks, heap, hf_buffer_text(&retained->pattern), retained->budget));
    }
    size_t position = 0;
    for (const char *pattern; (pattern = hf_settings_next(state->options, "unreachable", &position));)
        HF_TRY(hf_check_unreachable(&state->checks, heap, pattern, hf_settings_get(state->options, "from")));
    return NULL;
}

/* Snapshots of the peak are taken only near it, so they are compared only if there is nothing else. */
static hf_error *check_growth(checker *state, hf_source *source)
{
    const char *at = hf_settings_get(state->options, "at");
    bool have_memory =
        (source->profile.contents & HF_HAS_MEMORY) && (state->growth.baseline->profile.contents & HF_HAS_MEMORY);
    hf_moment moment = {HF_MOMENT_PEAK};
    if (at)
        HF_TRY(hf_moment_parse(source, NULL, at, &moment));

    if (have_memory && !(source->profile.contents & HF_HAS_CENSUS))
        HF_TRY(hf_check_sampled_growth(&state->checks, source, NULL, state->growth));
    if (wants_stacks(state) || (have_memory && moment.kind != HF_MOMENT_SNAPSHOT))
        return hf_check_sampled_growth(&state->checks, source, at ? at : "peak", state->growth);
    return hf_check_heap_growth(&state->checks, source, state->growth);
}

static hf_error *check_file(checker *state, hf_source *source)
{
    state->checks.file = source->name;
    if (has(state, "max-peak"))
        HF_TRY(check_peak(state, source));
    if (has(state, "max-allocated"))
        HF_TRY(hf_check_samples(&state->checks, source, NULL, state->allocated));
    if (state->growth.baseline)
        HF_TRY(check_growth(state, source));
    if (!needs_heap(state))
        return NULL;

    hf_heap *heap;
    HF_TRY(hf_heap_open_chosen(source, state->options, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, &heap));
    hf_error *error = check_heap(state, heap);
    hf_heap_close(heap);
    return error;
}

static hf_error *print_verdicts(checker *state)
{
    hf_checks *checks = &state->checks;
    state->invocation->exit_status = checks->failures > 0;
    if (checks->verdicts) {
        HF_TRY(hf_buffer_error(&checks->text.buffer));
        return hf_invocation_print_json(state->invocation,
                                        json_pack("{sb sO}", "passed", !checks->failures, "checks", checks->verdicts));
    }
    if (checks->failures)
        hf_text_printf(&checks->text, "\n%zu of %zu checks failed.\n", checks->failures, checks->count);
    return hf_invocation_print_text(state->invocation, HF_STDOUT, &checks->text);
}

static hf_error *check_all(checker *state)
{
    hf_invocation *invocation = state->invocation;
    HF_TRY(parse_budgets(state));
    if (hf_invocation_wants_json(invocation) && !(state->checks.verdicts = json_array()))
        return &hf_out_of_memory;
    if (has(state, "baseline"))
        HF_TRY(hf_invocation_open(invocation, hf_settings_get(state->options, "baseline"), &state->growth.baseline));

    for (size_t index = 0; index < invocation->operand_count; index++) {
        hf_source *source;
        HF_TRY(hf_invocation_open(invocation, invocation->operands[index], &source));
        hf_error *error = check_file(state, source);
        hf_source_close(source);
        HF_TRY(error);
    }
    return print_verdicts(state);
}

static hf_error *run_check(hf_invocation *invocation)
{
    checker state = {.invocation = invocation, .options = &invocation->options};
    state.checks = (hf_checks){.settings = state.options, .text = hf_invocation_text(invocation, HF_STDOUT)};
    hf_error *error = check_all(&state);
    for (size_t index = 0; index < state.retained.count; index++)
        hf_buffer_deinit(&state.retained.items[index].pattern);
    hf_vector_deinit(&state.retained);
    hf_source_close(state.growth.baseline);
    json_decref(state.checks.verdicts);
    hf_buffer_deinit(&state.checks.text.buffer);
    return error;
}

const hf_command hf_command_check = {
    .name = "check",
    .rank = 90,
    .operands = "FILE...",
    .summary = "fail if a recording is over a memory budget",
    .description =
        "Holds each file to every budget given. If one is broken, shows the stacks or the paths that are to\n"
        "blame, and exits with 1.\n",
    .examples = "holdfast check test.holdfast --max-peak 200MB --max-allocated 2GB\n"
                "holdfast check test.holdfast --max-retained Cache.table=10MB\n"
                "holdfast check test.holdfast --baseline main.holdfast --max-growth 5%\n"
                "holdfast check test.holdfast --at logged-out --unreachable Session.t --from Router\n",
    .options = {check_options, hf_frame_options, hf_process_options, hf_output_options},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run_check,
};
