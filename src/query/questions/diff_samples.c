#include "query/samples.h"
#include "query/sides.h"
#include "render/sampled.h"

static hf_error *compute(hf_request *request, hf_sampled_diff *diff)
{
    hf_sides sides = hf_request_sides(request);
    HF_TRY(hf_sides_select(request, &sides, diff->sides));
    return hf_sampled_diff_compute(diff, (hf_grouping)hf_request_choice(request, "by"), request->limit);
}

HF_DEFINE_ANSWER(hf_sampled_diff, compute, hf_sampled_diff_deinit, hf_sampled_diff_json, NULL)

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
             "  rows: (Site & Growth & Pick<TopRow, 'callers'>)[]; rest: Growth & { count: number } }",
};
