#include <limits.h>

#include "base/units.h"
#include "capture/attach/attach.h"
#include "capture/names.h"
#include "cli/command.h"
#include "cli/summary.h"

#include "os/privacy.h"
#include "recording/output.h"

static const hf_option snapshot_options[] = {
    {"pid", "PID", "a running process", .letter = 'p'},
    {"core", "CORE", "a core file, from the kernel or from gcore"},
    {"exe", "PROGRAM", "the executable that the core came from"},
    {"output", "FILE", "where to record; by default snapshot.holdfast, here", .letter = 'o'},
    {"contents", NULL, "keep the program's numbers and the start of its strings; only you can then read FILE"},
    {"wait", "TIME", "how long to try for a moment at which all stacks are exact; 5s by default"},
    {"quiet", NULL, "print no summary", .letter = 'q'},
    {"color", "WHEN", "auto, always or never", .choices = hf_colour_choices},
    {0},
};

static hf_error *take_from_process(const char *pid, const char *wait, bool has_contents, hf_buffer *recording)
{
    uint64_t number;
    uint64_t patience_ns;
    if (!hf_slice_to_count(hf_slice_of(pid), &number) || number == 0 || number > INT_MAX)
        return hf_error_create(HF_ERROR_USAGE, "--pid: \"%s\" is not the number of a process", pid);
    if (!hf_parse_duration(hf_slice_of(wait), &patience_ns))
        return hf_error_create(HF_ERROR_USAGE, "--wait: \"%s\" is not a time; give one such as 30s or 500ms", wait);
    return hf_snapshot_process((int)number, patience_ns, has_contents, recording);
}

static hf_error *take(const hf_settings *options, hf_buffer *recording)
{
    const char *pid = hf_settings_get(options, "pid");
    const char *wait = hf_settings_get(options, "wait");
    const char *core = hf_settings_get(options, "core");
    const char *executable = hf_settings_get(options, "exe");
    bool has_contents = hf_settings_get(options, "contents") != NULL;
    if (pid && !core && !executable)
        return take_from_process(pid, wait ? wait : "5s", has_contents, recording);
    if (pid || !core || !executable)
        return hf_error_create(HF_ERROR_USAGE, "give either --pid PID, or --core CORE and --exe PROGRAM");
    if (wait)
        return hf_error_create(HF_ERROR_USAGE, "--wait goes only with --pid");
    return hf_snapshot_core(core, executable, has_contents, recording);
}

static hf_error *save(const char *path, bool is_private, const hf_buffer *recording)
{
    hf_file *file;
    HF_TRY(hf_output_set_aside(path));
    HF_TRY((is_private ? hf_file_create_private : hf_file_create)(path, &file));
    hf_error *error = hf_file_write(file, recording->bytes, recording->length);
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
    hf_buffer recording = {0};
    hf_error *error = take(&invocation->options, &recording);
    if (!error)
        error = save(path, hf_settings_get(&invocation->options, "contents") != NULL, &recording);
    hf_buffer_deinit(&recording);
    return error ? error : report(invocation, path);
}

const hf_command hf_command_snapshot = {
    .name = "snapshot",
    .rank = 120,
    .operands = "(--pid PID | --core CORE --exe PROGRAM) [-o FILE]",
    .summary = "take a snapshot of a running process or a core file",
    .description =
        "Records the heap of a native OCaml program that was never prepared for it, on Linux, and\n"
        "prints a summary on standard error. A process pauses while its memory is copied, and then goes on.\n"
        "An older FILE is renamed, never overwritten.\n",
    .examples = "holdfast snapshot --pid 4242 -o server.holdfast\n"
                "holdfast snapshot --core core.4242 --exe ./server.exe -o crash.holdfast\n",
    .options = {snapshot_options, hf_names_choice_options, hf_names_options},
    .run = run_command,
};
