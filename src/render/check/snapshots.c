/* The checks on how much a snapshot holds. */
#include "analysis/heap/reach.h"
#include "render/check/check.h"
#include "render/heap/answers.h"
#include "render/heap/diff.h"
#include "render/heap/text.h"

static hf_error *explain_by_paths(hf_checks *checks, hf_heap *heap, const char *pattern)
{
    hf_setting query[] = {{"pattern", pattern}, {"limit", "3"}};
    hf_settings settings = {query, HF_COUNT(query), HF_COUNT(query)};
    if (!checks->verdicts)
        return hf_heap_paths_text(heap, &settings, &checks->text);
    json_t *paths;
    HF_TRY(hf_heap_answer_why(heap, &settings, &paths));
    return hf_checks_explain(checks, paths);
}

hf_error *hf_check_heap_size(hf_checks *checks, hf_heap *heap, uint64_t budget)
{
    hf_verdict verdict = {"max-peak", "live in the largest snapshot, with outside buffers",
                          (double)hf_amount_weight(heap->total), .budget = (double)budget, .exact = true};
    hf_checks_add(checks, &verdict);
    return hf_verdict_passes(&verdict) ? NULL : explain_by_paths(checks, heap, ".");
}

static hf_error *judge_growth(hf_checks *checks, hf_allowed_growth allowed, const hf_heap_diff *diff)
{
    double old_bytes = (double)hf_amount_weight(diff->total.amounts[0]);
    hf_verdict verdict = {"max-growth", "growth of the snapshot", diff->total.growth,
                          .budget = allowed.bytes + old_bytes * allowed.percent / 100, .exact = diff->exact};
    hf_checks_add(checks, &verdict);
    if (hf_verdict_passes(&verdict))
        return NULL;
    if (checks->verdicts)
        return hf_checks_explain(checks, hf_heap_diff_json(diff));
    hf_text_printf(&checks->text, "\n");
    hf_heap_diff_text(diff, &checks->text);
    return NULL;
}

hf_error *hf_check_heap_growth(hf_checks *checks, hf_source *source, hf_allowed_growth allowed)
{
    hf_snapshot_ref snapshots[] = {{allowed.baseline}, {source}};
    for (size_t index = 0; index < HF_COUNT(snapshots); index++)
        HF_TRY(hf_snapshot_choose(snapshots[index].source, checks->settings, "at", &snapshots[index].index));

    hf_heap_diff diff = {0};
    hf_setting limit = {"limit", "5"};
    hf_error *error = hf_heap_diff_compute(snapshots, HF_COUNT(snapshots), &(hf_settings){&limit, 1, 1}, &diff);
    if (!error)
        error = judge_growth(checks, allowed, &diff);
    hf_heap_diff_deinit(&diff);
    return error;
}

/* What a site's unsampled blocks retain is unknown, but their own size can be estimated. */
static hf_error *measure_retained(hf_heap *heap, const hf_node_set *set, hf_verdict *verdict)
{
    hf_amount retained;
    HF_TRY(hf_node_set_retained(heap, set, &retained));
    verdict->bytes = (double)hf_amount_weight(retained);
    verdict->exact = set->is_complete;

    double estimate = (double)hf_amount_weight(hf_heap_estimate(heap, set->by_site));
    if (!set->is_complete && estimate > verdict->bytes) {
        verdict->bytes = estimate;
        verdict->error = hf_sample_sum_error(set->by_site, heap->all_samples, heap->total);
    }
    return NULL;
}

static hf_error *judge_retained(hf_checks *checks, hf_heap *heap, const char *pattern, hf_verdict *verdict)
{
    hf_node_set set = {0};
    hf_error *error = hf_checks_match(heap, pattern, &set);
    if (!error)
        error = measure_retained(heap, &set, verdict);
    if (!error && set.count == set.by_site.sampled.blocks && hf_verdict_passes(verdict))
        hf_checks_warn_if_incomplete(heap, pattern, &set);
    hf_node_set_deinit(&set);
    HF_TRY(error);

    hf_checks_add(checks, verdict);
    return hf_verdict_passes(verdict) ? NULL : explain_by_paths(checks, heap, pattern);
}

hf_error *hf_check_retained(hf_checks *checks, hf_heap *heap, const char *pattern, uint64_t budget)
{
    hf_buffer subject = {0};
    hf_buffer_printf(&subject, "retained by \"%s\"", pattern);
    hf_verdict verdict = {"max-retained", hf_buffer_text(&subject), .budget = (double)budget};
    hf_error *error = hf_buffer_error(&subject);
    if (!error)
        error = judge_retained(checks, heap, pattern, &verdict);
    hf_buffer_deinit(&subject);
    return error;
}
