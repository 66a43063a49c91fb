#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "os/posix/descriptor.h"

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#define DEFAULT_OPENER "open"
#else
#define DEFAULT_OPENER "xdg-open"
#endif

static int stream_descriptor(hf_stream stream)
{
    return stream == HF_STDOUT ? STDOUT_FILENO : STDERR_FILENO;
}

hf_error *hf_stream_write(hf_stream stream, const void *bytes, size_t length)
{
    const char *name = stream == HF_STDOUT ? "standard output" : "standard error";
    return hf_descriptor_write(stream_descriptor(stream), name, bytes, length);
}

unsigned hf_terminal_columns(hf_stream stream)
{
    struct winsize size;
    if (!isatty(stream_descriptor(stream)))
        return 0;
    return ioctl(stream_descriptor(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

const char *hf_environment(const char *name)
{
    return getenv(name);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): other systems replace the arguments. */
void hf_os_start(int *argument_count, char ***arguments)
{
    (void)argument_count;
    (void)arguments;
}

uint64_t hf_monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void hf_sleep_ms(unsigned milliseconds)
{
    struct timespec pause = {milliseconds / 1000, (long)(milliseconds % 1000) * 1000000};
    nanosleep(&pause, NULL);
}

hf_error *hf_random_bytes(void *bytes, size_t length)
{
    hf_file *file;
    HF_TRY(hf_file_open("/dev/urandom", &file));
    size_t count = 0;
    hf_error *error = hf_file_read(file, bytes, length, &count);
    hf_file_close(file);
    if (!error && count < length)
        return hf_error_create(HF_ERROR_SYSTEM, "/dev/urandom: it gave too few bytes");
    return error;
}

/* In a process group of its own, so that Ctrl-C here leaves the browser open, and away from our output. */
static int spawn_detached(char *const *arguments)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);

    pid_t child;
    int failure = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

hf_error *hf_open_browser(const char *url)
{
    const char *opener = getenv("BROWSER");
    if (!opener || !*opener)
        opener = DEFAULT_OPENER;

    char *const arguments[] = {(char *)opener, (char *)url, NULL};
    errno = spawn_detached(arguments);
    return errno ? hf_errno_error(opener, "cannot start a browser with it") : NULL;
}
