#define _XOPEN_SOURCE 700

#include "capture/launch/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/launch/posix/preload.h"
#include "capture/launch/posix/stopping.h"
#include "os/os.h"
#include "recording/stopping.h"

static const int forwarded_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

/* As we were started, which is how the program must start. */
typedef struct {
    sigset_t mask;
    struct sigaction forwarded[HF_COUNT(forwarded_signals)];
    struct sigaction child;
} signal_state;

static volatile sig_atomic_t program_pid;
static volatile sig_atomic_t was_told_to_stop;
static volatile sig_atomic_t delayed_signal;
static const char *stopping_path;

static hf_error *cannot_run(const char *program, int cause, hf_launch_result *result_out)
{
    *result_out = (hf_launch_result){.status = cause == ENOENT ? HF_STATUS_NOT_FOUND : HF_STATUS_CANNOT_RUN};
    return hf_error_create(HF_ERROR_SYSTEM, "cannot run %s: %s", program, strerror(cause));
}

/* 0, or the errno that running it would give. */
static int check_executable(const char *path)
{
    if (access(path, X_OK) != 0)
        return errno;
    return hf_path_kind_of(path) == HF_PATH_DIRECTORY ? EISDIR : 0;
}

static bool search_path(const char *program, hf_buffer *path)
{
    const char *directories = getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin";
    for (;; directories++) {
        int length = (int)strcspn(directories, ":");
        path->length = 0;
        hf_buffer_printf(path, "%.*s%s%s", length, directories, length ? "/" : "", program);
        if (check_executable(hf_buffer_text(path)) == 0)
            return true;
        directories += length;
        if (!directories[0])
            return false;
    }
}

hf_error *hf_launch_find(const char *program, hf_buffer *path, hf_launch_result *result_out)
{
    if (strchr(program, '/')) {
        int cause = check_executable(program);
        hf_buffer_append_text(path, program);
        return cause ? cannot_run(program, cause, result_out) : NULL;
    }
    if (search_path(program, path))
        return NULL;

    *result_out = (hf_launch_result){.status = HF_STATUS_NOT_FOUND};
    if (hf_path_kind_of(program) == HF_PATH_FILE)
        return hf_error_create(HF_ERROR_SYSTEM, "%s is not on PATH; did you mean ./%s?", program, program);
    return hf_error_create(HF_ERROR_SYSTEM, "%s is not on PATH", program);
}

#ifdef __APPLE__

/* macOS gives every signal the same code, and names the terminal's own process as the sender of a key's. So a key's
 * signal from outside our session counts as the terminal's while we are in the foreground. */
static bool is_from_terminal(int number, const siginfo_t *information)
{
    if ((number != SIGINT && number != SIGQUIT) ||
        (information->si_pid > 0 && getsid(information->si_pid) == getsid(0)))
        return false;
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK);
    if (terminal < 0)
        return false;
    bool is_in_foreground = tcgetpgrp(terminal) == getpgrp();
    close(terminal);
    return is_in_foreground;
}

#else

/* A hang-up goes only to the leader of a session. */
static bool is_from_terminal(int number, const siginfo_t *information)
{
    return information->si_code != SI_USER && information->si_code != SI_QUEUE && number != SIGALRM &&
           !(number == SIGHUP && getsid(0) == getpid());
}

#endif

/* The terminal's signals reach the program by themselves, and one that it sent to its own group has too. */
static void forward(int number, siginfo_t *information, void *context)
{
    (void)context;
    int saved_errno = errno;
    bool from_terminal = is_from_terminal(number, information);
    bool is_from_outside = program_pid > 0 && information->si_pid != program_pid;
    bool is_stop = (is_from_outside || from_terminal) && (number == SIGTERM || number == SIGINT);
    if (is_stop && !was_told_to_stop)
        close(open(stopping_path, O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR));
    if (is_stop && !was_told_to_stop && !from_terminal)
        delayed_signal = number;
    else if (is_from_outside && !from_terminal)
        kill(program_pid, number);
    was_told_to_stop |= is_stop;
    errno = saved_errno;
}

static void wake(int number)
{
    (void)number;
}

/* Leaves the signals blocked. */
static void take_signals(signal_state *original)
{
    struct sigaction forwarding = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction waiting = {.sa_handler = wake};
    sigfillset(&forwarding.sa_mask);
    sigprocmask(SIG_SETMASK, &forwarding.sa_mask, &original->mask);
    sigaction(SIGCHLD, &waiting, &original->child);
    for (size_t index = 0; index < HF_COUNT(forwarded_signals); index++)
        sigaction(forwarded_signals[index], &forwarding, &original->forwarded[index]);
}

static void restore_signals(const signal_state *original)
{
    for (size_t index = 0; index < HF_COUNT(forwarded_signals); index++)
        sigaction(forwarded_signals[index], &original->forwarded[index], NULL);
    sigaction(SIGCHLD, &original->child, NULL);
    sigprocmask(SIG_SETMASK, &original->mask, NULL);
}

static _Noreturn void become_program(char *const *arguments, const signal_state *original, int failure_pipe)
{
    restore_signals(original);
    execvp(arguments[0], arguments);
    int cause = errno;
    _exit(write(failure_pipe, &cause, sizeof cause) < 0 ? HF_STATUS_CANNOT_RUN : HF_STATUS_NOT_FOUND);
}

/* Signals are let in only during the wait, so those that follow a delayed one keep their order. */
static hf_launch_result wait_for(pid_t pid, sigset_t mask)
{
    int status = 0;
    hf_stop_notice notice = {0};
    sigdelset(&mask, SIGCHLD);
    while (waitpid(pid, &status, WNOHANG) == 0) {
        sigsuspend(&mask);
        if (!delayed_signal)
            continue;
        hf_stop_notice_give(&notice, (uint64_t)pid, delayed_signal);
        kill(pid, delayed_signal);
        delayed_signal = 0;
    }
    hf_stop_notice_finish(&notice);
    if (WIFSIGNALED(status))
        return (hf_launch_result){HF_STATUS_SIGNAL_BASE + WTERMSIG(status), WTERMSIG(status)};
    return (hf_launch_result){WEXITSTATUS(status), 0};
}

/* 0, or the errno that kept it from running. The pipe closes without a word when exec succeeds. */
static int run_and_wait(char *const *arguments, const int failure_pipe[2], hf_launch_result *result_out)
{
    signal_state original;
    take_signals(&original);
    pid_t pid = fork();
    if (pid == 0)
        become_program(arguments, &original, failure_pipe[1]);

    int cause = pid < 0 ? errno : 0;
    close(failure_pipe[1]);
    if (pid > 0) {
        program_pid = pid;
        if (read(failure_pipe[0], &cause, sizeof cause) != sizeof cause)
            cause = 0;
        *result_out = wait_for(pid, original.mask);

        /* What has come meanwhile was for the program, and must not end us before the report. */
        program_pid = 0;
        sigprocmask(SIG_SETMASK, &original.mask, NULL);
        result_out->was_told_to_stop = was_told_to_stop;
    }
    close(failure_pipe[0]);
    restore_signals(&original);
    return cause;
}

hf_error *hf_launch_run(const hf_launch *launch, hf_launch_result *result_out)
{
    *result_out = (hf_launch_result){.status = HF_STATUS_CANNOT_RUN};
    HF_TRY(hf_preload_export(launch));

    int failure_pipe[2];
    if (pipe(failure_pipe) != 0)
        return cannot_run(launch->arguments[0], errno, result_out);
    fcntl(failure_pipe[0], F_SETFD, FD_CLOEXEC);
    fcntl(failure_pipe[1], F_SETFD, FD_CLOEXEC);
    hf_buffer path = {0};
    hf_buffer_printf(&path, "%s/" HF_STOPPING_FILE, launch->scratch);
    stopping_path = hf_buffer_text(&path);
    int cause = run_and_wait(launch->arguments, failure_pipe, result_out);
    hf_buffer_deinit(&path);

    /* Nobody reading our summary must not replace the program's status. */
    signal(SIGPIPE, SIG_IGN);
    return cause ? cannot_run(launch->arguments[0], cause, result_out) : NULL;
}

void hf_launch_repeat_signal(const hf_launch_result *result)
{
    if (!result->signal)
        return;

    /* A core of ours would replace the program's. */
    const struct rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, result->signal);
    signal(result->signal, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(result->signal);
}
