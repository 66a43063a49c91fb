/* CPU samples over time. Their tables and flame graphs are the routes of samples.c, with `cpu`. */
#include "query/route.h"
#include "query/selection.h"
#include "render/viewer/charts.h"

enum {
    DEFAULT_SLICES = 500,
    MAX_SLICES = 2000,
};

static hf_error *parse_range(const hf_request *request, const hf_selection *selection, size_t slices,
                             hf_time_range *range_out)
{
    *range_out = (hf_time_range){0, hf_microsecond_of(selection->store->totals.cpu.duration), slices};
    return hf_time_range_parse(request->settings, MAX_SLICES, range_out);
}

static hf_error *chart_threads(const hf_request *request, hf_selection *selection, json_t **object_out)
{
    hf_time_range range;
    const hf_u32_vector *selected = NULL;
    HF_TRY(parse_range(request, selection, DEFAULT_SLICES, &range));
    if (selection->filter.narrows)
        HF_TRY(hf_selection_blocks(selection, &selected));

    hf_thread_load load = {0};
    hf_error *error = hf_thread_load_compute(selection->store, selected, range, request->limit, &load);
    if (!error)
        *object_out = hf_thread_load_json(selection->store, &load, selected != NULL);
    hf_thread_load_deinit(&load);
    return error;
}

static hf_error *chart_stacks(const hf_request *request, hf_selection *selection, json_t **object_out)
{
    hf_time_range range;
    const hf_u32_vector *selected;
    HF_TRY(parse_range(request, selection, MAX_SLICES, &range));
    HF_TRY(hf_selection_blocks(selection, &selected));

    hf_flame_chart chart = {0};
    hf_error *error =
        hf_flame_chart_compute(selection->store, selected, &selection->filter.frames, range, request->limit, &chart);
    if (!error)
        *object_out = hf_flame_chart_json(selection->store, &chart);
    hf_flame_chart_deinit(&chart);
    return error;
}

static hf_error *answer_threads(const hf_request *request, json_t **object_out)
{
    return hf_answer_selection(chart_threads, request, true, object_out);
}

static hf_error *answer_chart(const hf_request *request, json_t **object_out)
{
    return hf_answer_selection(chart_stacks, request, true, object_out);
}

static const hf_route cpu_routes[] = {
    {"cpu/threads", "from to points cpu " HF_FILTER_SETTINGS, answer_threads, 12, 64},
    {"cpu/chart", "from to points cpu " HF_FILTER_SETTINGS, answer_chart, 4000, 20000},
    {0},
};

const hf_route_group hf_route_group_cpu = {cpu_routes};
