#include "cli/watch/watcher.h"

#include "capture/control.h"
#include "capture/libraries.h"
#include "os/presence.h"
#include "recording/rotation.h"

#define MILLISECOND UINT64_C(1000000)
#define START_UP (2000 * MILLISECOND) /* for a program that has only just been started to show itself */
#define LONGEST_READING (50 * MILLISECOND)

enum {
    RETRY_MS = 100,
    REST_FACTOR = 3, /* an analysis that nobody asked for waits this many times as long as the last one took */
};

static hf_error *aim_at_process(hf_watcher *watcher, uint64_t pid, const char *operand, hf_control_targets *targets)
{
    HF_TRY(hf_control_find(pid, targets));
    while (targets->count == 0 && hf_monotonic_ns() - watcher->began_at < START_UP) {
        hf_sleep_ms(RETRY_MS);
        HF_TRY(hf_control_find(pid, targets));
    }
    if (targets->count == 0)
        return hf_error_create(HF_ERROR_ABSENT,
                               "process %s is not being recorded here: start it with `holdfast run`, or give the "
                               "path of its recording",
                               operand);
    const hf_control_target *first = targets->items;
    watcher->vitals.key = first->pid == pid ? first->key : 0;
    watcher->pid = first->pid;
    watcher->own_pid = first->pid;
    hf_buffer_append_text(&watcher->path, first->recording);
    return NULL;
}

hf_error *hf_watcher_aim(hf_watcher *watcher, const char *operand)
{
    uint64_t pid;
    hf_control_targets targets = {0};
    hf_error *error = NULL;
    watcher->began_at = hf_monotonic_ns();
    if (hf_slice_to_count(hf_slice_of(operand), &pid))
        error = aim_at_process(watcher, pid, operand, &targets);
    else
        hf_buffer_append_text(&watcher->path, operand);
    hf_vector_deinit(&targets);
    watcher->growing.path = hf_buffer_text(&watcher->path);
    watcher->vitals.is_own_file = hf_is_own_file;
    return error ? error : hf_buffer_error(&watcher->path);
}

void hf_watcher_deinit(hf_watcher *watcher)
{
    hf_watch_job_destroy(watcher->taking);
    hf_watch_job_destroy(watcher->analysing);
    hf_watched_owners_deinit(&watcher->owners);
    hf_error_destroy(watcher->refusal);
    hf_vitals_deinit(&watcher->vitals);
    hf_growing_file_deinit(&watcher->growing);
    hf_buffer_deinit(&watcher->program);
    hf_buffer_deinit(&watcher->path);
}

/* ---- Reading ---- */

/* A file that has only just been made may not have a whole chunk yet. */
static hf_error *be_patient(const hf_watcher *watcher, hf_error *error)
{
    const hf_growing_file *growing = &watcher->growing;
    uint64_t since = HF_MAX(HF_MAX(watcher->began_at, watcher->seen_running_at), growing->opened_at);
    if (hf_monotonic_ns() - since >= START_UP || (error->kind != HF_ERROR_DAMAGED && error->kind != HF_ERROR_ABSENT))
        return error;
    hf_error_destroy(error);
    return NULL;
}

static hf_error *refresh(hf_watcher *watcher)
{
    hf_growing_file *growing = &watcher->growing;
    if (!growing->file) {
        bool is_absent = hf_path_kind_of(growing->path) == HF_PATH_ABSENT;
        return be_patient(watcher, hf_error_create(HF_ERROR_ABSENT, "%s: %s", growing->path,
                                                   is_absent ? "there is no such file" : "it holds no recording"));
    }

    bool is_new;
    hf_error *error = hf_growing_file_read(growing, watcher->warnings, &is_new);
    hf_strings_deinit(&watcher->warnings->running);
    if (error)
        return be_patient(watcher, error);
    if (!growing->source->resume)
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "%s: only holdfast's own recordings can be watched; try `holdfast view`", growing->path);
    if (is_new)
        hf_vitals_change_source(&watcher->vitals, growing->source, growing->number == watcher->read_number);
    watcher->read_number = growing->number;
    return NULL;
}

/* A process that was alone in a part has finished it before it begins the next. */
static bool is_finished(const hf_growing_file *growing)
{
    const hf_profile *profile = growing->source ? &growing->source->profile : NULL;
    return hf_growing_file_is_left(growing) ||
           (growing->successors.count > 0 && profile && profile->processes.count == 1 && !hf_profile_running(profile));
}

static hf_error *read_for_a_while(hf_watcher *watcher)
{
    hf_growing_file *growing = &watcher->growing;
    uint64_t deadline = hf_monotonic_ns() + LONGEST_READING;
    do {
        HF_TRY(hf_growing_file_poll(growing));
        bool is_last_look = is_finished(growing);
        watcher->has_all = false;
        HF_TRY(refresh(watcher));
        if (!growing->source)
            return NULL;
        if (is_last_look)
            growing->source->settled_time = UINT64_MAX;
        HF_TRY(hf_vitals_read(&watcher->vitals, &watcher->has_all));
        if (watcher->has_all && is_last_look)
            hf_growing_file_drop(growing);
        watcher->has_all &= growing->source && !is_finished(growing);
    } while (!watcher->has_all && (!growing->source || hf_monotonic_ns() < deadline));
    return NULL;
}

/* ---- Processes ---- */

static uint64_t resident_bytes(const hf_vitals *vitals, size_t process)
{
    return process < vitals->processes.count ? vitals->processes.items[process].bytes[HF_VITAL_RESIDENT] : 0;
}

/* Counts the running ones, and chooses the largest. If none has been seen to run, it is the first of all. */
static void choose_process(hf_watcher *watcher)
{
    const hf_vitals *vitals = &watcher->vitals;
    const hf_profile *profile = &vitals->source->profile;
    size_t chosen = SIZE_MAX;
    watcher->running_count = 0;
    for (uint32_t index = 0; index < profile->processes.count; index++) {
        bool is_running = profile->processes.items[index].is_running;
        if (!hf_vitals_count(vitals, index) || (!is_running && (chosen != SIZE_MAX || watcher->program.length > 0)))
            continue;
        if (watcher->running_count == 0 || resident_bytes(vitals, index) > resident_bytes(vitals, chosen))
            chosen = index;
        watcher->running_count += is_running;
    }
    if (chosen == SIZE_MAX)
        return;
    const hf_process *process = &profile->processes.items[chosen];
    watcher->own_pid = process->pid;
    watcher->pid = process->local_pid ? process->local_pid : process->pid;
    watcher->program.length = 0;
    hf_buffer_append_text(&watcher->program, hf_base_name(hf_code_name(&profile->code, process->executable)));
    hf_buffer_text(&watcher->program);
}

static bool has_writer(const char *path, uint64_t pid)
{
    hf_handle file;
    uint64_t local_pid;
    if (hf_path_kind_of(path) != HF_PATH_FILE || hf_handle_open(path, HF_ACCESS_READ, &file))
        return false;
    bool is_there = hf_presence_find(&file, pid, &local_pid);
    hf_handle_close(&file);
    return is_there;
}

/* An idle process comes to a new part only when it next writes. */
static bool lingers(const hf_watcher *watcher)
{
    hf_buffer older = {0};
    hf_rotation_older_path(watcher->growing.path, &older);
    bool is_there = has_writer(hf_buffer_text(&older), watcher->vitals.key ? watcher->own_pid : HF_ANY_WRITER);
    hf_buffer_deinit(&older);
    return is_there;
}

/* Nobody runs for a moment between two parts, in an exec, and while a daemon leaves its parent. */
static void follow_processes(hf_watcher *watcher)
{
    uint64_t now = hf_monotonic_ns();
    choose_process(watcher);
    bool is_running = watcher->running_count > 0 || watcher->growing.successors.count > 0 || lingers(watcher);
    watcher->seen_running_at = is_running ? now : watcher->seen_running_at;
    watcher->has_ended = !watcher->seen_running_at || now - watcher->seen_running_at >= HF_WRITING_DELAY;
    if (watcher->running_count > 0 && watcher->has_all)
        hf_vitals_wait_until(&watcher->vitals, hf_unix_ns());
}

/* ---- Snapshots ---- */

static void end_job(hf_watcher *watcher, hf_watch_job **job)
{
    for (size_t index = 0; index < hf_warnings_count(&(*job)->warnings); index++)
        hf_warn(watcher->warnings, "%s", hf_warnings_text(&(*job)->warnings, index));
    hf_watch_job_destroy(*job);
    *job = NULL;
}

static void finish_taking(hf_watcher *watcher)
{
    watcher->refusal = watcher->taking->error;
    watcher->taking->error = NULL;
    watcher->is_asked_for = !watcher->refusal;
    end_job(watcher, &watcher->taking);
}

/* A program that has just ended has no names for the moment: `run` has yet to store them. */
static void finish_analysing(hf_watcher *watcher)
{
    hf_watch_job *job = watcher->analysing;
    uint64_t now = hf_monotonic_ns();
    if (job->error) {
        hf_warn(watcher->warnings, "%s", job->error->message);
    } else if (job->owners.snapshot && (job->is_of_running || !watcher->seen_running_at || !watcher->owners.snapshot)) {
        hf_watched_owners_deinit(&watcher->owners);
        watcher->owners = job->owners;
        job->owners = (hf_watched_owners){0};
    }
    watcher->rests_until = now + REST_FACTOR * (now - job->started_at);
    end_job(watcher, &watcher->analysing);
}

static hf_error *follow_snapshots(hf_watcher *watcher)
{
    if (hf_watch_job_is_done(watcher->taking))
        finish_taking(watcher);
    if (hf_watch_job_is_done(watcher->analysing))
        finish_analysing(watcher);

    /* A part without a snapshot may follow one that has some. */
    const hf_profile *profile = &watcher->growing.source->profile;
    size_t index = hf_latest_snapshot(profile, watcher->vitals.key, UINT64_MAX);
    uint64_t latest = index != SIZE_MAX       ? profile->start_unix_ns + profile->snapshots.items[index].time + 1
                      : profile->is_continued ? HF_MAX(watcher->analysed, 1)
                                              : watcher->analysed;
    bool is_due = latest > watcher->analysed && (watcher->is_asked_for || hf_monotonic_ns() >= watcher->rests_until);
    if (!is_due || watcher->analysing || (watcher->running_count == 0 && watcher->seen_running_at))
        return NULL;
    watcher->analysed = latest;
    watcher->is_asked_for = false;
    return hf_watch_job_owners(watcher->growing.path, watcher->vitals.key, watcher->ask_names, &watcher->analysing);
}

hf_error *hf_watcher_ask_for_snapshot(hf_watcher *watcher)
{
    if (watcher->taking)
        return NULL;
    hf_error_destroy(watcher->refusal);
    watcher->refusal = NULL;
    return hf_watch_job_snapshot(watcher->growing.path, watcher->pid, &watcher->taking);
}

hf_error *hf_watcher_poll(hf_watcher *watcher)
{
    HF_TRY(read_for_a_while(watcher));
    if (!watcher->growing.source)
        return NULL;
    follow_processes(watcher);
    HF_TRY(hf_buffer_error(&watcher->program));
    return follow_snapshots(watcher);
}

bool hf_watcher_is_over(const hf_watcher *watcher)
{
    return watcher->has_all && watcher->has_ended && (watcher->seen_running_at || !watcher->analysing);
}

void hf_watcher_view(const hf_watcher *watcher, hf_watch_view *view)
{
    *view = (hf_watch_view){.path = watcher->growing.path,
                            .program = watcher->program.length ? (const char *)watcher->program.bytes : "a program",
                            .pid = watcher->pid,
                            .running_count = watcher->running_count,
                            .is_running = !watcher->has_ended,
                            .vitals = &watcher->vitals,
                            .owners = &watcher->owners,
                            .status = ""};
    hf_vitals_trends(&watcher->vitals, &view->trends);
}
