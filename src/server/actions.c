#include "server/actions.h"

#include "analysis/select/processes.h"
#include "capture/live_snapshot.h"
#include "query/following.h"
#include "render/json.h"

static hf_error *take(const hf_session_file *file, const hf_process *process, hf_buffer *output)
{
    hf_warnings warnings = {0};
    hf_live_snapshot snapshot = {0};
    hf_live_request request = {.pid = process->local_pid, .recording = file->path};
    hf_error *error = hf_live_snapshot_take(&request, &warnings, &snapshot);
    if (!error)
        error = hf_json_finish(json_pack("{s:I}", "pid", (json_int_t)process->pid), &warnings, output);
    hf_live_snapshot_deinit(&snapshot);
    hf_warnings_deinit(&warnings);
    return error;
}

static hf_error *take_of_chosen(const hf_session_file *file, const hf_process_set *chosen, hf_buffer *output)
{
    const hf_source *source = file->source;
    const hf_process *process = NULL;
    for (uint32_t index = 0; index < source->profile.processes.count; index++) {
        if (!source->profile.processes.items[index].is_running || !hf_process_set_has(chosen, index))
            continue;
        if (process)
            return hf_error_create(HF_ERROR_USAGE, "%s: several of its processes run; choose one with `process`",
                                   source->name);
        process = &source->profile.processes.items[index];
    }
    if (!process)
        return hf_error_create(HF_ERROR_ABSENT, "%s: %s", source->name,
                               chosen->chosen ? "that process has ended" : "no program is writing to it");
    return take(file, process, output);
}

hf_error *hf_action_snapshot(hf_session *session, const hf_settings *query, hf_buffer *output)
{
    for (size_t i = 0; i < query->count; i++) {
        if (!hf_is_listed(query->items[i].name, "file process"))
            return hf_error_create(HF_ERROR_USAGE, "snapshot has no parameter \"%s\"; it takes: file process",
                                   query->items[i].name);
    }
    hf_session_file *file;
    const char *number = hf_settings_get(query, "file");
    HF_TRY(hf_session_find(session, "file", number ? number : "0", &file));
    HF_TRY(hf_session_follow(session, (hf_keeping){.part = true, .peak = true}));
    HF_TRY(hf_session_open(session, file));

    hf_process_set chosen = {0};
    hf_error *error = hf_process_set_parse(query, file->source, &chosen);
    if (!error)
        error = take_of_chosen(file, &chosen, output);
    hf_process_set_deinit(&chosen);
    return error;
}
