#include "render/explain/explain.h"
#include "query/heaps.h"
#include "query/parts.h"

static const hf_option options[] = {
    {"at", "MOMENT", "peak (the largest snapshot; default), end, a time, or a snapshot's name"},
    {0},
};

/* A snapshot that cannot be loaded still leaves the samples, but a moment that does not exist is a mistake. */
static hf_error *open_heap(hf_request *request, hf_heap **heap_out)
{
    const hf_profile *profile = &request->file->source->profile;
    hf_process_set processes = {0};
    hf_error *error = hf_process_set_parse(request->settings, request->file->source, &processes);
    bool has_snapshot = hf_largest_snapshot(profile, &processes) != SIZE_MAX;
    hf_process_set_deinit(&processes);
    if (error || !has_snapshot)
        return error;

    error = hf_session_heap(request->file, request->settings, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, heap_out);
    if (!error || !(profile->contents & HF_HAS_MEMORY) ||
        (error->kind != HF_ERROR_DAMAGED && error->kind != HF_ERROR_LIMIT))
        return error;
    hf_warn(request->warnings, "%s", error->message);
    hf_error_destroy(error);
    return NULL;
}

static hf_error *compute(hf_request *request, hf_explanation *explanation)
{
    hf_samples *samples;
    hf_heap *heap = NULL;
    explanation->path = request->file->path ? request->file->path : request->file->source->name;
    explanation->limit = request->limit;
    HF_TRY(hf_session_samples(request->file, &samples));
    HF_TRY(open_heap(request, &heap));
    return hf_explanation_compute(samples, heap, request->settings, explanation);
}

HF_DEFINE_ANSWER(hf_explanation, compute, hf_explanation_deinit, hf_explanation_json, hf_explanation_text)

const hf_question hf_question_explain = {
    .name = "explain",
    .rank = 15,
    .summary = "say on one screen what filled the memory",
    .description =
        "Shows who owns the memory of a snapshot, what each owner is and who allocated it, and the command to\n"
        "try next. `holdfast run` and `holdfast snapshot` print the same. Without a snapshot, it shows who\n"
        "allocated the samples that are live.\n",
    .examples = "holdfast explain app.holdfast\n"
                "holdfast explain app.holdfast --at parser.ml:120 --limit 20\n",
    .limit = {"rows", 8, 200},
    .options = {options, hf_owner_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_SNAPSHOT}},
    .shape = "Explanation",
    .types = "interface ProcessPeak { pid: number; command_line: string; exact: boolean; bytes: number | null;"
             "  time_us: number | null }"
             "interface Explanation extends Partial<Omit<Heap, 'rows'>> { summary: string[]; owners: HeapRow[];"
             "  account: Heap['account']; processes: ProcessPeak[]; process_count: number; live: Top | null;"
             "  cpu: Top | null }",
};
