#include "capture/live_snapshot.h"

#include <inttypes.h>

#include "capture/control.h"
#include "formats/format.h"
#include "formats/recording/index.h"
#include "recording/rotation.h"

enum {
    USUAL_PATIENCE_MS = 5000,
    LEAST_PATIENCE_MS = 1000, /* an idle program is not found to be so at once */
};

static bool is_wanted(const hf_process *process, uint64_t pid)
{
    return process->is_running && (!pid || process->pid == pid || process->local_pid == pid);
}

static hf_error *find_in_profile(const hf_source *source, uint64_t pid, hf_control_target *target_out)
{
    const hf_profile *profile = &source->profile;
    size_t count = 0;
    size_t found = 0;
    for (size_t index = 0; index < profile->processes.count; index++) {
        if (is_wanted(&profile->processes.items[index], pid) && count++ == 0)
            found = index;
    }
    if (count > 1)
        return hf_error_create(HF_ERROR_USAGE, "%s: several of its processes run; give the pid of one", source->name);
    if (count == 1)
        return hf_control_of_process(profile, (uint32_t)found, target_out);

    /* That of a `run`. */
    hf_error *error = pid ? hf_control_find_one(pid, target_out) : NULL;
    for (size_t index = 0; pid && !error && index < profile->processes.count; index++) {
        if (profile->processes.items[index].key == target_out->key)
            return NULL;
    }
    return error ? error : hf_error_create(HF_ERROR_ABSENT, "%s: its program no longer runs", source->name);
}

static hf_error *find_target(const hf_live_request *request, hf_control_target *target_out)
{
    if (!request->recording)
        return hf_control_find_one(request->pid, target_out);
    hf_warnings unshown = {0};
    hf_source *source = NULL;
    hf_error *error = hf_source_open(request->recording, NULL, &unshown, &source);
    if (!error)
        error = find_in_profile(source, request->pid, target_out);
    hf_source_close(source);
    hf_warnings_deinit(&unshown);
    return error;
}

hf_error *hf_live_snapshot_take(const hf_live_request *request, hf_warnings *warnings, hf_live_snapshot *snapshot_out)
{
    *snapshot_out = (hf_live_snapshot){0};
    hf_control_target target = {0};
    HF_TRY(find_target(request, &target));
    snapshot_out->pid = target.pid;
    const char *path = request->recording ? request->recording : target.recording;
    if (hf_output_state_of(path) == HF_OUTPUT_NOT_A_FILE)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "process %" PRIu64 " records to %s, which cannot be read back",
                               target.pid, path);

    hf_control_request asked = {
        .verb = HF_CONTROL_SNAPSHOT,
        .name = hf_slice_of(request->name ? request->name : "request"),
        .patience_ms = request->patience_ns ? HF_MAX(request->patience_ns / HF_NS_PER_MS, (uint64_t)LEAST_PATIENCE_MS)
                                            : USUAL_PATIENCE_MS,
        .keeps_contents = request->keeps_contents,
    };
    hf_control_reply reply;
    HF_TRY(hf_control_ask(&target, &asked, &reply));
    if (reply.outcome == HF_CONTROL_IDLE)
        return hf_error_create(HF_ERROR_LIMIT,
                               "process %" PRIu64 " came to no point where its heap can be read within %" PRIu64
                               " s; it may be in a long call of C",
                               target.pid, asked.patience_ms / 1000);
    if (!target.is_sampling)
        hf_warn(warnings,
                "process %" PRIu64 " is not sampling, so the snapshot has no allocation sites for what it allocated "
                "meanwhile; `holdfast control %" PRIu64 " start` samples from then on",
                target.pid, target.pid);
    snapshot_out->process = target.key;
    snapshot_out->time = reply.time;
    snapshot_out->has_sites = target.is_sampling;
    hf_buffer_append_text(&snapshot_out->recording, path);
    hf_buffer_text(&snapshot_out->recording);
    return hf_buffer_error(&snapshot_out->recording);
}

void hf_live_snapshot_deinit(hf_live_snapshot *snapshot)
{
    hf_buffer_deinit(&snapshot->recording);
}

static bool find_snapshot(const hf_live_snapshot *wanted, const hf_source *source, size_t *index_out)
{
    const hf_profile *profile = &source->profile;
    const hf_recording *recording = strcmp(profile->format, "holdfast") == 0 ? source->state : NULL;
    for (size_t index = 0; recording && index < profile->snapshots.count; index++) {
        const hf_snapshot_entry *entry = &profile->snapshots.items[index];
        *index_out = index;
        if (hf_profile_process(profile, entry->process)->key == wanted->process &&
            recording->start_time + entry->time == wanted->time)
            return true;
    }
    return false;
}

/* `*source_out` is NULL unless the snapshot is there. */
static hf_error *look_in(const char *path, const hf_live_snapshot *wanted, hf_warnings *warnings,
                         hf_source **source_out, size_t *index_out)
{
    *source_out = NULL;
    if (hf_output_state_of(path) != HF_OUTPUT_FILLED_FILE)
        return NULL;
    HF_TRY(hf_source_open(path, NULL, warnings, source_out));
    if (find_snapshot(wanted, *source_out, index_out))
        return NULL;
    hf_source_close(*source_out);
    *source_out = NULL;
    return NULL;
}

/* The file may be rotated at any moment, so a failure to read it counts only if the older part is no help. */
hf_error *hf_live_snapshot_open(const hf_live_snapshot *snapshot, hf_warnings *warnings, hf_source **source_out,
                                size_t *index_out)
{
    const char *path = (const char *)snapshot->recording.bytes;
    hf_error *error = look_in(path, snapshot, warnings, source_out, index_out);
    if (*source_out)
        return NULL;
    hf_buffer older = {0};
    hf_rotation_older_path(path, &older);
    hf_error_destroy(look_in(hf_buffer_text(&older), snapshot, warnings, source_out, index_out));
    hf_buffer_deinit(&older);
    if (*source_out) {
        hf_error_destroy(error);
        return NULL;
    }
    return error ? error
                 : hf_error_create(HF_ERROR_SYSTEM, "process %" PRIu64 " took a snapshot, but %s does not have it",
                                   snapshot->pid, path);
}
