#include "query/heaps.h"

enum {
    DEFAULT_DETAILS = 5
};

static hf_error *add_heap(const hf_settings *settings, void *table)
{
    (void)settings;
    return hf_waste_table_add(table);
}

static hf_error *compute(hf_request *request, hf_waste_table *table)
{
    unsigned parts = HF_GRAPH_WASTE | HF_GRAPH_FIELDS | HF_GRAPH_SAMPLES | HF_GRAPH_CONTENTS;
    HF_TRY(hf_request_each_heap(request, parts, &table->files, add_heap, table));
    hf_waste_table_finish(table, request->limit, hf_request_text(request, "limit") ? request->limit : DEFAULT_DETAILS);
    return NULL;
}

HF_DEFINE_ANSWER(hf_waste_table, compute, hf_waste_table_deinit, hf_waste_json, hf_waste_text)

const hf_question hf_question_waste = {
    .name = "waste",
    .rank = 65,
    .summary = "show memory that a snapshot could do without",
    .description =
        "Lists an OCaml snapshot's duplicate strings, oversized Buffers, sparse or degenerate Hashtbls,\n"
        "shadowed bindings and boxed floats, by who holds them, with what to do about each. For each kind it\n"
        "gives the owners, where their waste was allocated, and an @ID to inspect. It also says how full\n"
        "the weak tables are.\n",
    .examples = "holdfast waste app.holdfast\n"
                "holdfast waste app.holdfast --at after-parse --json\n",
    .files = HF_SUMMED_FILES,
    .limit = {"rows", 200, 2000, HF_HEAP_DEFAULT_LIMIT},
    .options = {hf_snapshot_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_LARGEST, {{"limit", "10"}}}},
    .shape = "Waste",
    .types = "interface Wasted { count: number; bytes: number }"
             "interface WasteFinding { owner: Root; id: number | null;"
             "  site: { name: string; samples: number; all_samples: number } | null }"
             "interface WasteKind extends Wasted { kind: string; title: string; advice: string;"
             "  findings: (Wasted & WasteFinding)[]; rest: Wasted }"
             "interface WeakSlots extends Wasted { slots: number; used_slots: number }"
             "interface WeakKind extends WeakSlots { kind: string; title: string; advice: string;"
             "  findings: (WeakSlots & WasteFinding)[]; rest: WeakSlots }"
             "interface DuplicatedString extends Wasted { id: number; length: number | null; value: string | null }"
             "interface Waste { snapshot?: SnapshotName; files?: number; total_bytes: number; wasted_bytes: number;"
             "  rows: (Wasted & { kind: string; root: Root; advice: string })[]; rest: Wasted; kinds: WasteKind[];"
             "  strings: DuplicatedString[]; weak_tables: WeakKind[] | null }",
};
