#include "analysis/heap/origins.h"
#include "query/heaps.h"
#include "query/parts.h"
#include "query/samples.h"
#include "render/viewer/charts.h"

static const hf_option options[] = {
    {"at", "MOMENT", "the snapshot; the largest by default"},
    {"holder", "ID", "a node of the snapshot's tree of holders; the whole heap by default", HF_TYPE_COUNT,
     .by_default = "0"},
    {0},
};

static hf_error *compute(hf_request *request, hf_flame *flame)
{
    hf_heap *heap;
    hf_heap_group group;
    HF_TRY(hf_session_heap(request->file, request->settings, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, &heap));
    HF_TRY(hf_heap_choose_group(heap, request->settings, "holder", &group));

    hf_stack_table table = {0};
    hf_error *error = hf_heap_weigh(heap, group, &table);
    hf_stack_column column = hf_stack_table_column(&table, 0);
    if (!error)
        error = hf_flame_compute(request, &column, 1, flame);
    hf_stack_table_deinit(&table);
    return error;
}

static json_t *as_json(const hf_flame *flame)
{
    return hf_flame_json(&flame->tree, flame->paths);
}

HF_DEFINE_ANSWER(hf_flame, compute, hf_flame_deinit, as_json, NULL)

const hf_question hf_question_heap_flame = {
    .name = "heap/flame",
    .summary = "a flame graph of who allocated what a holder retains",
    .limit = HF_FLAME_LIMIT,
    .options = {options, hf_tree_options, hf_owner_options, hf_process_options, hf_flame_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_SNAPSHOT, {{"limit", "500"}}, "direction"},
                 {HF_ABOUT_HOLDER, {{"limit", "80"}}, "direction"}},
    .refinements = "search node",
    .shape = "Flame",
};
