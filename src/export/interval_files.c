/* A file that grows is read on whenever another interval should be complete. Processes write their events up to a
 * second late, so an interval is complete once the file has an event well past its end. When the file stops growing, or
 * another takes its place, what is left is written as a shorter interval. */
#include "export/intervals.h"

#include <inttypes.h>
#include <time.h>

#include "base/bytes.h"
#include "base/units.h"
#include "formats/growing_file.h"

#define SECOND UINT64_C(1000000000)
#define SHORTEST_PERIOD (SECOND / 1000)
#define LATENESS (2 * HF_WRITING_DELAY)
#define START_UP (5 * SECOND) /* for a new recording to have what the flags ask for */

enum {
    POLL_MS = 100
};

typedef struct {
    hf_export *job;
    const hf_stack_format *format;
    hf_buffer path;
    hf_intervals intervals;
    uint64_t written_until; /* on the wall clock */

    /* Of the file that is followed. */
    hf_growing_file growing;
    hf_samples samples;
    hf_selection selection; /* open while it has a source */
    hf_warnings unshown;
    uint64_t number;
    uint64_t read_size;
    uint64_t next_reading_at;
    bool is_settled; /* all of `read_size` has been written */
} interval_export;

/* Names sort by time, and an interval has the same one whenever it is exported. */
static hf_error *name_profile(interval_export *state, const hf_stack_export *stacks)
{
    uint64_t start = stacks->profile->start_unix_ns + stacks->from;
    time_t seconds = (time_t)(start / SECOND);
    const struct tm *parts = gmtime(&seconds);
    char date[32];
    if (!parts || !strftime(date, sizeof date, "%Y%m%dT%H%M%S", parts))
        return hf_error_create(HF_ERROR_DAMAGED, "%s: its date is impossible", stacks->name);

    state->path.length = 0;
    hf_buffer_printf(&state->path, "%s/%s-%s.%09" PRIu64 "Z.pb.gz", state->job->path,
                     stacks->measure == HF_MEASURE_CPU      ? "cpu"
                     : stacks->measure == HF_MEASURE_NATIVE ? "native"
                                                            : "heap",
                     date, start % SECOND);
    return hf_buffer_error(&state->path);
}

static hf_error *write_profile(void *context, const hf_stack_export *stacks)
{
    interval_export *state = context;
    uint64_t start = stacks->profile->start_unix_ns;
    if (state->written_until && start + stacks->from > state->written_until + LATENESS)
        hf_warn(state->job->request.warnings, "%s: nothing covers the %s before this file began", stacks->name,
                hf_format_duration(start + stacks->from - state->written_until).text);
    state->written_until = start + stacks->to;
    if (hf_path_kind_of(state->job->path) == HF_PATH_ABSENT)
        HF_TRY(hf_directory_create(state->job->path));

    hf_export one = *state->job;
    HF_TRY(name_profile(state, stacks));
    HF_TRY(hf_file_create(hf_buffer_text(&state->path), &one.output));
    hf_error *error = state->format->write(stacks, &one);
    if (!error)
        error = hf_file_commit(one.output);
    hf_file_close(one.output);
    return error;
}

static hf_error *find_last_event(hf_selection *selection, uint64_t *time_out)
{
    hf_totals totals;
    HF_TRY(hf_samples_sampled_totals(selection->samples, NULL, &totals));
    if (selection->filter.measure == HF_MEASURE_NATIVE)
        HF_TRY(hf_native_totals_compute(selection->source, NULL, &totals.native));
    *time_out = HF_MAX(totals.last_time, totals.native.duration);
    return NULL;
}

static hf_error *write_intervals(hf_request *request, hf_selection *selection, void *context)
{
    interval_export *state = context;
    hf_intervals *intervals = &state->intervals;
    uint64_t covered = intervals->covered_samples;
    uint64_t last = selection->source->latest_time;
    HF_TRY(hf_selection_need_blocks(selection, "--every"));
    if (!state->growing.source || !selection->source->resume)
        HF_TRY(find_last_event(selection, &last));
    intervals->to = intervals->is_final ? last : last - HF_MIN(last, LATENESS);
    HF_TRY(hf_intervals_read(intervals, selection));
    if (intervals->earlier_samples > covered)
        hf_warn(request->warnings, "%s: %s samples came after their interval had been written, and are missing from it",
                selection->source->name, hf_format_count(intervals->earlier_samples - covered).text);

    uint64_t complete = hf_interval_end(&selection->source->profile, intervals->period, intervals->from) + LATENESS;
    state->next_reading_at = hf_monotonic_ns() + (complete - HF_MIN(last, complete));
    return NULL;
}

static void forget_readings(interval_export *state)
{
    hf_intervals_rewind(&state->intervals);
    hf_selection_close(&state->selection);
    hf_samples_deinit(&state->samples);
}

static hf_error *select_anew(interval_export *state)
{
    hf_source *source = state->growing.source;
    state->samples = (hf_samples){source};

    /* A chunk that came late can move the profile's time 0. */
    if (state->intervals.from > 0)
        state->intervals.from = state->written_until - HF_MIN(state->written_until, source->profile.start_unix_ns);
    return hf_selection_open(&state->samples, state->job->request.settings, (hf_setting){0}, &state->selection);
}

static hf_error *select_new_processes(hf_selection *selection)
{
    hf_process_set *processes = &selection->filter.processes;
    if (!processes->chosen || processes->count == selection->source->profile.processes.count)
        return NULL;
    hf_process_set_deinit(processes);
    return hf_process_set_parse(&selection->settings, selection->source, processes);
}

/* Only a recording knows when its end is yet to come. Any other file is read from its start each time, and its warnings
 * wait until it has stopped growing. */
static hf_error *read_growing(interval_export *state)
{
    hf_warnings *warnings = state->job->request.warnings;
    bool is_recording = hf_load_u32(state->growing.start) == HF_CHUNK_MAGIC;
    bool is_new;
    hf_error *error = hf_growing_file_read(
        &state->growing, is_recording || state->intervals.is_final ? warnings : &state->unshown, &is_new);
    if (is_new)
        forget_readings(state);
    if (!error)
        error = is_new ? select_anew(state) : select_new_processes(&state->selection);
    if (!error)
        error = write_intervals(&state->job->request, &state->selection, state);
    if (error || !is_recording)
        hf_growing_file_close_source(&state->growing);
    hf_strings_deinit(&warnings->running);
    return error;
}

static hf_error *read_if_due(interval_export *state)
{
    hf_growing_file *growing = &state->growing;
    uint64_t now = hf_monotonic_ns();
    uint64_t quiet = now - growing->grown_at;
    bool is_replaced = hf_growing_file_is_left(growing);
    bool has_grown = growing->size != state->read_size;
    state->intervals.is_final = is_replaced || quiet >= HF_MAX(state->intervals.period, LATENESS);
    bool is_due =
        state->intervals.is_final ? has_grown || !state->is_settled : has_grown && now >= state->next_reading_at;

    hf_error *error = is_due ? read_growing(state) : NULL;
    if (error && !is_replaced && now - growing->opened_at < START_UP &&
        (error->kind == HF_ERROR_ABSENT || error->kind == HF_ERROR_DAMAGED)) {
        hf_error_destroy(error);
        return NULL;
    }
    if (is_due) {
        state->read_size = growing->size;
        state->is_settled = state->intervals.is_final;
    }
    if (is_replaced)
        hf_growing_file_drop(growing);
    return error;
}

static hf_error *follow(interval_export *state)
{
    if (hf_path_kind_of(state->growing.path) == HF_PATH_ABSENT && strcmp(state->growing.path, "-") != 0)
        hf_warn(state->job->request.warnings, "%s: there is no such file yet; waiting for it", state->growing.path);
    for (;;) {
        HF_TRY(hf_growing_file_poll(&state->growing));
        if (state->growing.number != state->number) {
            state->number = state->growing.number;
            state->read_size = 0;
            state->next_reading_at = 0;
            state->intervals.from = 0;
            state->intervals.covered_samples = 0;
        }
        if (state->growing.file)
            HF_TRY(read_if_due(state));

        /* The list is bounded, and this loop is not. */
        state->job->flush_warnings(state->job->context);
        hf_sleep_ms(POLL_MS);
    }
}

static hf_error *export_whole(interval_export *state)
{
    hf_source *source;
    HF_TRY(hf_export_open(state->job, &source));
    state->intervals.is_final = true;
    return hf_request_select(&state->job->request, state->job->request.file, (hf_setting){0}, write_intervals, state);
}

static hf_error *check_usage(const hf_export *job, uint64_t *period_out)
{
    const char *every = hf_request_text(&job->request, "every");
    if (!every)
        return hf_error_create(HF_ERROR_USAGE, "--follow needs --every, such as --every 10s");
    if (!hf_parse_duration(hf_slice_of(every), period_out) || *period_out < SHORTEST_PERIOD)
        return hf_error_create(HF_ERROR_USAGE, "--every takes a time of 1ms or more, such as 10s, not \"%s\"", every);

    const char *misplaced =
        hf_export_flag_besides(job, "every follow label cpu focus ignore hide process size domain thread");
    if (misplaced)
        return hf_error_create(HF_ERROR_USAGE, "--%s does not go with --every", misplaced);
    if (job->request.file_count > 1)
        return hf_error_create(HF_ERROR_USAGE, "--every takes one file");
    hf_path_kind kind = hf_path_kind_of(job->path);
    if (strcmp(job->path, "-") == 0 || (kind != HF_PATH_ABSENT && kind != HF_PATH_DIRECTORY))
        return hf_error_create(HF_ERROR_USAGE, "%s: --every writes many files, so -o must name a directory", job->path);
    return NULL;
}

hf_error *hf_export_intervals(hf_export *job, const hf_stack_format *format)
{
    interval_export state = {job, format, .growing = {job->request.file->path}};
    state.intervals = (hf_intervals){.visit = write_profile, .context = &state};
    HF_TRY(check_usage(job, &state.intervals.period));
    hf_error *error = hf_request_text(&job->request, "follow") ? follow(&state) : export_whole(&state);
    forget_readings(&state);
    hf_growing_file_deinit(&state.growing);
    hf_warnings_deinit(&state.unshown);
    hf_buffer_deinit(&state.path);
    return error;
}
