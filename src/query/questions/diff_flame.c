#include "query/samples.h"
#include "query/sides.h"
#include "render/viewer/charts.h"

typedef struct {
    hf_selection sides[HF_MAX_SIDES];
    hf_flame flame;
} compared_flame;

static hf_error *compute(hf_request *request, compared_flame *result)
{
    hf_sides sides = hf_request_sides(request);
    hf_stack_column columns[HF_MAX_SIDES];
    HF_TRY(hf_sides_select(request, &sides, result->sides));
    HF_TRY(hf_selection_weigh_sides(result->sides, HF_WHOLE_STACKS, HF_MAX_SIDES, columns));
    return hf_flame_compute(request, columns, HF_MAX_SIDES, &result->flame);
}

static void deinit(compared_flame *result)
{
    hf_flame_deinit(&result->flame);
    hf_selection_close(&result->sides[HF_OLD]);
    hf_selection_close(&result->sides[HF_NEW]);
}

static json_t *as_json(const compared_flame *result)
{
    return hf_flame_json(&result->flame.tree, result->flame.paths);
}

HF_DEFINE_ANSWER(compared_flame, compute, deinit, as_json, NULL)

const hf_question hf_question_diff_flame = {
    .name = "diff/flame",
    .summary = "a flame graph of two sets of samples",
    .files = HF_TWO_FILES,
    .limit = HF_FLAME_LIMIT,
    .options = {hf_side_options, hf_flame_options, hf_block_options, hf_cpu_options, hf_frame_options,
                hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_CHANGE, {{"limit", "600"}}, "direction"}},
    .refinements = "search node",
    .shape = "Flame<DiffFlameNode>",
    .types = "interface DiffFlameNode extends FlameNode { old: number; new: number }",
};
