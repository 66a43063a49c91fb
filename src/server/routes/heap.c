#include "analysis/heap/origins.h"
#include "query/flames.h"
#include "query/parts.h"
#include "query/route.h"
#include "render/heap/answers.h"
#include "render/heap/diff.h"

#define SNAPSHOT "at process"
#define TABLE "by focus ignore hide size cells depth"

static hf_error *ask_heap(hf_heap_answer *answer, const hf_request *request, json_t **object_out)
{
    hf_heap *heap;
    HF_TRY(hf_session_heap(request->file, request->settings, 0, &heap));
    return answer(heap, request->settings, object_out);
}

static hf_error *answer_table(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_table, request, object_out);
}

static hf_error *answer_children(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_children, request, object_out);
}

static hf_error *answer_icicle(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_icicle, request, object_out);
}

static hf_error *answer_selection(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_selection, request, object_out);
}

static hf_error *answer_why(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_why, request, object_out);
}

static hf_error *answer_holders(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_holders, request, object_out);
}

static hf_error *answer_flame(const hf_request *request, json_t **object_out)
{
    hf_heap *heap;
    HF_TRY(hf_session_heap(request->file, request->settings, 0, &heap));

    hf_weighted_stacks weighted = {0};
    hf_error *error = hf_heap_weigh(heap, request->settings, "holder", &weighted);
    if (!error)
        error = hf_answer_flame(request, &weighted, 1, object_out);
    hf_weighted_stacks_deinit(&weighted);
    return error;
}

static hf_error *compare_snapshots(const hf_request *request, hf_heap_diff *diff)
{
    hf_snapshot_ref sides[] = {{request->file->source}, {request->new_file->source}};
    HF_TRY(hf_snapshot_choose(sides[0].source, request->settings, "from", &sides[0].index));
    HF_TRY(hf_snapshot_choose(sides[1].source, request->settings, "to", &sides[1].index));
    if (!hf_settings_get(request->settings, "series"))
        return hf_heap_diff_compute(sides, HF_COUNT(sides), request->settings, diff);
    if (request->file != request->new_file || sides[0].index >= sides[1].index)
        return hf_error_create(HF_ERROR_USAGE,
                               "a series runs from an earlier snapshot to a later one of the same file");
    return hf_heap_diff_series(sides[0].source, sides[0].index, sides[1].index, request->settings, diff);
}

static hf_error *answer_diff(const hf_request *request, json_t **object_out)
{
    hf_heap_diff diff = {0};
    hf_error *error = compare_snapshots(request, &diff);
    if (!error)
        *object_out = hf_heap_diff_json(&diff);
    hf_heap_diff_deinit(&diff);
    return error;
}

static const hf_route heap_routes[] = {
    {"heap", TABLE " " SNAPSHOT, answer_table, 200, 2000},
    {"heap/children", "node offset " SNAPSHOT, answer_children, 50, 2000},
    {"heap/icicle", "node " SNAPSHOT, answer_icicle, 1000, 5000},
    {"heap/selection", "node " SNAPSHOT, answer_selection, 10, 200},
    {"heap/why", "pattern " SNAPSHOT, answer_why, 10, 200},
    {"heap/holders", "pattern " SNAPSHOT, answer_holders, 10, 200},
    {"heap/flame", "holder " HF_FLAME_PARAMETERS " " SNAPSHOT, answer_flame, HF_FLAME_DEFAULT_NODES,
     HF_FLAME_MAX_NODES},
    {"heap/diff", "new-file from to series process " TABLE, answer_diff, 200, 2000},
    {0},
};

const hf_route_group hf_route_group_heap = {heap_routes};
