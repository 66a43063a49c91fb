#include "query/samples.h"
#include "render/viewer/charts.h"

enum {
    DEFAULT_SLICES = 2000
};

static hf_error *chart_stacks(hf_request *request, hf_selection *selection, void *chart)
{
    const hf_store *store;
    const hf_u32_vector *selected;
    hf_time_range range;
    HF_TRY(hf_selection_indices(selection, &store, &selected));
    HF_TRY(hf_cpu_range_parse(request->settings, store, DEFAULT_SLICES, &range));
    return hf_flame_chart_compute(store, selected, &selection->filter.frames, range, request->limit, chart);
}

static hf_error *compute(hf_request *request, hf_flame_chart *chart)
{
    return hf_request_select(request, request->file, (hf_setting){"cpu", ""}, chart_stacks, chart);
}

HF_DEFINE_ANSWER(hf_flame_chart, compute, hf_flame_chart_deinit, hf_flame_chart_json, NULL)

const hf_question hf_question_cpu_chart = {
    .name = "cpu/chart",
    .summary = "one thread's stacks in time order",
    .limit = {"boxes", 4000, 20000},
    .options = {hf_chart_options, hf_cpu_options, hf_frame_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_FILE}, {HF_ABOUT_THREAD, {{"limit", "2000"}}}},
    .refinements = "from to",
    .shape = "CpuChart",
    .types = "interface CpuChart extends ChartRange { ns_per_sample: number; thread: Thread | null; frames: Frame[];"
             "  boxes: { frame: number; depth: number; from_us: number; to_us: number; samples: number }[];"
             "  least_us: number; bridged_us: number; skipped_samples: number }",
};
