#include "analysis/heap/icicle.h"
#include "query/heaps.h"

static hf_error *compute(hf_request *request, hf_tree_view *view)
{
    HF_TRY(hf_request_tree_view(request, view));
    return hf_icicle_choose(view->group.tree, view->group.id, view->limit, &view->icicle);
}

HF_DEFINE_ANSWER(hf_tree_view, compute, hf_tree_view_deinit, hf_icicle_json, NULL)

const hf_question hf_question_heap_icicle = {
    .name = "heap/icicle",
    .summary = "the largest nodes at and under one of a snapshot's tree, parents first",
    .limit = {"nodes", 1000, 5000},
    .options = {hf_node_options, hf_tree_options, hf_owner_options, hf_snapshot_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_LARGEST, {{"limit", "600"}}, "by"}, {HF_ABOUT_SNAPSHOT, {{"limit", "200"}}, "by"}},
    .shape = "Icicle",
    .types = "interface Icicle { nodes: (DominatorNode & { depth: number })[] }",
};
