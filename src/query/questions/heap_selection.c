#include "query/heaps.h"

static hf_error *compute(hf_request *request, hf_tree_view *view)
{
    HF_TRY(hf_request_tree_view(request, view));
    return hf_origins_compute(view->heap, view->group, &view->origins);
}

HF_DEFINE_ANSWER(hf_tree_view, compute, hf_tree_view_deinit, hf_origins_json, NULL)

const hf_question hf_question_heap_selection = {
    .name = "heap/selection",
    .summary = "the path to a node of a snapshot's tree, and who allocated what it retains",
    .limit = {"sites and stacks", 10, 200},
    .options = {hf_node_options, hf_tree_options, hf_owner_options, hf_snapshot_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_NODE, {{"limit", "3"}}}},
    .shape = "Selection",
    .types = "interface Origin extends HeapAmount { samples: number }"
             "interface Selection { node: DominatorNode; path: DominatorNode[]; exact: boolean; samples: number;"
             "  owner?: Owner;"
             "  sites: (Origin & { name: string; function: string; caller: string; file: string; line: number })[];"
             "  stacks: (Origin & { depth: number; frames: { function: string; file: string; line: number }[] })[] }",
};
