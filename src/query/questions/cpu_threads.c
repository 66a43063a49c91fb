#include "query/samples.h"
#include "render/viewer/charts.h"

enum {
    DEFAULT_SLICES = 500
};

static hf_error *chart_threads(hf_request *request, hf_selection *selection, void *load)
{
    const hf_store *store;
    const hf_u32_vector *selected = NULL;
    hf_time_range range;
    HF_TRY(hf_samples_store(selection->samples, HF_MEASURE_CPU, &store));
    HF_TRY(hf_cpu_range_parse(request->settings, store, DEFAULT_SLICES, &range));
    if (selection->filter.narrows)
        HF_TRY(hf_selection_indices(selection, &store, &selected));
    return hf_thread_load_compute(store, selected, range, request->limit, load);
}

static hf_error *compute(hf_request *request, hf_thread_load *load)
{
    return hf_request_select(request, request->file, (hf_setting){"cpu", ""}, chart_threads, load);
}

HF_DEFINE_ANSWER(hf_thread_load, compute, hf_thread_load_deinit, hf_thread_load_json, NULL)

const hf_question hf_question_cpu_threads = {
    .name = "cpu/threads",
    .summary = "each thread's CPU samples over time",
    .limit = {"threads", 12, 64},
    .options = {hf_chart_options, hf_cpu_options, hf_frame_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_FILE, {{"points", "1000"}}}},
    .refinements = "from to points thread",
    .shape = "CpuThreads",
    .types = "interface Slices { total_samples: number; samples: number[]; filtered: number[] | null }"
             "interface CpuThreads extends ChartRange { ns_per_sample: number; edges_us: number[];"
             "  threads: (Thread & Slices)[]; rest: (Slices & { count: number }) | null }",
};
