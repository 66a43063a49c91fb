#include "query/heaps.h"

static const hf_option options[] = {
    {"offset", "N", "how many children to pass over", HF_TYPE_COUNT},
    {0},
};

static hf_error *compute(hf_request *request, hf_tree_view *view)
{
    view->offset = hf_request_count(request, "offset", 0);
    return hf_request_tree_view(request, view);
}

HF_DEFINE_ANSWER(hf_tree_view, compute, NULL, hf_children_json, NULL)

const hf_question hf_question_heap_children = {
    .name = "heap/children",
    .summary = "a node of a snapshot's tree and its children, largest first",
    .limit = {"children", 50, 2000},
    .options = {hf_node_options, hf_tree_options, hf_owner_options, options, hf_snapshot_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_NODE, {{"limit", "25"}}}},
    .shape = "Children",
    .types =
        "interface DominatorNode extends Root, HeapAmount, Members { id: number; parent: number; child_count: number;"
        "  self_bytes: number; self_blocks: number; self_outside_bytes: number;"
        "  selector?: string; exclusive_bytes?: number; reachable_bytes?: number }"
        "interface Children { node: DominatorNode; children: DominatorNode[]; rest: HeapAmount & { count: number } }",
};
