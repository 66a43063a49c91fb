#include "query/samples.h"
#include "query/sides.h"
#include "render/process/process.h"
#include "render/sampled.h"

typedef struct {
    hf_sampled_diff diff;
    hf_process_change process;
} comparison;

static hf_error *compute(hf_request *request, comparison *result)
{
    hf_sides sides = hf_request_sides(request);
    HF_TRY(hf_sides_select(request, &sides, result->diff.sides));
    HF_TRY(hf_sides_compare_processes(&sides, result->diff.sides, &result->process));
    return hf_sampled_diff_compute(&result->diff, (hf_grouping)hf_request_choice(request, "by"), request->limit);
}

static void deinit(comparison *result)
{
    hf_sampled_diff_deinit(&result->diff);
}

static json_t *as_json(const comparison *result)
{
    return hf_json_set(hf_sampled_diff_json(&result->diff), "process", hf_process_change_json(&result->process));
}

HF_DEFINE_ANSWER(comparison, compute, deinit, as_json, NULL)

const hf_question hf_question_diff_samples = {
    .name = "diff/samples",
    .route = "diff",
    .summary = "what grew between two sets of samples",
    .files = HF_TWO_FILES,
    .limit = {"rows", 200, 2000},
    .options = {hf_side_options, hf_grouping_options, hf_block_options, hf_cpu_options, hf_frame_options,
                hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_CHANGE, {{"limit", "50"}}, "by"}},
    .shape = "SampledDiff",
    .types = "interface Growth extends Counted<'old_'>, Counted<'new_'>, Amount<'delta_'>, Amount<'error_'> {"
             "  within_error: boolean }"
             "interface SampledDiff extends Growth { kind: 'samples'; by: SiteGrouping; exact: boolean;"
             "  rows: (Site & Growth & Pick<TopRow, 'callers'>)[]; rest: Growth & { count: number };"
             "  process: ProcessChange | null }",
};
