#include "query/samples.h"
#include "render/viewer/charts.h"

enum {
    DEFAULT_POINTS = 1000,
    MAX_POINTS = 4000,
};

static hf_error *load_layers(hf_session_file *file, const hf_memory_chart *chart, hf_chart_layers *layers)
{
    (void)file;
    return hf_chart_layers_compute(chart->store, layers);
}

static hf_error *load_series(hf_session_file *file, const hf_memory_chart *chart, hf_live_series *series)
{
    (void)file;
    return hf_live_series_compute(chart->store, chart->layers, chart->range, series);
}

HF_DEFINE_PART(layers_part, hf_chart_layers, load_layers, hf_chart_layers_deinit)
HF_DEFINE_PART(series_part, hf_live_series, load_series, hf_vector_deinit)

static hf_error *chart_memory(hf_request *request, hf_selection *selection, void *result)
{
    hf_memory_chart *chart = result;
    const hf_store *store;
    if (selection->filter.measure == HF_MEASURE_ALLOCATIONS)
        HF_TRY(hf_selection_need_blocks(selection, "a chart"));
    HF_TRY(hf_samples_store(selection->samples, selection->filter.measure, &store));
    *chart = (hf_memory_chart){store, {0, store->duration_us, DEFAULT_POINTS}};
    HF_TRY(hf_time_range_parse(request->settings, MAX_POINTS, &chart->range));
    hf_slice measure = {(const char *)&store->measure, sizeof store->measure};
    HF_TRY(layers_part(request->file, measure, chart, &chart->layers));
    const uint64_t key[] = {store->measure, chart->range.from_us, chart->range.to_us, chart->range.slices};
    HF_TRY(series_part(request->file, (hf_slice){(const char *)key, sizeof key}, chart, &chart->series));

    chart->has_selected = selection->filter.narrows || selection->filter.at.kind != HF_MOMENT_NONE;
    if (!chart->has_selected)
        return NULL;
    const hf_u32_vector *blocks;
    HF_TRY(hf_selection_indices(selection, &store, &blocks));
    hf_live_series_select(store, blocks, chart->series);
    return NULL;
}

/* Without `at`, a table is of the largest census, or leaves out carried blocks; but a chart is of all that is live. */
static bool spans_all_times(const hf_request *request)
{
    const hf_profile *profile = &request->file->source->profile;
    bool is_filtered = false;
    for (size_t i = 0; i < request->settings->count; i++)
        is_filtered |= hf_is_listed(request->settings->items[i].name, HF_FILTER_SETTINGS);
    bool has_carried = profile->is_continued && is_filtered && !hf_request_text(request, "live");
    return (has_carried || (profile->contents & HF_HAS_CENSUS)) && !hf_request_text(request, "at");
}

static hf_error *compute(hf_request *request, hf_memory_chart *chart)
{
    hf_setting live = {"live", spans_all_times(request) ? ".." : NULL};
    return hf_request_select(request, request->file, live, chart_memory, chart);
}

HF_DEFINE_ANSWER(hf_memory_chart, compute, NULL, hf_memory_chart_json, NULL)

const hf_question hf_question_memory = {
    .name = "memory",
    .summary = "live memory over time",
    .options = {hf_chart_options, HF_MEMORY_FILTERS},
    .answer = answer,
    .excerpts = {{HF_ABOUT_FILE | HF_ABOUT_NATIVE, {{"points", "3000"}}}},
    .refinements = "from to points at",
    .shape = "Memory",
    .types = "interface ChartRange { from_us: number; to_us: number; duration_us: number }"
             "interface Memory extends ChartRange { times_us: number[]; live: number[];"
             "  sites: { name: string; live: number[] }[]; rest: number[]; filtered: number[] | null;"
             "  heap: (number | null)[] | null; resident: (number | null)[] | null }",
};
