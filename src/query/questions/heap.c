#include "query/heaps.h"

static const hf_option options[] = {
    {"matching", "PATTERN", "only the blocks that `holdfast why` finds for this pattern or row"},
    {"tree", NULL, "show what each owner holds as a tree; with --by root, the dominator tree"},
    {0},
};

static hf_error *add_heap(const hf_settings *settings, void *report)
{
    return hf_heap_report_add(report, settings);
}

static hf_error *compute(hf_request *request, hf_heap_report *report)
{
    unsigned parts = HF_GRAPH_SAMPLES | (hf_heap_query_needs_owners(request->settings) ? HF_GRAPH_FIELDS : 0);
    HF_TRY(hf_request_each_heap(request, parts, &report->files, add_heap, report));
    return hf_heap_report_finish(report, request->limit);
}

HF_DEFINE_ANSWER(hf_heap_report, compute, hf_heap_report_deinit, hf_heap_report_json, hf_heap_report_text)

const hf_question hf_question_heap = {
    .name = "heap",
    .rank = 50,
    .summary = "show who keeps a snapshot's memory alive",
    .description =
        "Divides all the live memory of one snapshot into rows. A root's row is what would be freed if that\n"
        "root alone went away; memory that several roots hold is in a shared row that names them. By\n"
        "owner, each block is charged to the most specific root that reaches it.\n",
    .examples = "holdfast heap app.holdfast --by owner\n"
                "holdfast heap app.holdfast --under Login.table --by type\n"
                "holdfast heap app.holdfast --tree --demote Undo.log\n"
                "holdfast heap app.holdfast --by site --at after-parse\n"
                "holdfast heap app.holdfast --focus Login.create\n"
                "holdfast heap app.holdfast --by ref --cells IORef,StablePtr\n",
    .files = HF_SUMMED_FILES,
    .limit = {"rows", 200, 2000, HF_HEAP_DEFAULT_LIMIT},
    .options = {hf_heap_grouping_options, hf_heap_table_options, options, hf_snapshot_options, hf_frame_options,
                hf_size_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_SNAPSHOT, {{"limit", "50"}}, "by"}},
    .shape = "Heap | HeapSum",
    .types =
        "type HeapGrouping = 'root' | 'site' | 'type' | 'ref' | 'owner';"
        "interface Root { name: string; kind: string; detail: string }"
        "interface HeapAmount { bytes: number; blocks: number; outside_bytes: number }"
        "interface HeapTotals { exact: boolean; total_bytes: number; total_blocks: number;"
        "  total_outside_bytes: number }"
        "interface SnapshotName { index: number; name: string; time_us: number }"
        "interface Ownership { location: string | null; what: string; inferred: boolean; exclusive_bytes: number; "
        "reachable_bytes: number;"
        "  exclusive_outside_bytes: number; reachable_outside_bytes: number; roots: Root[];"
        "  also_held_by: (Root & { bytes: number })[]; other_holders: number; part_of?: string;"
        "  members?: number; ephemeron?: { table: string; keys: string | null; freed_with_keys: number | null } }"
        "interface Owner extends Root, HeapAmount, Ownership { selector: string }"
        "interface HeapRow extends HeapAmount, Partial<Ownership> { name: string; percent: number; rest?: true; "
        "count?: number;"
        "  selector?: string | null; samples?: number; error_bytes?: number; allocated_by?: string | null;"
        "  kind?: string; detail?: string; more_roots?: boolean; node?: number;"
        "  cell?: string | null; cells?: number; made_by?: string | null; root?: Root;"
        "  function?: string; caller?: string; file?: string; line?: number }"
        "interface OutsideKind { key: string; name: string; count: number; bytes: number; held_bytes: number;"
        "  used_bytes: number | null; estimated: boolean; error_bytes: number; note: string | null }"
        "interface Heap extends HeapTotals { snapshot: SnapshotName; by: HeapGrouping; has_cells: boolean;"
        "  typed_bytes?: number; rows: HeapRow[]; outside: HeapRow[]; outside_kinds: OutsideKind[]; summary: string[];"
        "  tree?: (DominatorNode & { depth: number })[];"
        "  account: { resident_bytes: number; rows: { key: string; name: string; bytes: number }[] } }"
        "interface HeapSum extends HeapTotals { files: number; by: HeapGrouping;"
        "  rows: (HeapRow & Partial<Spread>)[] }",
};
