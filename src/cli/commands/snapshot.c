#include <limits.h>

#include "base/units.h"
#include "capture/attach/attach.h"
#include "capture/launch/launch.h"
#include "capture/live_snapshot.h"
#include "capture/names.h"
#include "cli/command.h"
#include "cli/summary.h"

#include "formats/format.h"
#include "formats/recording/excerpt.h"
#include "os/privacy.h"
#include "recording/output.h"

static const hf_option snapshot_options[] = {
    {"pid", "PID", "a running program, or the `holdfast run` that records it", .letter = 'p'},
    {"core", "CORE", "a core file, from the kernel or from gcore"},
    {"exe", "PROGRAM", "the executable that the core came from"},
    {"output", "FILE", "where to record; by default snapshot.holdfast, here", .letter = 'o'},
    {"contents", NULL, "keep the program's numbers and the start of its strings; only you can then read FILE"},
    {"wait", "TIME", "how long to try for a moment at which all stacks are exact; 5s by default"},
    {"outside", NULL, "read even a recorded process from outside, and leave its recording alone"},
    {"quiet", NULL, "print no summary", .letter = 'q'},
    {"color", "WHEN", "auto, always or never", .choices = hf_colour_choices},
    {0},
};

/* A snapshot is either in the recording of the process that took it, or in a recording that we have made. */
typedef struct {
    hf_invocation *invocation;
    const char *path;
    bool has_contents;
    hf_live_snapshot live;
    hf_warnings unshown;
    hf_source *source;
    size_t index;
    hf_buffer recording;
} taking;

static hf_error *ask_process(taking *state, uint64_t pid, uint64_t patience_ns)
{
    hf_live_request request = {
        .pid = pid, .name = "attach", .patience_ns = HF_MAX(patience_ns, 1), .keeps_contents = state->has_contents};
    HF_TRY(hf_live_snapshot_take(&request, &state->invocation->warnings, &state->live));
    return hf_live_snapshot_open(&state->live, &state->unshown, &state->source, &state->index);
}

static hf_error *read_from_outside(taking *state, uint64_t pid, uint64_t patience_ns)
{
    uint64_t program = state->live.pid ? state->live.pid : hf_launch_find_program(pid);
    return hf_snapshot_process((int)program, patience_ns, state->has_contents, &state->recording);
}

/* It consumes `obstacle`, which kept the process from taking the snapshot itself. */
static hf_error *fall_back(taking *state, uint64_t pid, uint64_t patience_ns, hf_error *obstacle)
{
    bool is_recorded = obstacle->kind != HF_ERROR_ABSENT;
    hf_error *error = read_from_outside(state, pid, patience_ns);
    if (is_recorded && error)
        error = hf_error_prefix(error, "%s. From outside", obstacle->message);
    else if (is_recorded)
        hf_warn(&state->invocation->warnings, "the snapshot was taken from outside, without allocation sites: %s",
                obstacle->message);
    hf_error_destroy(obstacle);
    return error;
}

static hf_error *take_from_process(taking *state, const char *pid, const char *wait)
{
    uint64_t number;
    uint64_t patience_ns;
    if (!hf_slice_to_count(hf_slice_of(pid), &number) || number == 0 || number > INT_MAX)
        return hf_error_create(HF_ERROR_USAGE, "--pid: \"%s\" is not the number of a process", pid);
    if (!hf_parse_duration(hf_slice_of(wait), &patience_ns))
        return hf_error_create(HF_ERROR_USAGE, "--wait: \"%s\" is not a time; give one such as 30s or 500ms", wait);
    if (hf_settings_get(&state->invocation->options, "outside"))
        return read_from_outside(state, number, patience_ns);
    hf_error *error = ask_process(state, number, patience_ns);
    return error && error->kind != HF_ERROR_USAGE ? fall_back(state, number, patience_ns, error) : error;
}

static hf_error *take(taking *state)
{
    const hf_settings *options = &state->invocation->options;
    const char *pid = hf_settings_get(options, "pid");
    const char *wait = hf_settings_get(options, "wait");
    const char *core = hf_settings_get(options, "core");
    const char *executable = hf_settings_get(options, "exe");
    if (pid && !core && !executable)
        return take_from_process(state, pid, wait ? wait : "5s");
    if (pid || !core || !executable)
        return hf_error_create(HF_ERROR_USAGE, "give either --pid PID, or --core CORE and --exe PROGRAM");
    if (wait || hf_settings_get(options, "outside"))
        return hf_error_create(HF_ERROR_USAGE, "--%s goes only with --pid", wait ? "wait" : "outside");
    return hf_snapshot_core(core, executable, state->has_contents, &state->recording);
}

static hf_error *save(const taking *state)
{
    hf_file *file;
    HF_TRY(hf_output_set_aside(state->path));
    HF_TRY((state->has_contents ? hf_file_create_private : hf_file_create)(state->path, &file));
    hf_error *error = state->source
                          ? hf_recording_write_excerpt(state->source->state, state->index, state->has_contents, file)
                          : hf_file_write(file, state->recording.bytes, state->recording.length);
    if (!error)
        error = hf_file_commit(file);
    hf_file_close(file);
    return error;
}

/* Opening the recording yields its warnings, which are wanted even without the summary. */
static hf_error *report(hf_invocation *invocation, const char *path)
{
    if (hf_path_kind_of(path) != HF_PATH_FILE)
        return NULL;
    hf_summary_add_names(invocation, path);
    if (!hf_settings_get(&invocation->options, "quiet"))
        return hf_summary_print(invocation, path);
    hf_source *source;
    HF_TRY(hf_invocation_open(invocation, path, &source));
    hf_source_close(source);
    return NULL;
}

static hf_error *run_command(hf_invocation *invocation)
{
    const char *path = hf_settings_get(&invocation->options, "output");
    if (path && (!path[0] || strcmp(path, "-") == 0))
        return hf_error_create(HF_ERROR_USAGE, "-o needs the name of a file");
    path = path ? path : "snapshot.holdfast";

    HF_TRY(hf_names_options_check(&invocation->options));
    if (hf_output_has_writer(path))
        return hf_error_create(HF_ERROR_USAGE, "a program is recording to %s; choose another file with -o", path);
    taking state = {invocation, path, hf_settings_get(&invocation->options, "contents") != NULL};
    hf_error *error = take(&state);
    if (!error)
        error = save(&state);
    hf_source_close(state.source);
    hf_warnings_deinit(&state.unshown);
    hf_live_snapshot_deinit(&state.live);
    hf_buffer_deinit(&state.recording);
    return error ? error : report(invocation, path);
}

const hf_command hf_command_snapshot = {
    .name = "snapshot",
    .rank = 120,
    .operands = "(--pid PID | --core CORE --exe PROGRAM) [-o FILE]",
    .summary = "take a snapshot of a running process or a core file",
    .description =
        "Records the heap of a running program, and prints a summary on standard error. One that is being recorded\n"
        "takes the snapshot itself, with allocation sites, and also keeps it in its own recording. Any other\n"
        "native OCaml program is read from outside, which needs a debugger's permission. The process pauses while\n"
        "its memory is copied, and then goes on. An older FILE is renamed, never overwritten.\n",
    .examples = "holdfast snapshot --pid 4242 -o server.holdfast\n"
                "holdfast snapshot --core core.4242 --exe ./server.exe -o crash.holdfast\n",
    .options = {snapshot_options, hf_names_choice_options, hf_names_options},
    .run = run_command,
};
