#include "analysis/heap/origins.h"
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

static const hf_route heap_routes[] = {
    {"heap", TABLE " " SNAPSHOT, answer_table, 200, 2000},
    {"heap/children", "node offset " SNAPSHOT, answer_children, 50, 2000},
    {"heap/icicle", "node " SNAPSHOT, answer_icicle, 1000, 5000},
    {"heap/selection", "node " SNAPSHOT, answer_selection, 10, 200},
    {"heap/why", "pattern " SNAPSHOT, answer_why, 10, 200},
    {"heap/holders", "pattern " SNAPSHOT, answer_holders, 10, 200},
    {0},
};

const hf_route_group hf_route_group_heap = {heap_routes};
