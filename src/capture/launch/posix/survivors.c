/* Linux shows each process's first environment, and that of ours names the scratch directory. */
#include "capture/launch/launch.h"

#include <stdio.h>

#include "base/slice.h"
#include "os/os.h"
#include "recording/options.h"

enum {
    PATH_BYTES = 64,

    /* A daemon forks twice, and may do so between a listing and our look at its parent. */
    LISTINGS = 2,
};

typedef struct {
    hf_buffer variable; /* NAME=VALUE */
    hf_buffer contents;
    hf_executable_test *is_wanted;
    const void *context;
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

/* A copy that is still writing a snapshot has our name. */
static hf_error *examine(void *context, const char *name)
{
    search *state = context;
    uint64_t pid;
    if (hf_slice_to_count(hf_slice_of(name), &pid) && runs_wanted_executable(state, name) &&
        is_of_this_run(state, name) && strcmp(read_entry(state, name, "comm"), "holdfast\n") != 0)
        state->found = pid;
    return NULL;
}

uint64_t hf_launch_find_survivor(const hf_launch *launch, hf_executable_test *is_wanted, const void *context)
{
    search state = {.is_wanted = is_wanted, .context = context};
    hf_buffer_printf(&state.variable, HF_VARIABLE_SCRATCH "=%s", launch->scratch);
    for (int listing = 0; listing < LISTINGS && !state.variable.failed; listing++)
        hf_error_destroy(hf_directory_list("/proc", examine, &state));
    hf_buffer_deinit(&state.variable);
    hf_buffer_deinit(&state.contents);
    return state.found;
}
