#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "capture/attach/places.h"
#include "capture/launch/launch.h"
#include "capture/names.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/summary.h"

#include "os/channel.h"
#include "recording/notice.h"
#include "recording/options.h"
#include "recording/peak_file.h"
#include "recording/rotation.h"
#include "recording/stopping.h"

enum {
    NOTABLE_HEAP_BYTES = 1000000,
    PAUSE_MS = 10,
};

static const hf_option run_options[] = {
    {"output", "FILE", "where to record; by default PROGRAM.holdfast, here", .letter = 'o'},
    {"rate", "R", "samples per allocated word: 1e-4 by default, 1 for every block, 0 for none"},
    {"snapshot", "WHEN", "peak (the default), exit, every=10s, FILE.ml:LINE, Module.function or none; may be repeated",
     .repeatable = true, .choices = HF_CHOICES("peak", "exit", "none")},
    {"contents", NULL, "keep the program's numbers and the start of its strings; only you can then read FILE"},
    {"cpu", NULL, "also sample CPU time, about 1000 times a second"},
    {"cpu-frequency", "HZ", "the same, this many times a second"},
    {"native", NULL, "also sample C's memory: malloc and its kin, new, and anonymous mappings"},
    {"timeline", NULL, "also record GC pauses, domains, fibers and promises over time"},
    {"seed", "N", "sample the same allocations in every run that has this seed"},
    {"max-size", "SIZE", "keep about this much of the latest data, in FILE and one older part"},
    {"standby", NULL, "sample nothing until `holdfast control PID start`"},
    {"control", "PATH", "also listen for `holdfast control` at this socket or pipe, as for a container; or none"},
    {"no-collect", NULL, "don't collect garbage before a mark and at the end"},
    {"quiet", NULL, "print no summary", .letter = 'q'},
    {"color", "WHEN", "auto, always or never", .choices = hf_colour_choices},
    {0},
};

typedef struct {
    hf_invocation *invocation;
    hf_buffer executable;
    hf_buffer default_path;
    hf_buffer schedule;
    hf_snapshot_schedule triggers; /* parsed from it */
    uint64_t max_bytes;            /* or 0 */
    hf_buffer older_path;
    hf_buffer scratch;
    const char *path; /* as the user would write it */
    hf_output output;
    hf_launch launch;
    hf_launch_result result;
    bool was_explained; /* the recorder has said something */
    bool was_native_explained;
    bool has_survivor; /* and the user has been told */
} run;

/* A flag, or else the variable that mirrors it. */
static const char *given(const run *state, const char *flag, const char *variable)
{
    const char *value = hf_settings_get(&state->invocation->options, flag);
    return value ? value : hf_recorder_variable(variable);
}

static hf_error *blame(const run *state, const char *flag, const char *variable, hf_error *error)
{
    return hf_settings_get(&state->invocation->options, flag) ? hf_error_prefix(error, "--%s", flag)
                                                              : hf_error_prefix(error, "%s", variable);
}

static hf_error *choose_schedule(run *state)
{
    const char *trigger;
    for (size_t position = 0; (trigger = hf_settings_next(&state->invocation->options, "snapshot", &position));)
        hf_buffer_printf(&state->schedule, "%s%s", state->schedule.length ? "," : "", trigger);
    if (!hf_settings_get(&state->invocation->options, "snapshot")) {
        const char *variable = hf_recorder_variable(HF_VARIABLE_SNAPSHOT);
        bool follows_peak = !given(state, "max-size", HF_VARIABLE_MAX_SIZE) && !hf_recorder_switch(HF_VARIABLE_STANDBY);
        const char *by_default = follows_peak ? "peak" : "exit";
        hf_buffer_append_text(&state->schedule, variable ? variable : by_default);
    }
    const char *text = hf_buffer_text(&state->schedule);
    HF_TRY(hf_buffer_error(&state->schedule));

    return blame(state, "snapshot", HF_VARIABLE_SNAPSHOT, hf_parse_snapshot_schedule(text, &state->triggers));
}

static hf_error *set(const char *variable, const char *value)
{
    return hf_environment_set(variable, value) ? NULL : &hf_out_of_memory;
}

static hf_error *choose_cap(run *state)
{
    const char *cap = given(state, "max-size", HF_VARIABLE_MAX_SIZE);
    if (!cap)
        return NULL;
    HF_TRY(blame(state, "max-size", HF_VARIABLE_MAX_SIZE, hf_parse_max_size(cap, &state->triggers, &state->max_bytes)));
    return set(HF_VARIABLE_MAX_SIZE, cap);
}

/* Checks a flag or its variable, and passes it on to the recorder. */
static hf_error *pass_on(const run *state, const char *flag, const char *variable,
                         hf_error *(*parse)(const char *text, uint64_t *number_out))
{
    const char *text = given(state, flag, variable);
    uint64_t number;
    if (!text)
        return NULL;
    HF_TRY(blame(state, flag, variable, parse(text, &number)));
    return set(variable, text);
}

static hf_error *choose_channel(const run *state)
{
    char pid[sizeof "18446744073709551615"];
    snprintf(pid, sizeof pid, "%" PRIu64, hf_process_id());
    HF_TRY(set(HF_VARIABLE_RUN, pid));
    const char *chosen = given(state, "control", HF_VARIABLE_CONTROL);
    if (chosen && strcmp(chosen, "none") == 0 && hf_recorder_switch(HF_VARIABLE_STANDBY))
        return hf_error_create(HF_ERROR_USAGE, "--standby needs the control channel, or sampling could never start");
    if (!chosen || strcmp(chosen, "none") == 0)
        return set(HF_VARIABLE_CONTROL, chosen);
    hf_channel_path path;
    const char *cause = chosen[0] ? hf_channel_chosen_path(chosen, &path) : "give a path, or none";
    if (cause)
        return blame(state, "control", HF_VARIABLE_CONTROL, hf_error_create(HF_ERROR_USAGE, "%s", cause));
    hf_channel_remove_if_stale(path.text);
    if (hf_channel_is_taken(path.text))
        return blame(state, "control", HF_VARIABLE_CONTROL,
                     hf_error_create(HF_ERROR_SYSTEM, "%s is in use; choose another path", chosen));
    return set(HF_VARIABLE_CONTROL, path.text);
}

/* A process that was killed could not remove its sockets. */
static void remove_stale_channels(const run *state)
{
    const char *chosen = hf_recorder_variable(HF_VARIABLE_CONTROL);
    if (chosen && strcmp(chosen, "none") != 0)
        hf_channel_remove_if_stale(chosen);
    hf_channel_sweep(hf_output_path(&state->output));
}

static hf_error *translate_flags(run *state)
{
    const hf_settings *options = &state->invocation->options;
    const char *rate = given(state, "rate", HF_VARIABLE_RATE);
    if (rate) {
        double number;
        HF_TRY(blame(state, "rate", HF_VARIABLE_RATE, hf_parse_rate(rate, &number)));
        HF_TRY(set(HF_VARIABLE_RATE, rate));
    }
    if (hf_settings_get(options, "no-collect"))
        HF_TRY(set(HF_VARIABLE_NO_COLLECT, "1"));
    HF_TRY(pass_on(state, "seed", HF_VARIABLE_SEED, hf_parse_seed));
    HF_TRY(pass_on(state, "cpu-frequency", HF_VARIABLE_CPU_FREQUENCY, hf_parse_cpu_frequency));
    state->launch.cpu = hf_settings_get(options, "cpu") || hf_settings_get(options, "cpu-frequency") ||
                        hf_recorder_switch(HF_VARIABLE_CPU);
    if (state->launch.cpu)
        HF_TRY(set(HF_VARIABLE_CPU, "1"));
    state->launch.native = hf_settings_get(options, "native") || hf_recorder_switch(HF_VARIABLE_NATIVE);
    if (hf_settings_get(options, "timeline"))
        HF_TRY(set(HF_VARIABLE_TIMELINE, "1"));
    if (hf_settings_get(options, "contents"))
        HF_TRY(set(HF_VARIABLE_CONTENTS, "1"));
    if (hf_settings_get(options, "standby"))
        HF_TRY(set(HF_VARIABLE_STANDBY, "1"));
    HF_TRY(choose_schedule(state));
    HF_TRY(choose_cap(state));
    HF_TRY(choose_channel(state));

    /* In standby, the recorder tells the default schedule from the same one by choice. */
    if (hf_recorder_switch(HF_VARIABLE_STANDBY) && !hf_settings_get(options, "snapshot"))
        return NULL;
    return set(HF_VARIABLE_SNAPSHOT, hf_buffer_text(&state->schedule));
}

/* ./server.exe records to server.holdfast. */
static hf_error *choose_path(run *state)
{
    state->path = hf_settings_get(&state->invocation->options, "output");
    if (state->path && (!state->path[0] || strcmp(state->path, "-") == 0))
        return hf_error_create(HF_ERROR_USAGE, "-o needs the name of a file; standard output is the program's");
    if (state->path)
        return NULL;

    hf_slice name = hf_slice_of(state->invocation->operands[0]);
    hf_slice discarded;
    hf_slice_split_last(name, '/', &discarded, &name);
    hf_slice_split_last(name, '\\', &discarded, &name);
    if (name.length > 0 && name.text[0] != '.')
        hf_slice_split_last(name, '.', &name, &discarded);
    hf_buffer_printf(&state->default_path, "%.*s.holdfast", (int)name.length, name.text);
    state->path = hf_buffer_text(&state->default_path);
    return hf_buffer_error(&state->default_path);
}

static hf_error *read_scratch_entry(void *context, const char *name)
{
    run *state = context;
    state->was_explained |= hf_slice_ends_with(hf_slice_of(name), ".notice");
    state->was_native_explained |= hf_slice_ends_with(hf_slice_of(name), HF_NATIVE_REFUSAL_FILE);
    hf_peak_file_recover(&state->output, name);
    return NULL;
}

/* Ctrl-C ends a script at once, while the programs that it started still take their snapshots. */
static void await_stopping_processes(const run *state)
{
    uint64_t deadline = hf_monotonic_ns() + (uint64_t)HF_STOP_DELAY_MS * HF_NS_PER_MS;
    while (hf_output_has_writer(hf_output_path(&state->output)) && hf_monotonic_ns() < deadline)
        hf_sleep_ms(PAUSE_MS);
}

static hf_error *record(run *state)
{
    HF_TRY(hf_rotation_set_aside(state->path, state->max_bytes));
    bool is_private = hf_recorder_switch(HF_VARIABLE_CONTENTS);
    HF_TRY((is_private ? hf_output_open_private : hf_output_open)(&state->output, state->path));
    HF_TRY(set(HF_VARIABLE_FILE, hf_output_path(&state->output)));
    HF_TRY(set(HF_VARIABLE_APPEND, "1"));
    HF_TRY(set(HF_VARIABLE_SCRATCH, state->launch.scratch));

    /* The file opens again when it is needed. Until then we would keep a rotated part from being removed. */
    if (state->max_bytes > 0 && hf_output_state_of(state->path) != HF_OUTPUT_NOT_A_FILE)
        hf_handle_close(&state->output.file);
    HF_TRY(hf_launch_run(&state->launch, &state->result));
    if (state->result.was_told_to_stop)
        await_stopping_processes(state);
    if (state->result.signal || state->result.was_told_to_stop)
        hf_launch_await_copies(&state->launch);
    remove_stale_channels(state);
    hf_error_destroy(hf_directory_list(state->launch.scratch, read_scratch_entry, state));
    return NULL;
}

static bool has_snapshot(const hf_profile *profile, hf_slice name)
{
    for (size_t index = 0; index < profile->snapshots.count; index++) {
        if (hf_slice_equals(name, hf_code_name(&profile->code, profile->snapshots.items[index].name)))
            return true;
    }
    return false;
}

static hf_error *warn_of_missed_lines(run *state)
{
    hf_source *source;
    HF_TRY(hf_invocation_open(state->invocation, state->path, &source));
    for (size_t index = 0; index < state->triggers.place_count; index++) {
        hf_slice name = state->triggers.places[index].name;
        if (!has_snapshot(&source->profile, name)) {
            hf_warn(
                &state->invocation->warnings,
                "no snapshot at %.*s: no call there was reached, or no OCaml program has that file compiled with -g",
                (int)name.length, name.text);
        }
    }
    hf_source_close(source);
    return NULL;
}

static hf_error *warn_of_missed_stop(run *state)
{
    hf_source *source;
    HF_TRY(hf_invocation_open(state->invocation, state->path, &source));
    if (!has_snapshot(&source->profile, hf_slice_of("exit"))) {
        hf_warn(
            &state->invocation->warnings,
            "no snapshot of the end: the signal came before one was taken. With the portable recorder, send SIGTERM "
            "to `holdfast run` instead, or call exit in a handler");
    }
    hf_source_close(source);
    return NULL;
}

static bool is_recorded(const void *context, const char *executable)
{
    const hf_profile *profile = context;
    for (size_t index = 0; index < profile->processes.count; index++) {
        const hf_process *process = &profile->processes.items[index];
        bool is_bytecode = strstr(hf_code_name(&profile->code, process->runtime), "bytecode") != NULL;
        if (strcmp(hf_code_name(&profile->code, process->executable), executable) == 0 ||
            (is_bytecode && strcmp(hf_base_name(executable), "ocamlrun") == 0))
            return true;
    }
    return false;
}

/* A fork that has recorded nothing yet is not in the file, and only some systems list their processes. */
static uint64_t find_survivor(const run *state, const hf_profile *profile)
{
    uint64_t pid = hf_launch_find_survivor(&state->launch, is_recorded, profile);
    const hf_process *running = hf_profile_running(profile);
    return pid || !running ? pid : running->local_pid;
}

/* A daemon's launcher has next to no heap, and a summary of that would mislead. A file that cannot be read is reported
 * by whoever needs it. */
static bool has_left_all_to_survivor(run *state)
{
    hf_source *source = NULL;
    hf_error *error = hf_invocation_open(state->invocation, state->path, &source);
    uint64_t pid = error ? 0 : find_survivor(state, &source->profile);
    bool has_heap = false;
    for (size_t index = 0; pid && index < source->profile.snapshots.count; index++)
        has_heap |= source->profile.snapshots.items[index].total_bytes >= NOTABLE_HEAP_BYTES;
    if (pid) {
        hf_warn(&state->invocation->warnings,
                "process %" PRIu64 " still runs, and goes on recording to %s. Follow it with `holdfast watch %" PRIu64
                "`, or see its heap now with `holdfast snapshot --pid %" PRIu64 "`",
                pid, state->path, pid, pid);
        state->has_survivor = true;
    }
    hf_source_close(source);
    hf_error_destroy(error);
    return pid && !has_heap;
}

static bool lacks_native_samples(run *state, const char *path)
{
    hf_source *source = NULL;
    hf_error *error = hf_invocation_open(state->invocation, path, &source);
    bool lacks = !error && !(source->profile.contents & HF_HAS_NATIVE);
    hf_source_close(source);
    hf_error_destroy(error);
    return lacks;
}

/* Where the sampler was loaded but could not work, it has given its own reason. A program that is killed may leave a
 * last part that the sampler has not come to. */
static void warn_unless_native(run *state, const char *older)
{
    if (lacks_native_samples(state, state->path) && (!older || lacks_native_samples(state, older)))
        hf_warn(&state->invocation->warnings,
                "C's memory was not sampled: --native needs an ocamlopt program that is linked dynamically with "
                "glibc, on x86-64 or arm64 Linux");
}

static hf_error *report(run *state)
{
    hf_output_state recording = hf_output_state_of(state->path);
    if (recording == HF_OUTPUT_EMPTY_FILE && !state->was_explained)
        return hf_error_create(HF_ERROR_ABSENT, "nothing was recorded from %s: %s", state->launch.arguments[0],
                               hf_launch_explain_silence(hf_buffer_text(&state->executable)));
    if (recording != HF_OUTPUT_FILLED_FILE)
        return NULL;
    hf_rotation_older_path(state->path, &state->older_path);
    const char *older = hf_buffer_text(&state->older_path);
    bool was_rotated = state->max_bytes > 0 && hf_output_state_of(older) == HF_OUTPUT_FILLED_FILE;
    if (state->launch.native && !state->was_native_explained)
        warn_unless_native(state, was_rotated ? older : NULL);
    bool was_stopped = state->result.signal == SIGINT || state->result.signal == SIGTERM;
    if (was_stopped && state->triggers.at_exit && !was_rotated)
        HF_TRY(warn_of_missed_stop(state));
    hf_summary_add_names(state->invocation, state->path);
    if (was_rotated)
        hf_summary_add_names(state->invocation, older);
    else if (state->triggers.place_count > 0)
        HF_TRY(warn_of_missed_lines(state));
    if (hf_settings_get(&state->invocation->options, "quiet") || has_left_all_to_survivor(state))
        return NULL;
    return hf_summary_print(state->invocation, state->path);
}

static void flush_warnings(hf_invocation *invocation)
{
    hf_invocation_print_warnings(invocation);
    hf_warnings_deinit(&invocation->warnings);
    invocation->warnings = (hf_warnings){0};
}

/* From the launch on, the exit status is the program's, whatever happens to us. */
static hf_error *leave_status_to_program(run *state, hf_error *error)
{
    hf_terminal_progress_clear();
    if (state->has_survivor)
        state->invocation->running_printed = state->invocation->warnings.running.strings.count;
    flush_warnings(state->invocation);
    if (error)
        hf_invocation_print_error(state->invocation, error);
    hf_error_destroy(error);
    state->invocation->exit_status = state->result.status;
    return NULL;
}

static hf_error *run_program(run *state)
{
    HF_TRY(translate_flags(state));
    HF_TRY(hf_names_options_check(&state->invocation->options));
    HF_TRY(choose_path(state));
    hf_error *error = hf_launch_find(state->launch.arguments[0], &state->executable, &state->result);
    if (error)
        return leave_status_to_program(state, error);
    error = hf_places_check(hf_buffer_text(&state->executable), &state->triggers, &state->invocation->warnings);
    HF_TRY(blame(state, "snapshot", HF_VARIABLE_SNAPSHOT, error));
    flush_warnings(state->invocation);

    bool is_new = hf_output_state_of(state->path) != HF_OUTPUT_EMPTY_FILE;
    HF_TRY(hf_scratch_directory_create(&state->scratch));
    state->launch.scratch = hf_buffer_text(&state->scratch);
    state->result.status = EXIT_FAILURE;
    error = record(state);
    hf_scratch_directory_remove(state->launch.scratch);
    hf_output_close(&state->output);
    if (!error)
        error = report(state);
    if (is_new && hf_output_state_of(state->path) == HF_OUTPUT_EMPTY_FILE)
        hf_path_remove(state->path);
    return leave_status_to_program(state, error);
}

static hf_error *run_command(hf_invocation *invocation)
{
    run state = {.invocation = invocation, .launch = {.arguments = invocation->operands}};
    hf_error *error = run_program(&state);
    hf_buffer_deinit(&state.executable);
    hf_buffer_deinit(&state.default_path);
    hf_buffer_deinit(&state.schedule);
    hf_buffer_deinit(&state.older_path);
    hf_buffer_deinit(&state.scratch);
    hf_launch_repeat_signal(&state.result);
    return error;
}

const hf_command hf_command_run = {
    .name = "run",
    .rank = 10,
    .operands = "-- PROGRAM [ARGUMENTS]",
    .summary = "record a program, and say what held its memory",
    .description = "Runs the program, records it and the OCaml programs that it starts, prints a summary on standard\n"
                   "error, and exits as the program did. On Linux, native code and bytecode need no change; other\n"
                   "programs must link the holdfast library. An older FILE is renamed, never overwritten. SIGTERM\n"
                   "and Ctrl-C leave a snapshot named exit, which delays the signal by at most two seconds.\n",
    .examples = "holdfast run -- ./server.exe --port 8080\n"
                "holdfast run -o build.holdfast -- ocamlopt.opt -c big.ml\n"
                "holdfast run --snapshot parser.ml:120 -- ./compiler.exe big.src\n"
                "holdfast run --snapshot every=10s --snapshot exit -- dune exec bin/main.exe\n",
    .options = {run_options, hf_names_choice_options, hf_names_options},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .runs_program = true,
    .run = run_command,
};
