#include "query/heaps.h"

HF_DEFINE_ANSWER(hf_paths, hf_request_paths, hf_paths_deinit, hf_paths_json, hf_why_text)

const hf_question hf_question_why = {
    .name = "why",
    .route = "heap/why",
    .rank = 60,
    .summary = "show the paths from roots to some blocks",
    .description =
        "Finds the blocks of a snapshot whose allocation site, type or closure matches PATTERN, a regular\n"
        "expression, and shows the few distinct ways in which roots reach them. If no block matches,\n"
        "PATTERN is tried on the names of roots, and then on the callers in allocation stacks.\n"
        "KIND:NAME is exactly one row of `holdfast heap`; KIND is owner, site, type, ref, shared or a root's kind.\n",
    .examples = "holdfast why app.holdfast Login.create\n"
                "holdfast why app.holdfast login.ml:41 --at end\n"
                "holdfast why app.holdfast \"float array\"\n"
                "holdfast why app.holdfast global:Login.table\n",
    .files = HF_SUMMED_FILES,
    .limit = {"paths", 10, 200, 5},
    .options = {hf_selector_options, hf_owner_options, hf_snapshot_options, hf_process_options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_ROW, {{"limit", "5"}}}},
    .shape = "Why | WhySum",
    .types = "interface Members { count: number; linked: boolean; indirect: boolean; fields: number[];"
             "  field_names?: string[]; link_fields: number[]; link_field_names?: string[];"
             "  leads_back?: true; file?: string; line?: number }"
             "interface PathStep extends Members { name: string; id?: number }"
             "interface Path extends HeapAmount { percent: number; root: Root; steps: PathStep[]; merged_paths: number;"
             "  also_held_by: Root[]; more_roots: boolean; node?: number }"
             "interface Why extends HeapTotals { snapshot: SnapshotName; pattern: string; error_bytes: number;"
             "  outside_estimated: boolean;"
             "  matched: 'nothing' | 'blocks' | 'roots' | 'callers' | 'row'; paths: Path[];"
             "  owner?: Owner; unknown?: { suggestion: string | null };"
             "  rest: HeapAmount & { count: number } }"
             "interface Spread { files: number; most_bytes: number; most_in: string }"
             "interface WhySum extends Omit<Why, 'snapshot' | 'paths'> { files: number;"
             "  paths: (Path & Spread & { partly_shared: boolean })[] }",
};
