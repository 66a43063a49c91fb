#include "render/timeline/gc.h"
#include "query/question.h"

enum {
    MOST_PAUSES = 1000000
};

static const hf_option options[] = {
    {"pauses", "N", "how many of the longest pauses to list; 3 by default", HF_TYPE_COUNT},
    {"offset", "N", "how many of them to skip", HF_TYPE_COUNT},
    {0},
};

static hf_error *add_file(hf_request *request, hf_session_file *file, void *stats)
{
    hf_process_set processes = {0};
    hf_error *error = hf_process_set_parse(request->settings, file->source, &processes);
    if (!error)
        error = hf_gc_stats_add(stats, file->source, &processes);
    hf_process_set_deinit(&processes);
    return error;
}

static hf_error *compute(hf_request *request, hf_gc_stats *stats)
{
    stats->is_sum = request->file_count > 1;
    stats->phase_limit = request->limit;
    stats->pause_limit = hf_request_count(request, "pauses", 3);
    stats->pause_offset = hf_request_count(request, "offset", 0);
    if (HF_MAX(stats->pause_limit, stats->pause_offset) > MOST_PAUSES)
        return hf_error_create(HF_ERROR_USAGE, "at most %d pauses can be listed or skipped", MOST_PAUSES);
    HF_TRY(hf_request_each_file(request, add_file, stats));
    return hf_gc_stats_finish(stats);
}

HF_DEFINE_ANSWER(hf_gc_stats, compute, hf_gc_stats_deinit, hf_gc_json, hf_gc_text)

const hf_question hf_question_gc = {
    .name = "gc",
    .summary = "pauses and GC time",
    .rank = 80,
    .description = "Prints how long the GC's pauses were, and each domain's share of time in them, from a timeline.\n",
    .examples = "holdfast gc server.holdfast\n"
                "holdfast gc 4242.events --limit all\n",
    .files = HF_SUMMED_FILES,
    .limit = {"phases", 10, 2000},
    .options = {options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_TIMELINE, {{"pauses", "100"}}}},
    .shape = "Gc",
    .types = "interface GcTime { elapsed_ns: number; gc_ns: number; gc_percent: number; pauses: number;"
             "  longest_ns: number; gaps: number; helping_ns: number }"
             "interface Pause { start_ns: number; duration_ns: number; domain: number; pid: number; phase: string;"
             "  by_holdfast: boolean }"
             "interface Gc extends GcTime { duration_ns: number; files?: number; pause_ns: Record<string, number>;"
             "  allocated_bytes: number; promoted_bytes?: number;"
             "  domains: (GcTime & { domain: number; pid?: number; is_collector?: true })[];"
             "  longest_pauses: Pause[]; holdfast_stops: number; holdfast_ns: number;"
             "  phases: { name: string; count: number; total_ns: number; longest_ns: number }[] }",
};
