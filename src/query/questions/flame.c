#include "query/samples.h"
#include "render/sampled.h"
#include "render/viewer/charts.h"

static const hf_option options[] = {
    {"opposite", "ID", "with --function, only the stacks through this node of the other direction", HF_TYPE_COUNT},
    {0},
};

typedef struct {
    hf_selection_sum samples;
    hf_flame flame;
} sampled_flame;

static hf_error *compute(hf_request *request, sampled_flame *result)
{
    HF_TRY(hf_request_weigh(request, HF_WHOLE_STACKS, &result->samples));
    return hf_flame_compute(request, &result->samples.column, 1, &result->flame);
}

static void deinit(sampled_flame *result)
{
    hf_flame_deinit(&result->flame);
    hf_selection_sum_deinit(&result->samples);
}

static json_t *as_json(const sampled_flame *result)
{
    return hf_json_set_files(hf_flame_json(&result->flame.tree, result->flame.paths), &result->samples);
}

HF_DEFINE_ANSWER(sampled_flame, compute, deinit, as_json, NULL)

const hf_question hf_question_flame = {
    .name = "flame",
    .summary = "a flame graph of samples",
    .files = HF_SUMMED_FILES,
    .limit = HF_FLAME_LIMIT,
    .options = {hf_flame_options, options, HF_SAMPLE_FILTERS},
    .answer = answer,
    .excerpts = {{HF_ABOUT_MOMENT, {{"limit", "1000"}}, "direction"},
                 {HF_ABOUT_MARK, {{"limit", "300"}}, "direction"},
                 {HF_ABOUT_CPU, {{"limit", "2000"}}, "direction"},
                 {HF_ABOUT_FUNCTION, {{"limit", "40"}}},
                 {HF_ABOUT_FUNCTION, {{"direction", "callers"}, {"limit", "80"}}}},
    .refinements = "search node opposite",
    .shape = "Flame",
    .types = "interface Frame { name: string; file: string; line: number }"
             "interface FlameNode { id: number; parent: number; frame: number; self: number; total: number }"
             "interface Flame<Node = FlameNode> { bytes_per_sample?: number; ns_per_sample?: number;"
             "  parts_per_sample?: number; frames: Frame[]; nodes: Node[]; zoomed: number; matched?: number; files?: "
             "number }",
};
