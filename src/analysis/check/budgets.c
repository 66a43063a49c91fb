/* Which budgets were asked for, and whether samples or a snapshot decide each. */
#include "analysis/check/check.h"
#include "analysis/select/moment.h"
#include "base/units.h"

static bool has(const hf_checks *checks, const char *flag)
{
    return hf_settings_get(checks->settings, flag) != NULL;
}

static hf_error *parse_size(const hf_checks *checks, const char *flag, uint64_t *bytes_out)
{
    const char *text = hf_settings_get(checks->settings, flag);
    if (!text || hf_parse_size(hf_slice_of(text), bytes_out))
        return NULL;
    return hf_error_create(HF_ERROR_USAGE, "--%s: \"%s\" is not a size; give one such as 200MB", flag, text);
}

static hf_error *parse_set_budget(hf_checks *checks, const char *flag, const char *text, hf_set_budgets *budgets)
{
    hf_slice selector = {0};
    hf_slice size = {0};
    hf_set_budget budget;
    hf_slice_split_last(hf_slice_of(text), '=', &selector, &size);
    if (selector.length == 0 || !hf_parse_size(size, &budget.bytes))
        return hf_error_create(HF_ERROR_USAGE, "--%s: \"%s\" is not PATTERN=SIZE, such as Cache=10MB", flag, text);
    budget.selector = hf_arena_duplicate(&checks->texts, selector.text, selector.length);
    return budget.selector ? hf_vector_push(budgets, budget) : &hf_out_of_memory;
}

static hf_error *parse_set_budgets(hf_checks *checks, const char *flag, hf_set_budgets *budgets)
{
    size_t position = 0;
    for (const char *text; (text = hf_settings_next(checks->settings, flag, &position));)
        HF_TRY(parse_set_budget(checks, flag, text, budgets));
    return NULL;
}

static hf_error *parse_growth(hf_checks *checks)
{
    const char *text = hf_settings_get(checks->settings, "max-growth");
    hf_slice given = hf_slice_of(text ? text : "0");
    bool is_sound = hf_slice_ends_with(given, "%")
                        ? hf_parse_number((hf_slice){given.text, given.length - 1}, &checks->growth_percent)
                        : hf_parse_size(given, &checks->growth_bytes);
    if (is_sound && checks->growth_percent >= 0)
        return NULL;
    return hf_error_create(HF_ERROR_USAGE, "--max-growth: \"%s\" is neither a size nor a share, such as 5%%", text);
}

static bool needs_heap(const hf_checks *checks)
{
    return has(checks, "max-retained") || has(checks, "max-owned") || has(checks, "unreachable");
}

static bool wants_stacks(const hf_checks *checks)
{
    return has(checks, "focus") || has(checks, "ignore") || has(checks, "heap");
}

hf_error *hf_checks_parse(hf_checks *checks)
{
    if (has(checks, "max-growth") && !has(checks, "baseline"))
        return hf_error_create(HF_ERROR_USAGE, "--max-growth needs --baseline");
    if (has(checks, "from") && !has(checks, "unreachable"))
        return hf_error_create(HF_ERROR_USAGE, "--from needs --unreachable");
    if (!has(checks, "max-peak") && !has(checks, "max-rss") && !has(checks, "max-allocated") &&
        !has(checks, "baseline") && !needs_heap(checks))
        return hf_error_create(HF_ERROR_USAGE, "give a budget, such as --max-peak 200MB; --help lists them");
    if (has(checks, "at") && !has(checks, "baseline") && !needs_heap(checks))
        return hf_error_create(HF_ERROR_USAGE, "--at is for --max-retained, --max-owned, --unreachable and --baseline");
    if (has(checks, "demote") && !needs_heap(checks))
        return hf_error_create(HF_ERROR_USAGE, "--demote goes with --max-owned");
    if (has(checks, "heap") && (needs_heap(checks) || strcmp(hf_settings_get(checks->settings, "heap"), "native") != 0))
        return hf_error_create(HF_ERROR_USAGE,
                               "--heap takes only native here, for --max-peak, --max-allocated and --baseline");
    if (wants_stacks(checks) && needs_heap(checks))
        return hf_error_create(HF_ERROR_USAGE,
                               "--focus and --ignore do not apply to --max-retained, --max-owned and --unreachable");
    if (wants_stacks(checks) && has(checks, "max-rss"))
        return hf_error_create(HF_ERROR_USAGE, "--focus and --ignore do not apply to --max-rss");

    HF_TRY(parse_size(checks, "max-peak", &checks->peak));
    HF_TRY(parse_size(checks, "max-rss", &checks->resident));
    HF_TRY(parse_size(checks, "max-allocated", &checks->allocated));
    HF_TRY(parse_set_budgets(checks, "max-retained", &checks->retained));
    HF_TRY(parse_set_budgets(checks, "max-owned", &checks->owned));
    return parse_growth(checks);
}

void hf_checks_deinit(hf_checks *checks)
{
    hf_vector_deinit(&checks->retained);
    hf_vector_deinit(&checks->owned);
    hf_arena_deinit(&checks->texts);
}

static bool has_peak_snapshot(const hf_profile *profile)
{
    for (size_t index = 0; index < profile->snapshots.count; index++) {
        if (strcmp(hf_code_name(&profile->code, profile->snapshots.items[index].name), "peak") == 0)
            return true;
    }
    return profile->snapshots.count > 0 && !(profile->contents & HF_HAS_MEMORY);
}

/* `key` is as for hf_snapshot_choose. */
static hf_error *check_snapshot(hf_checks *checks, hf_source *source, const char *key,
                                hf_error *(*check)(hf_checks *checks, hf_heap *heap))
{
    size_t index;
    hf_heap *heap;
    HF_TRY(hf_snapshot_choose(source, checks->settings, key, &index));
    HF_TRY(hf_heap_open(source, index, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, &heap));
    hf_error *error = check(checks, heap);
    hf_heap_close(heap);
    return error;
}

static hf_error *check_peak(hf_checks *checks, hf_source *source)
{
    if (wants_stacks(checks) || !has_peak_snapshot(&source->profile) || hf_profile_has_stood_by(&source->profile))
        return hf_check_samples(checks, source, "peak", checks->peak);
    return check_snapshot(checks, source, NULL, hf_check_heap_size);
}

static hf_error *check_sets(hf_checks *checks, hf_heap *heap)
{
    HF_TRY(hf_heap_rule_owners(heap, checks->settings, (hf_owner_rules){0}));
    for (size_t index = 0; index < checks->owned.count; index++)
        HF_TRY(hf_check_owned(checks, heap, checks->owned.items[index]));
    for (size_t index = 0; index < checks->retained.count; index++)
        HF_TRY(hf_check_retained(checks, heap, checks->retained.items[index]));
    size_t position = 0;
    for (const char *selector; (selector = hf_settings_next(checks->settings, "unreachable", &position));)
        HF_TRY(hf_check_unreachable(checks, heap, selector, hf_settings_get(checks->settings, "from")));
    return NULL;
}

/* Snapshots of the peak are taken only near it, so they are compared only if there is nothing else. */
static hf_error *check_growth(hf_checks *checks, hf_source *source)
{
    const char *at = hf_settings_get(checks->settings, "at");
    bool have_memory =
        (source->profile.contents & HF_HAS_MEMORY) && (checks->baseline->profile.contents & HF_HAS_MEMORY);
    hf_moment moment = {HF_MOMENT_PEAK};
    if (at)
        HF_TRY(hf_moment_parse(source, NULL, at, &moment));

    if (has(checks, "heap") || (have_memory && !(source->profile.contents & HF_HAS_CENSUS)))
        HF_TRY(hf_check_sampled_growth(checks, source, NULL));
    if (wants_stacks(checks) || (have_memory && moment.kind != HF_MOMENT_SNAPSHOT))
        return hf_check_sampled_growth(checks, source, at ? at : "peak");
    return hf_check_heap_growth(checks, source);
}

hf_error *hf_checks_run(hf_checks *checks, hf_source *source)
{
    if (has(checks, "max-peak"))
        HF_TRY(check_peak(checks, source));
    if (has(checks, "max-rss"))
        HF_TRY(hf_check_resident(checks, source));
    if (has(checks, "max-allocated"))
        HF_TRY(hf_check_samples(checks, source, NULL, checks->allocated));
    if (checks->baseline)
        HF_TRY(check_growth(checks, source));
    return needs_heap(checks) ? check_snapshot(checks, source, "at", check_sets) : NULL;
}
