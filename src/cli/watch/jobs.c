#include "cli/watch/jobs.h"

#include "capture/live_snapshot.h"
#include "formats/format.h"
#include "recording/rotation.h"

size_t hf_latest_snapshot(const hf_profile *profile, uint64_t key, uint64_t before)
{
    for (size_t index = profile->snapshots.count; index-- > 0;) {
        const hf_snapshot_entry *entry = &profile->snapshots.items[index];
        if (entry->time < before && (!key || hf_profile_process(profile, entry->process)->key == key))
            return index;
    }
    return SIZE_MAX;
}

static void take_snapshot(void *context)
{
    hf_watch_job *job = context;
    hf_live_snapshot snapshot;
    job->error = hf_live_snapshot_take(&(hf_live_request){job->pid, job->path}, &job->warnings, &snapshot);
    hf_live_snapshot_deinit(&snapshot);
    hf_shared_store(&job->is_done, true);
}

/* The newer part, then the older. Either may be NULL. */
typedef struct {
    hf_source *sources[2];
    hf_warnings unshown; /* those of opening, which the watcher has given */
} open_parts;

static void open_parts_of(const hf_watch_job *job, open_parts *parts)
{
    hf_error_destroy(hf_source_open(job->path, NULL, &parts->unshown, &parts->sources[0]));
    if (parts->sources[0] && !parts->sources[0]->profile.is_continued)
        return;
    hf_buffer older = {0};
    hf_rotation_older_path(job->path, &older);
    hf_error_destroy(hf_source_open(hf_buffer_text(&older), NULL, &parts->unshown, &parts->sources[1]));
    hf_buffer_deinit(&older);
}

/* `before` is a time of the wall clock. */
static bool find_in_parts(const open_parts *parts, uint64_t key, uint64_t before, hf_snapshot_ref *found_out)
{
    for (size_t part = 0; part < HF_COUNT(parts->sources); part++) {
        hf_source *source = parts->sources[part];
        if (!source)
            continue;
        uint64_t limit = before - HF_MIN(before, source->profile.start_unix_ns);
        *found_out = (hf_snapshot_ref){source, hf_latest_snapshot(&source->profile, key, limit)};
        if (found_out->index != SIZE_MAX)
            return true;
    }
    return false;
}

static hf_process *process_of(hf_snapshot_ref snapshot)
{
    hf_profile *profile = &snapshot.source->profile;
    return &profile->processes.items[profile->snapshots.items[snapshot.index].process];
}

/* Names can be asked for as well if the process has gone on to the newer part. */
static void prepare(hf_watch_job *job, const open_parts *parts, hf_snapshot_ref snapshot)
{
    hf_process *process = process_of(snapshot);
    for (size_t index = 0; parts->sources[0] && index < parts->sources[0]->profile.processes.count; index++) {
        const hf_process *newer = &parts->sources[0]->profile.processes.items[index];
        process->is_running |= newer->key == process->key && newer->is_running;
    }
    snapshot.source->ask_names = job->ask_names;
    snapshot.source->warnings = &job->warnings;
}

/* Once a program has ended, only the last part has names, and an owner with them may not be found without. */
static hf_error *compare_latest(hf_watch_job *job, const open_parts *parts)
{
    hf_snapshot_ref snapshots[2];
    if (!find_in_parts(parts, job->key, UINT64_MAX, &snapshots[1]))
        return NULL;
    prepare(job, parts, snapshots[1]);
    job->is_of_running = process_of(snapshots[1])->is_running;

    const hf_profile *profile = &snapshots[1].source->profile;
    uint64_t time = profile->start_unix_ns + profile->snapshots.items[snapshots[1].index].time;
    if (!find_in_parts(parts, process_of(snapshots[1])->key, time, &snapshots[0]) ||
        (!job->is_of_running && snapshots[0].source != snapshots[1].source))
        return hf_watched_owners_compute(&snapshots[1], 1, &job->owners);
    prepare(job, parts, snapshots[0]);
    return hf_watched_owners_compute(snapshots, 2, &job->owners);
}

static void find_owners(void *context)
{
    hf_watch_job *job = context;
    open_parts parts = {0};
    open_parts_of(job, &parts);
    job->error = compare_latest(job, &parts);
    hf_source_close(parts.sources[0]);
    hf_source_close(parts.sources[1]);
    hf_warnings_deinit(&parts.unshown);
    hf_shared_store(&job->is_done, true);
}

static hf_error *start(hf_watch_job wanted, const char *path, hf_watch_job **job_out)
{
    hf_watch_job *job = hf_new(hf_watch_job);
    wanted.path = job ? hf_duplicate(path, strlen(path)) : NULL;
    if (!wanted.path) {
        hf_free(job);
        return &hf_out_of_memory;
    }
    *job = wanted;
    job->started_at = hf_monotonic_ns();
    job->side.context = job;
    hf_side_job_start(&job->side);
    if (!job->side.thread)
        hf_side_job_finish(&job->side);
    *job_out = job;
    return NULL;
}

hf_error *hf_watch_job_snapshot(const char *path, uint64_t pid, hf_watch_job **job_out)
{
    return start((hf_watch_job){.pid = pid, .side = {take_snapshot}}, path, job_out);
}

hf_error *hf_watch_job_owners(const char *path, uint64_t key, hf_names_asker *ask_names, hf_watch_job **job_out)
{
    return start((hf_watch_job){.key = key, .ask_names = ask_names, .side = {find_owners}}, path, job_out);
}

void hf_watch_job_destroy(hf_watch_job *job)
{
    if (!hf_watch_job_is_done(job))
        return;
    if (job->side.thread)
        hf_side_job_finish(&job->side);
    hf_error_destroy(job->error);
    hf_warnings_deinit(&job->warnings);
    hf_watched_owners_deinit(&job->owners);
    hf_free(job->path);
    hf_free(job);
}
