#include "query/heaps.h"

static hf_error *compute(hf_request *request, hf_paths *paths)
{
    paths->follows_dominators = true;
    return hf_request_paths(request, paths);
}

HF_DEFINE_ANSWER(hf_paths, compute, hf_paths_deinit, hf_paths_json, NULL)

const hf_question hf_question_heap_holders = {
    .name = "heap/holders",
    .summary = "the paths to some blocks along the dominator tree",
    .files = HF_SUMMED_FILES,
    .limit = {"paths", 10, 200},
    .options = {hf_selector_options, hf_owner_options, hf_snapshot_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_ROW, {{"limit", "5"}}}},
    .shape = "Why | WhySum",
};
