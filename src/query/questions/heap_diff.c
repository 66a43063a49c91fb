#include "query/sides.h"
#include "render/heap/growth.h"

static hf_error *compute(hf_request *request, hf_heap_growth *growth)
{
    hf_sides sides = hf_request_sides(request);
    growth->diff.limit = request->limit;
    return hf_sides_compare_snapshots(request, &sides, growth);
}

HF_DEFINE_ANSWER(hf_heap_growth, compute, hf_heap_growth_deinit, hf_heap_growth_json, NULL)

const hf_question hf_question_heap_diff = {
    .name = "heap/diff",
    .summary = "what grew between two snapshots, or over a series of them",
    .files = HF_TWO_FILES,
    .limit = {"rows", 200, 2000},
    .options = {hf_side_options, hf_series_options, hf_heap_grouping_options, hf_heap_table_options, hf_size_options,
                hf_frame_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_GROWTH, {{"limit", "50"}}, "by"}},
    .shape = "HeapDiff",
    .types =
        "type HeapGrowth = Record<`${'old' | 'new' | 'delta'}_${'bytes' | 'blocks' | 'outside_bytes'}`, number> &"
        "  { error_bytes: number; steady?: boolean; rises?: number; series?: number[]; bytes_per_second?: number };"
        "interface NamedEntry { id: number; key: string | null; value: string | null; bytes: number }"
        "interface EntryChange extends NamedEntry { change: 'new' | 'grew' | 'unmatched' | 'alike' | 'larger';"
        "  count: number; old_count: number | null; old_bytes: number | null }"
        "interface ContainerSide { id: number | null; count: number; bytes: number; largest: NamedEntry | null }"
        "interface GrownContainer { name: string; kind: string; owner: Root; summary: string;"
        "  old: ContainerSide | null; new: ContainerSide; matched_by: 'key' | 'value' | 'index' | 'nothing';"
        "  counts: Record<EntryChange['change'] | 'gone', number>; entries: EntryChange[] }"
        "interface HeapDiff extends HeapGrowth { snapshots: SnapshotName[]; by: HeapGrouping; exact: boolean;"
        "  rows: (HeapGrowth & { name: string; kind?: string; allocated_by?: string | null })[];"
        "  rest: HeapGrowth & { count: number }; containers: GrownContainer[] | null;"
        "  needs_entries_flag: boolean; process: ProcessChange | null }",
};
