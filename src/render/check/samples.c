/* The checks that are answered from allocation samples. */
#include "render/check/check.h"
#include "render/sampled.h"

enum {
    EXPLAINING_NODES = 20,
    EXPLAINING_ROWS = 5,
};

/* From the error at 95% confidence to the growth that chance exceeds once in a thousand runs. */
#define ERROR_TO_MARGIN (3.09 / 1.96)

static hf_error *select_samples(const hf_checks *checks, hf_samples *samples, const char *at, hf_selection *chosen)
{
    if (!at && (samples->source->profile.contents & HF_HAS_CENSUS))
        return hf_error_create(HF_ERROR_ABSENT, "%s has censuses of the heap, which do not say how much was allocated",
                               samples->source->name);
    hf_settings settings = {0};
    hf_error *error = hf_checks_selection(checks, at, &settings);
    if (!error)
        error = hf_selection_open(samples, &settings, (hf_setting){0}, chosen);
    hf_vector_deinit(&settings);
    return error;
}

static hf_error *explain_by_stacks(hf_checks *checks, hf_selection *chosen)
{
    hf_tree_query query = {.callers = true, .limit = EXPLAINING_NODES, .depth = SIZE_MAX, .min_percent = 5};
    hf_call_tree tree = {0};
    hf_error *error = hf_selection_tree(chosen, &query, &tree);
    if (!error && checks->verdicts)
        error = hf_checks_explain(checks, hf_call_tree_json(&tree));
    else if (!error)
        hf_call_tree_text(&tree, &checks->text);
    hf_call_tree_deinit(&tree);
    return error;
}

static hf_error *judge_total(hf_checks *checks, hf_selection *chosen, hf_verdict verdict, hf_flat_table *table)
{
    HF_TRY(hf_selection_table(chosen, &(hf_flat_query){0}, table));
    verdict.bytes = (double)table->total.samples * table->scale.per_sample;
    verdict.error = hf_scale_error(table->scale, table->total.samples) * table->scale.per_sample;
    verdict.exact = table->scale.variance == 0;
    hf_checks_add(checks, &verdict);

    const hf_source *source = chosen->source;
    if (verdict.bytes - verdict.error < verdict.budget && verdict.budget < verdict.bytes + verdict.error)
        hf_warn(source->warnings, "%s: --%s is within the sampling error, so chance decides; a higher --rate helps",
                source->name, verdict.name);
    return hf_verdict_passes(&verdict) ? NULL : explain_by_stacks(checks, chosen);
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

static hf_error *judge_growth(hf_checks *checks, const char *at, hf_allowed_growth allowed, const hf_sampled_diff *diff,
                              hf_buffer *subject)
{
    hf_buffer_printf(subject, "growth in what is %s%s", at ? "live at " : "allocated", at ? at : "");
    const hf_growth *growth = &diff->total;
    hf_verdict verdict = {
        .name = "max-growth",
        .subject = hf_buffer_text(subject),
        .bytes = hf_growth_amount(growth),
        .error = growth->error,
        .budget = allowed.bytes + growth->old_amount * allowed.percent / 100 + growth->error * ERROR_TO_MARGIN,
        .exact = diff->sides[HF_OLD].scale.variance == 0 && diff->sides[HF_NEW].scale.variance == 0,
    };
    HF_TRY(hf_buffer_error(subject));
    hf_checks_add(checks, &verdict);
    if (hf_verdict_passes(&verdict))
        return NULL;
    if (checks->verdicts)
        return hf_checks_explain(checks, hf_sampled_diff_json(diff));
    hf_text_printf(&checks->text, "\n");
    hf_sampled_diff_text(diff, &checks->text);
    return NULL;
}

hf_error *hf_check_sampled_growth(hf_checks *checks, hf_source *source, const char *at, hf_allowed_growth allowed)
{
    hf_samples old = {.source = allowed.baseline};
    hf_samples new = {.source = source};
    hf_sampled_diff diff = {0};
    hf_buffer subject = {0};
    hf_error *error = select_samples(checks, &old, at, &diff.sides[HF_OLD]);
    if (!error)
        error = select_samples(checks, &new, at, &diff.sides[HF_NEW]);
    if (!error)
        error = hf_sampled_diff_compute(&diff, HF_BY_FUNCTION, EXPLAINING_ROWS);
    if (!error)
        error = judge_growth(checks, at, allowed, &diff, &subject);
    hf_buffer_deinit(&subject);
    hf_sampled_diff_deinit(&diff);
    hf_samples_deinit(&old);
    hf_samples_deinit(&new);
    return error;
}
