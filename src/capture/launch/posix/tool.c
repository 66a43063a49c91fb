#define _XOPEN_SOURCE 700

#include "capture/launch/launch.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/slice.h"
#include "base/vector.h"

enum {
    READ_BYTES = 1 << 16
};

extern char **environ; /* NOLINT(readability-redundant-declaration): not every C library declares it */

typedef hf_vector(char *) variable_list;

static hf_error *copy_environment_without_recorder(variable_list *variables)
{
    for (char **variable = environ; *variable; variable++) {
        hf_slice text = hf_slice_of(*variable);
        if (!hf_slice_starts_with(text, "HOLDFAST") && !hf_slice_starts_with(text, "LD_PRELOAD="))
            HF_TRY(hf_vector_push(variables, *variable));
    }
    return hf_vector_push(variables, NULL);
}

/* 0, or an errno. */
static int start(char *const *arguments, char *const *variables, const int ends[2], pid_t *pid_out)
{
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return cause;
    cause = posix_spawn_file_actions_addclose(&actions, ends[0]);
    if (!cause)
        cause = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (!cause)
        cause = posix_spawnp(pid_out, arguments[0], &actions, NULL, arguments, variables);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static void read_all(int descriptor, hf_buffer *output)
{
    for (uint8_t *room; (room = hf_buffer_room(output, READ_BYTES));) {
        ssize_t length = read(descriptor, room, READ_BYTES);
        if (length > 0)
            output->length += (size_t)length;
        else if (length == 0 || errno != EINTR)
            return;
    }
}

static hf_error *run_with(char *const *arguments, char *const *variables, hf_buffer *output)
{
    int ends[2];
    if (pipe(ends) != 0)
        return hf_error_create(HF_ERROR_SYSTEM, "cannot run %s: %s", arguments[0], strerror(errno));
    pid_t pid = 0;
    int cause = start(arguments, variables, ends, &pid);
    close(ends[1]);
    if (!cause)
        read_all(ends[0], output);
    close(ends[0]);

    /* A directory on PATH that cannot be searched gives EACCES. */
    if (cause == ENOENT || cause == EACCES || cause == ENOTDIR)
        return hf_error_create(HF_ERROR_ABSENT, "%s is not on PATH", arguments[0]);
    if (cause)
        return hf_error_create(HF_ERROR_SYSTEM, "cannot run %s: %s", arguments[0], strerror(cause));

    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    HF_TRY(hf_buffer_error(output));
    return status == 0 ? NULL : hf_error_create(HF_ERROR_SYSTEM, "%s failed", arguments[0]);
}

hf_error *hf_tool_run(char *const *arguments, hf_buffer *output)
{
    variable_list variables = {0};
    hf_error *error = copy_environment_without_recorder(&variables);
    if (!error)
        error = run_with(arguments, variables.items, output);
    hf_vector_deinit(&variables);
    return error;
}
