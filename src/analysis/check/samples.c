/* The checks that are answered from allocation samples. */
#include "analysis/check/check.h"
#include "analysis/findings/process_peaks.h"

enum {
    EXPLAINING_NODES = 20,
    EXPLAINING_ROWS = 5,
    UNSEEN_SAMPLES = 3, /* the most to expect, at 95% confidence, where none was drawn */
};

/* From the error at 95% confidence to the growth that chance exceeds once in a thousand runs. */
#define ERROR_TO_MARGIN (3.09 / 1.96)

static const char standby_doubt[] = "sampling was off for a part of the run; record all of it";

/* The other settings, such as `at`, mean something else to a check than to a selection. */
static hf_error *copy_filters(const hf_checks *checks, hf_settings *settings)
{
    for (size_t index = 0; index < checks->settings->count; index++) {
        if (hf_is_listed(checks->settings->items[index].name, "process focus ignore hide heap"))
            HF_TRY(hf_vector_push(settings, checks->settings->items[index]));
    }
    return NULL;
}

static hf_error *select_samples(const hf_checks *checks, hf_samples *samples, const char *at, hf_selection *chosen)
{
    if (!at && (samples->source->profile.contents & HF_HAS_CENSUS))
        return hf_error_create(HF_ERROR_ABSENT, "%s has censuses of the heap, which do not say how much was allocated",
                               samples->source->name);
    hf_settings settings = {0};
    hf_error *error = copy_filters(checks, &settings);
    if (!error)
        error = hf_selection_open(samples, &settings, (hf_setting){"at", at}, chosen);
    hf_vector_deinit(&settings);
    return error;
}

static hf_error *explain_by_stacks(hf_checks *checks, hf_selection *chosen, hf_verdict verdict)
{
    hf_tree_query query = {.callers = true, .limit = EXPLAINING_NODES, .depth = SIZE_MAX, .min_percent = 5};
    hf_call_tree tree = {0};
    hf_error *error = hf_selection_tree(chosen, &query, &tree);
    verdict.stacks = &tree;
    if (!error)
        error = checks->report(checks->context, &verdict);
    hf_call_tree_deinit(&tree);
    return error;
}

static hf_error *judge_total(hf_checks *checks, hf_selection *chosen, hf_verdict verdict, hf_flat_table *table)
{
    HF_TRY(hf_selection_table(chosen, &(hf_flat_query){0}, table));
    verdict.bytes = (double)table->total.samples * table->scale.per_sample;
    verdict.error = hf_scale_error(table->scale, table->total.samples) * table->scale.per_sample;
    verdict.exact = table->scale.variance == 0;

    double unseen = verdict.exact ? 0 : UNSEEN_SAMPLES * table->scale.per_sample;
    if (verdict.bytes + HF_MAX(verdict.error, unseen) > verdict.budget)
        verdict.doubt = "the budget is within the sampling error; record with a higher --rate";
    if (hf_profile_has_stood_by(&chosen->source->profile))
        verdict.doubt = standby_doubt;
    bool is_whole_peak = strcmp(verdict.name, "max-peak") == 0 && !chosen->filter.narrows;
    if (is_whole_peak && hf_verdict_passes(&verdict))
        HF_TRY(hf_check_beyond_peak(checks, chosen->source));
    if (!hf_verdict_is_broken(&verdict))
        return checks->report(checks->context, &verdict);
    if (verdict.bytes - verdict.error < verdict.budget)
        hf_warn(chosen->source->warnings, "%s: --%s is within the sampling error; a higher --rate helps",
                chosen->source->name, verdict.name);
    return explain_by_stacks(checks, chosen, verdict);
}

hf_error *hf_check_samples(hf_checks *checks, hf_source *source, const char *at, uint64_t budget)
{
    hf_verdict verdict = {at ? "max-peak" : "max-allocated", at ? "live at the peak" : "allocated",
                          .budget = (double)budget};
    hf_samples samples = {.source = source};
    hf_selection chosen = {0};
    hf_flat_table table = {0};
    hf_error *error = select_samples(checks, &samples, at, &chosen);
    if (!error)
        error = judge_total(checks, &chosen, verdict, &table);
    hf_flat_table_deinit(&table);
    hf_selection_close(&chosen);
    hf_samples_deinit(&samples);
    return error;
}

static hf_error *judge_growth(hf_checks *checks, const char *at, const hf_sampled_diff *diff)
{
    const hf_growth *growth = &diff->total;
    hf_verdict verdict = {
        .name = "max-growth",
        .subject =
            hf_arena_printf(&checks->texts, "growth in what is %s%s", at ? "live at " : "allocated", at ? at : ""),
        .bytes = hf_growth_amount(growth),
        .error = growth->error,
        .budget = hf_allowed_growth(checks, growth->old_amount) + growth->error * ERROR_TO_MARGIN,
        .exact = diff->sides[HF_OLD].scale.variance == 0 && diff->sides[HF_NEW].scale.variance == 0,
        .sampled_growth = diff,
    };
    if (hf_profile_has_stood_by(&diff->sides[HF_OLD].source->profile) ||
        hf_profile_has_stood_by(&diff->sides[HF_NEW].source->profile))
        verdict.doubt = standby_doubt;
    return verdict.subject ? checks->report(checks->context, &verdict) : &hf_out_of_memory;
}

hf_error *hf_check_sampled_growth(hf_checks *checks, hf_source *source, const char *at)
{
    hf_samples old = {.source = checks->baseline};
    hf_samples new = {.source = source};
    hf_sampled_diff diff = {0};
    hf_error *error = select_samples(checks, &old, at, &diff.sides[HF_OLD]);
    if (!error)
        error = select_samples(checks, &new, at, &diff.sides[HF_NEW]);
    if (!error)
        error = hf_sampled_diff_compute(&diff, HF_BY_FUNCTION, EXPLAINING_ROWS);
    if (!error)
        error = judge_growth(checks, at, &diff);
    hf_sampled_diff_deinit(&diff);
    hf_samples_deinit(&old);
    hf_samples_deinit(&new);
    return error;
}

hf_error *hf_check_missed_peak(const hf_checks *checks, const hf_heap *heap, double *bytes_out)
{
    const hf_profile *profile = &heap->source->profile;
    hf_samples samples = {.source = heap->source};
    hf_settings settings = {0};
    hf_process_peaks peaks = {0};
    hf_error *error = copy_filters(checks, &settings);
    if (!error)
        error = hf_process_peaks_compute(&samples, &settings, &peaks);
    *bytes_out = 0;
    for (const hf_process_peak *peak = peaks.items; !error && peak < peaks.items + peaks.count; peak++) {
        double bytes = (double)peak->peak_samples * hf_scale_of(profile, HF_MEASURE_ALLOCATIONS).per_sample;
        bool is_unseen = !peak->largest || hf_process_peak_was_missed(profile, peak, heap->graph.memory.minor_heaps);
        if (is_unseen && bytes > (double)checks->peak)
            *bytes_out = HF_MAX(*bytes_out, bytes);
    }
    hf_vector_deinit(&peaks);
    hf_vector_deinit(&settings);
    hf_samples_deinit(&samples);
    return error;
}
