#include "render/explain/explain.h"
#include "render/figures.h"
#include "render/heap/json_parts.h"
#include "render/heap/reports.h"
#include "render/process/process.h"
#include "render/sampled.h"

static json_t *process_json(const hf_profile *profile, const hf_process_peak *peak)
{
    const hf_process *process = hf_profile_process(profile, peak->process);
    bool is_known = peak->largest || peak->peak_samples > 0;
    uint64_t time = peak->largest ? peak->largest->time : peak->peak_time;
    return json_pack("{s:o, s:o, s:b, s:o, s:o}", "pid", hf_heap_json_count(process->pid), "command_line",
                     hf_json_name(hf_code_name(&profile->code, process->command_line)), "exact", peak->largest != NULL,
                     "bytes", is_known ? hf_json_rounded(peak->bytes) : json_null(), "time_us",
                     is_known ? hf_heap_json_count(time / 1000) : json_null());
}

static json_t *processes_json(const hf_explanation *explanation)
{
    const hf_process_peaks *peaks = &explanation->processes;
    json_t *list = json_array();
    for (size_t index = 0; index < explanation->shown_processes; index++)
        list = hf_json_append(list, process_json(&explanation->source->profile, &peaks->items[index]));
    return list;
}

/* The keys of `heap --by owner`, whose rows are here the owners. */
static json_t *owners_json(const hf_explanation *explanation)
{
    if (!explanation->owners)
        return json_pack("{s:[], s:{s:i, s:[]}}", "owners", "account", "resident_bytes", 0, "rows");
    json_t *object = hf_heap_report_json(&explanation->report);
    object = hf_json_set(object, "owners", json_incref(json_object_get(object, "rows")));
    json_object_del(object, "rows");
    return object;
}

static json_t *view_json(const hf_sampled_view *view)
{
    return view->selection.source ? hf_flat_table_json(&view->table) : json_null();
}

json_t *hf_explanation_json(const hf_explanation *explanation)
{
    hf_buffer sentences = {0};
    size_t opening = hf_explanation_sentences(explanation, &sentences);
    json_t *object = hf_json_set(owners_json(explanation), "summary", hf_json_names(&sentences));
    hf_buffer_deinit(&sentences);
    object = hf_json_set(object, "opening_sentences", hf_heap_json_count(opening));
    object = hf_json_set(object, "owners_matter", json_boolean(!explanation->causes.dwarfs_snapshot));
    object =
        hf_json_set(object, "resident_peak", hf_resident_peak_json(&explanation->source->profile, &explanation->peak));
    object = hf_json_set(object, "at_snapshot", hf_process_parts_json(&explanation->at_snapshot));
    object = hf_json_set(object, "c_sites", hf_c_sites_json(&explanation->causes.c_sites));
    object = hf_json_set(object, "processes", processes_json(explanation));
    object = hf_json_set(object, "process_count", hf_heap_json_count(explanation->processes.count));
    object = hf_json_set(object, "live", view_json(&explanation->live));
    return hf_json_set(object, "cpu", view_json(&explanation->cpu));
}
