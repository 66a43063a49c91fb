/* Linux shows each process's first environment, and that of ours names the scratch directory and the `run`. */
#include "capture/launch/launch.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/slice.h"
#include "os/os.h"
#include "recording/options.h"

enum {
    PATH_BYTES = 64,
    PAUSE_MS = 10,

    /* A daemon forks twice, and may do so between a listing and our look at its parent. */
    LISTINGS = 2,
};

typedef struct {
    hf_buffer variable; /* NAME=VALUE */
    hf_buffer contents;
    hf_executable_test *is_wanted;
    const void *context;
    char parent_line[PATH_BYTES];
    uint64_t found;
} search;

static const char *read_entry(search *state, const char *pid, const char *name)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%s/%s", pid, name);
    hf_handle file = {0};
    state->contents.length = 0;
    if (!hf_handle_open(path, HF_ACCESS_READ, &file))
        hf_handle_read_rest(&file, &state->contents);
    hf_handle_close(&file);
    return hf_buffer_text(&state->contents);
}

static bool is_of_this_run(search *state, const char *pid)
{
    const char *variables = read_entry(state, pid, "environ");
    size_t length = state->contents.failed ? 0 : state->contents.length;
    for (size_t start = 0; start < length; start += strlen(variables + start) + 1) {
        if (strcmp(variables + start, hf_buffer_text(&state->variable)) == 0)
            return true;
    }
    return false;
}

static bool runs_wanted_executable(const search *state, const char *pid)
{
    char link[PATH_BYTES];
    snprintf(link, sizeof link, "/proc/%s/exe", pid);
    hf_buffer executable = {0};
    hf_error *error = hf_path_resolve(link, &executable);
    bool is_wanted = !error && state->is_wanted(state->context, hf_buffer_text(&executable));
    hf_error_destroy(error);
    hf_buffer_deinit(&executable);
    return is_wanted;
}

static bool is_not_holdfast(const void *context, const char *executable)
{
    (void)context;
    return strcmp(hf_base_name(executable), "holdfast") != 0;
}

static bool is_match(search *state, const char *pid)
{
    return runs_wanted_executable(state, pid) && is_of_this_run(state, pid);
}

/* A copy that is still writing a snapshot has our name. */
static bool is_copy(search *state, const char *pid)
{
    return strcmp(read_entry(state, pid, "comm"), "holdfast\n") == 0;
}

static hf_error *note_survivor(void *context, const char *name)
{
    search *state = context;
    uint64_t pid;
    if (hf_slice_to_count(hf_slice_of(name), &pid) && is_match(state, name) && !is_copy(state, name))
        state->found = pid;
    return NULL;
}

/* One that has ended shows no environment, reaped or not. */
static hf_error *await_copy(void *context, const char *name)
{
    uint64_t pid;
    while (hf_slice_to_count(hf_slice_of(name), &pid) && is_copy(context, name) && is_match(context, name))
        hf_sleep_ms(PAUSE_MS);
    return NULL;
}

static hf_error *note_child(void *context, const char *name)
{
    search *state = context;
    uint64_t pid;
    if (hf_slice_to_count(hf_slice_of(name), &pid) && is_match(state, name) &&
        strstr(read_entry(state, name, "status"), state->parent_line))
        state->found = pid;
    return NULL;
}

/* It consumes the state, and gives what was found. */
static uint64_t visit_processes(search *state, int listings, hf_error *(*visit)(void *context, const char *name))
{
    for (int listing = 0; listing < listings && !state->variable.failed; listing++)
        hf_error_destroy(hf_directory_list("/proc", visit, state));
    hf_buffer_deinit(&state->variable);
    hf_buffer_deinit(&state->contents);
    return state->found;
}

uint64_t hf_launch_find_survivor(const hf_launch *launch, hf_executable_test *is_wanted, const void *context)
{
    search state = {.is_wanted = is_wanted, .context = context};
    hf_buffer_printf(&state.variable, HF_VARIABLE_SCRATCH "=%s", launch->scratch);
    return visit_processes(&state, LISTINGS, note_survivor);
}

void hf_launch_await_copies(const hf_launch *launch)
{
    search state = {.is_wanted = is_not_holdfast};
    hf_buffer_printf(&state.variable, HF_VARIABLE_SCRATCH "=%s", launch->scratch);
    visit_processes(&state, 1, await_copy);
}

uint64_t hf_launch_find_program(uint64_t pid)
{
    search state = {.is_wanted = is_not_holdfast, .found = pid};
    hf_buffer_printf(&state.variable, HF_VARIABLE_RUN "=%" PRIu64, pid);
    snprintf(state.parent_line, sizeof state.parent_line, "\nPPid:\t%" PRIu64 "\n", pid);
    return visit_processes(&state, 1, note_child);
}
