#include "query/heaps.h"

static hf_error *add_heap(const hf_settings *settings, void *table)
{
    (void)settings;
    return hf_waste_table_add(table);
}

static hf_error *compute(hf_request *request, hf_waste_table *table)
{
    HF_TRY(hf_request_each_heap(request, HF_GRAPH_WASTE | HF_GRAPH_FIELDS, &table->files, add_heap, table));
    hf_waste_table_finish(table, request->limit);
    return NULL;
}

HF_DEFINE_ANSWER(hf_waste_table, compute, hf_waste_table_deinit, hf_waste_json, hf_waste_text)

const hf_question hf_question_waste = {
    .name = "waste",
    .rank = 65,
    .summary = "show memory that a snapshot could do without",
    .description = "Lists an OCaml snapshot's duplicate strings, oversized Buffers, sparse or degenerate Hashtbls,\n"
                   "shadowed bindings and boxed floats, by who holds them, with what to do about each.\n",
    .examples = "holdfast waste app.holdfast\n"
                "holdfast waste app.holdfast --at after-parse --json\n",
    .files = HF_SUMMED_FILES,
    .limit = {"rows", 200, 2000, HF_HEAP_DEFAULT_LIMIT},
    .options = {hf_snapshot_options, hf_process_options},
    .answer = answer,
    .shape = "Waste",
    .types = "interface Wasted { count: number; bytes: number }"
             "interface Waste { snapshot?: SnapshotName; files?: number; total_bytes: number; wasted_bytes: number;"
             "  rows: (Wasted & { kind: string; root: Root; advice: string })[]; rest: Wasted }",
};
