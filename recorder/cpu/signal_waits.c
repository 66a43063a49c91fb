/* A program that blocks its signals and takes them by waiting would be handed ours too. These stand-ins pass over them.
 */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>

#include "base/compiler.h"
#include "cpu/sampled_thread.h"
#include "os/os.h"

#define EXPORTED __attribute__((visibility("default")))

enum {
    NS_PER_SECOND = 1000000000
};

static int next_wait(const sigset_t *signals, siginfo_t *found, const struct timespec *timeout)
{
    static int (*next)(const sigset_t *, siginfo_t *, const struct timespec *);
    if (!next)
        next = (__typeof__(next))dlsym(RTLD_NEXT, "sigtimedwait");
    return next(signals, found, timeout);
}

static struct timespec what_is_left(struct timespec timeout, uint64_t elapsed_ns)
{
    timeout.tv_sec -= (time_t)(elapsed_ns / NS_PER_SECOND);
    timeout.tv_nsec -= (long)(elapsed_ns % NS_PER_SECOND);
    if (timeout.tv_nsec < 0) {
        timeout.tv_nsec += NS_PER_SECOND;
        timeout.tv_sec--;
    }
    return timeout.tv_sec < 0 ? (struct timespec){0} : timeout;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED int sigtimedwait(const sigset_t *signals, siginfo_t *found_out, const struct timespec *timeout)
{
    uint64_t start = hf_monotonic_ns();
    siginfo_t found;
    int number = next_wait(signals, &found, timeout);
    while (number == HF_SAMPLE_SIGNAL && hf_is_sample_signal(&found)) {
        struct timespec left = what_is_left(timeout ? *timeout : (struct timespec){0}, hf_monotonic_ns() - start);
        number = next_wait(signals, &found, timeout ? &left : NULL);
    }
    if (number > 0 && found_out)
        *found_out = found;
    return number;
}

EXPORTED int sigwaitinfo(const sigset_t *signals, siginfo_t *found_out)
{
    return sigtimedwait(signals, found_out, NULL);
}

EXPORTED int sigwait(const sigset_t *signals, int *number_out)
{
    int saved_errno = errno;
    int number;
    do
        number = sigtimedwait(signals, NULL, NULL);
    while (number < 0 && errno == EINTR);
    int failure = number < 0 ? errno : 0;
    if (!failure)
        *number_out = number;
    errno = saved_errno;
    return failure;
}

/* Ours that are pending would end the wait at once, or show in the set. One that is not ours is put back. */
static void drop_pending_samples(void)
{
    int saved_errno = errno;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, HF_SAMPLE_SIGNAL);
    if (sigtimedwait(&only, NULL, &(struct timespec){0}) == HF_SAMPLE_SIGNAL)
        raise(HF_SAMPLE_SIGNAL);
    errno = saved_errno;
}

EXPORTED int sigsuspend(const sigset_t *mask)
{
    drop_pending_samples();
    return ((int (*)(const sigset_t *))dlsym(RTLD_NEXT, "sigsuspend"))(mask);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
