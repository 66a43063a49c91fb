#include "query/parts.h"
#include "query/samples.h"
#include "render/process/process.h"

enum {
    DEFAULT_POINTS = 500,
    MAX_POINTS = 4000,
};

static hf_error *compute(hf_request *request, hf_process_series *series)
{
    const hf_process_history *history;
    hf_process_set processes = {0};
    uint32_t process = 0;
    HF_TRY(hf_session_process_history(request->file, &history));
    hf_error *error = hf_process_set_parse(request->settings, request->file->source, &processes);
    bool has_sizes = !error && hf_largest_process(history, &processes, &process);
    hf_process_set_deinit(&processes);
    if (!has_sizes)
        return error;

    uint64_t last = history->readings.items[history->readings.count - 1].survey.time;
    hf_time_range range = {0, hf_microsecond_of(last), DEFAULT_POINTS};
    HF_TRY(hf_time_range_parse(request->settings, MAX_POINTS, &range));
    return hf_process_series_compute(history, process, range, series);
}

HF_DEFINE_ANSWER(hf_process_series, compute, hf_process_series_deinit, hf_process_series_json, NULL)

const hf_question hf_question_memory_parts = {
    .name = "memory/parts",
    .summary = "the parts of the largest process's resident size over time",
    .options = {hf_chart_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_FILE}},
    .refinements = "from to points",
    .shape = "MemoryParts",
    .types =
        "interface PartName { key: string; name: string }"
        "type PartFigure = 'measured' | 'estimated' | 'at_most';"
        "interface ProcessParts { resident_bytes: number; time_us: number;"
        "  parts: (PartName & { bytes: number; figure: PartFigure })[] }"
        "interface PartGrowth { old_bytes: number; new_bytes: number; delta_bytes: number;"
        "  bytes_per_second: number | null }"
        "interface CSite { allocator: string; caller: string | null }"
        "interface ProcessChange extends PartGrowth { old_time_us: number; new_time_us: number;"
        "  parts: (PartName & PartGrowth & { figure: PartFigure })[]; c_sites: (CSite & PartGrowth)[] }"
        "interface MemoryParts { pid: number | null; times_us: number[]; parts: (PartName & { bytes: number[] })[];"
        "  change: ProcessChange | null }",
};
