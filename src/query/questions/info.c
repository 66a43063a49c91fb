#include "render/info.h"
#include "query/parts.h"
#include "query/question.h"

static hf_error *add_file(hf_request *request, hf_session_file *file, void *info)
{
    return hf_session_add_info(file, request->settings, info);
}

static hf_error *compute(hf_request *request, hf_info *info)
{
    HF_TRY(hf_request_each_file(request, add_file, info));
    info->source = request->file_count == 1 ? request->file->source : NULL;
    hf_scale_warn(info->allocation_scale, request->warnings);
    hf_scale_warn(info->cpu_scale, request->warnings);
    return NULL;
}

HF_DEFINE_ANSWER(hf_info, compute, hf_info_deinit, hf_info_json, hf_info_text)

const hf_question hf_question_info = {
    .name = "info",
    .summary = "say what a file holds",
    .rank = 20,
    .description = "Lists a file's processes, totals, marks and snapshots. The names shown are those that --at and\n"
                   "--process take in the other commands. For several files, gives the sum of their totals.\n",
    .examples = "holdfast info app.holdfast\n"
                "holdfast info trace.ctf.zst --json\n",
    .files = HF_SUMMED_FILES,
    .options = {hf_process_options},
    .answer = answer,
    .shape = "Info | InfoSum",
    .types =
        "interface NamedMoment { name: string; time_us: number; moment: string; pid: number; process: string }"
        "interface Thread { id: number; pid: number; name: string }"
        "interface Process { pid: number; selector: string; parent_pid: number; start_time_us: number; replaced: "
        "boolean;"
        "  running?: true; executable: string; command_line: string; host: string; runtime: string; gc_settings: "
        "string; context: "
        "string }"
        "interface AllocationSum { alloc_events: number; promote_events: number; collect_events: number;"
        "  total_samples: number; total_bytes: number; samples_minor: number; samples_major: number;"
        "  samples_external: number; duration_us: number; peak_live_samples: number; peak_live_bytes: number;"
        "  live_samples_at_end: number; live_bytes_at_end: number }"
        "interface InfoSum { format: string; files: number; process_count: number; mark_count: number;"
        "  snapshot_count: number; marks: []; snapshots: []; allocations?: AllocationSum; native?: AllocationSum;"
        "  allocated?: { total_bytes: number }; census?: { bands?: string; peak_bytes: number; bytes_at_end: number; "
        "duration_us: number };"
        "  cpu?: { samples: number; time_ns?: number; complete_stacks: number; duration_us: number };"
        "  timeline?: Record<'events' | 'tasks' | 'failed' | 'unresolved' | 'lanes' | 'gaps' | 'duration_ns', number> }"
        "interface Peak { peak_time_us: number; peak_heap_bytes?: number; peak_resident_bytes?: number }"
        "interface Info { format: string; format_version: number; start_unix_us?: number; continued?: true;"
        "  recorded_us?: number; has_contents?: true; processes: Process[]; marks: NamedMoment[]; timeline?: "
        "InfoSum['timeline']; census?: "
        "InfoSum['census'] & "
        "Peak;"
        "  snapshots: (NamedMoment & { total_bytes: number; total_blocks: number; has_contents?: true })[];"
        "  allocations?: AllocationSum & Peak & { sample_rate: number; word_size: number; highest_domain: number };"
        "  native?: NonNullable<Info['allocations']>; allocated?: InfoSum['allocated'];"
        "  cpu?: InfoSum['cpu'] & { period_ns?: number; threads: Thread[] } }",
};
