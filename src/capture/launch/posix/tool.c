#define _XOPEN_SOURCE 700

#include "capture/launch/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/slice.h"
#include "base/vector.h"
#include "os/os.h"

#ifdef __APPLE__
#define DEFAULT_OPENER "open"
#else
#define DEFAULT_OPENER "xdg-open"
#endif

extern char **environ; /* NOLINT(readability-redundant-declaration): not every C library declares it */

typedef hf_vector(char *) variable_list;

static hf_error *copy_environment_without_recorder(variable_list *variables)
{
    for (char **variable = environ; *variable; variable++) {
        hf_slice text = hf_slice_of(*variable);
        bool is_recorders = hf_slice_starts_with(text, "HOLDFAST") && !hf_slice_starts_with(text, "HOLDFAST_TYPES_");
        if (!is_recorders && !hf_slice_starts_with(text, "LD_PRELOAD="))
            HF_TRY(hf_vector_push(variables, *variable));
    }
    return hf_vector_push(variables, NULL);
}

/* Gives 0, or an errno. Without a pipe for its output it is detached: away from our streams, and in a process group of
 * its own, where Ctrl-C does not reach it. */
static int start(char *const *arguments, char *const *variables, const int *ends, pid_t *pid_out)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int cause = ends ? posix_spawn_file_actions_addclose(&actions, ends[0])
                     : posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    if (ends && !cause)
        cause = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    for (int descriptor = STDIN_FILENO; !ends && !cause && descriptor <= STDERR_FILENO; descriptor++)
        cause = posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    if (!cause)
        cause = posix_spawnp(pid_out, arguments[0], &actions, &attributes, arguments, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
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
        hf_handle_read_rest(&(hf_handle){.number = ends[0]}, output);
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

hf_error *hf_open_browser(const char *url)
{
    const char *opener = hf_environment("BROWSER");
    if (!opener || !*opener)
        opener = DEFAULT_OPENER;

    char *const arguments[] = {(char *)opener, (char *)url, NULL};
    pid_t browser;
    int failure = start(arguments, environ, NULL, &browser);
    return failure ? hf_system_error(opener, "cannot start a browser with it", strerror(failure)) : NULL;
}
