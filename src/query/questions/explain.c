#include "render/explain/explain.h"
#include "query/heaps.h"
#include "query/parts.h"

static const hf_option options[] = {
    {"at", "MOMENT", "peak (the largest snapshot; default), end, a time, or a snapshot's name"},
    {0},
};

static hf_error *compute(hf_request *request, hf_explanation *explanation)
{
    hf_samples *samples;
    hf_heap *heap = NULL;
    explanation->path = request->file->path ? request->file->path : request->file->source->name;
    explanation->limit = request->limit;
    HF_TRY(hf_session_samples(request->file, &samples));
    HF_TRY(hf_session_process_history(request->file, &explanation->causes.history));
    HF_TRY(hf_request_sound_heap(request, &heap));
    return hf_explanation_compute(samples, heap, request->settings, explanation);
}

HF_DEFINE_ANSWER(hf_explanation, compute, hf_explanation_deinit, hf_explanation_json, hf_explanation_text)

const hf_question hf_question_explain = {
    .name = "explain",
    .rank = 15,
    .summary = "say on one screen what filled the memory",
    .description =
        "Shows how large the process became and what that was: live data, C's memory, garbage and so on. Then\n"
        "it shows who owns the memory of a snapshot, what each owner is and who allocated it, and the command\n"
        "to try next. `holdfast run` and `holdfast snapshot` print the same. Without a snapshot, it shows who\n"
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
             "  cpu: Top | null; opening_sentences: number; owners_matter: boolean; at_snapshot: ProcessParts | null;"
             "  resident_peak: (ProcessParts & { pid: number; high_water_mark: boolean; unseen_bytes: number }) | null;"
             "  c_sites: (CSite & { bytes: number })[] }",
};
