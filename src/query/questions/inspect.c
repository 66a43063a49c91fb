#include "query/heaps.h"
#include "query/parts.h"
#include "render/inspect/inspection.h"

enum {
    DEFAULT_WIDTH = 88
};

static const hf_option options[] = {
    {"name", "NAME", "an owner, a function on a stack, an @ID, or a pattern as for `why`", .is_operand = true},
    {"offset", "N", "leave out the N largest entries", HF_TYPE_COUNT, .by_default = "0"},
    {"width", "N", "cut the value to about N columns (default 88, at most 10000)", HF_TYPE_COUNT, .by_default = "88"},
    {"by", "KEY", "for the name node:N, the tree that has that row: root (default) or owner", HF_TYPE_CHOICE,
     HF_CHOICES("root", "owner")},
    {0},
};

static hf_error *compute(hf_request *request, hf_inspection *inspection)
{
    inspection->name = hf_request_text(request, "name");
    inspection->offset = hf_request_count(request, "offset", 0);
    inspection->width = hf_request_count(request, "width", DEFAULT_WIDTH);
    HF_TRY(hf_session_heap(request->file, request->settings, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS | HF_GRAPH_CONTENTS,
                           &inspection->heap));
    return hf_inspection_compute(inspection, request->settings, request->limit);
}

HF_DEFINE_ANSWER(hf_inspection, compute, hf_inspection_deinit, hf_inspection_json, hf_inspection_text)

const hf_question hf_question_inspect = {
    .name = "inspect",
    .rank = 62,
    .summary = "show one value of a snapshot and its largest parts",
    .description =
        "Shows a container's entries, a record's fields, a closure's variables or a frame's locals, the\n"
        "largest first, and who points at the value. Each part has an @ID to inspect next. A name that\n"
        "means many blocks lists those. Keys and values are shown if the file was recorded with --contents.\n",
    .examples = "holdfast inspect app.holdfast Login.table\n"
                "holdfast inspect app.holdfast @5812 --width 400\n"
                "holdfast inspect app.holdfast type:string --at end\n",
    .files = HF_ONE_FILE,
    .limit = {"entries", 50, 1000, 10},
    .options = {options, hf_owner_options, hf_snapshot_options, hf_process_options},
    .answer = answer,
    .shape = "Inspection",
    .types = "interface Datum { id: number | null; type: string | null; what: string | null; inferred: boolean;"
             "  value: string | null; site: string | null; owner: string | null; bytes: number }"
             "interface Entry extends Datum { key: string | null; key_id: number | null; position: number;"
             "  alone_bytes: number; leads_back: boolean }"
             "interface EntriesSum { count: number; bytes: number; alone_bytes: number }"
             "interface Referrer { id: number; name: string | null; root: boolean; weak: boolean;"
             "  owner: string | null; field: string | null }"
             "interface AccessStep { id: number; via: string; repeats: number; left_out_before: number }"
             "interface Inspection extends Datum { snapshot: SnapshotName; name: string;"
             "  kind: 'block' | 'roots' | 'blocks'; count: number; sampled: boolean; has_contents: boolean;"
             "  own_bytes: number | null; outside_kinds: OutsideKind[]; path: string | null; steps: AccessStep[];"
             "  entries_are: 'none' | 'fields' | 'variables' | 'elements' | 'bindings' | 'blocks';"
             "  entries_of: number | null; entries: Entry[]; offset: number; rest: EntriesSum; all_entries: EntriesSum;"
             "  histogram: (EntriesSum & { from_bytes: number; below_bytes: number })[];"
             "  structure_bytes: number; shared_bytes: number; shared: Datum[];"
             "  referrers: Referrer[]; referrer_count: number }",
};
