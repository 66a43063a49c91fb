/* Preloaded, it has a perf event send a signal into an empty handler 1000 times a second: the least that sampling
 * costs. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void on_tick(int signal_number)
{
    (void)signal_number;
}

__attribute__((constructor)) static void start(void)
{
    struct perf_event_attr event = {.size = sizeof event,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = 1000000,
                                    .exclude_kernel = 1};
    sigaction(SIGURG, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    int descriptor = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0 || fcntl(descriptor, F_SETOWN, getpid()) || fcntl(descriptor, F_SETSIG, SIGURG) ||
        fcntl(descriptor, F_SETFL, O_ASYNC))
        abort();
}
