#include "core/stop_signals.h"

#ifdef HF_CAN_HOLD_STOP_SIGNALS

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <ucontext.h>
#include <unistd.h>

#include "os/os.h"
#include "recording/stopping.h"

enum {
    PAUSE_MS = 10,
};

static hf_errand_work *last_work;
static char stopping_path[PATH_MAX];

/* The process whose session's thread will keep the deadline, or 0. */
static _Atomic pid_t holder;

static atomic_int held_signal;
static _Atomic uint64_t deadline;

static _Noreturn void end_by(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    for (;;) {
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        pthread_sigmask(SIG_UNBLOCK, &only, NULL);
        raise(number);
    }
}

static void end_if_due_within(unsigned milliseconds)
{
    if (held_signal && hf_monotonic_ns() + (uint64_t)milliseconds * HF_NS_PER_MS >= deadline)
        end_by(held_signal);
}

static bool has_cut_call_short(const ucontext_t *interrupted)
{
    return HF_SIGNAL_RESULT(*interrupted) == -EINTR;
}

/* What a program does to itself or its workers is part of its work, unless it passes on what `run` was sent. */
static bool is_from_outside(const siginfo_t *information)
{
    if (information->si_code == SI_KERNEL)
        return true;
    return information->si_pid != getpid() && (information->si_pid != getppid() || access(stopping_path, F_OK) == 0);
}

static void on_signal(int number, siginfo_t *information, void *interrupted);

static bool is_ours(int number, struct sigaction *action_out)
{
    return sigaction(number, NULL, action_out) == 0 && action_out->sa_sigaction == on_signal;
}

static void hold(int number, const siginfo_t *information, const ucontext_t *interrupted)
{
    /* The program's own handler may call the one that it replaced, or put it back without its flags. */
    struct sigaction action;
    if (!is_ours(number, &action))
        return;
    if (!(action.sa_flags & SA_SIGINFO) || holder != getpid() || !is_from_outside(information))
        end_by(number);

    /* A signal to a whole group comes twice, since `run` passes its own on. */
    if (atomic_compare_exchange_strong(&deadline, &(uint64_t){0},
                                       hf_monotonic_ns() + (uint64_t)HF_STOP_DELAY_MS * HF_NS_PER_MS)) {
        held_signal = number;
        hf_errand_post_for_signal(last_work);
    }
    if (holder != getpid())
        end_by(number);
    end_if_due_within(0);

    /* The program must never see that failure, so this thread stays here. */
    while (has_cut_call_short(interrupted)) {
        hf_sleep_ms(PAUSE_MS);
        end_if_due_within(PAUSE_MS);
    }
}

static void on_signal(int number, siginfo_t *information, void *interrupted)
{
    int program_errno = errno;
    hold(number, information, interrupted);
    errno = program_errno;
}

static void catch_if_fatal(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static void in_forked_child(void)
{
    held_signal = 0;
    deadline = 0;
}

void hf_stop_signals_catch(const char *scratch, hf_errand_work *work)
{
    /* No signal without a handler ends the first process of a namespace. */
    if (getpid() == 1)
        return;
    snprintf(stopping_path, sizeof stopping_path, "%s/" HF_STOPPING_FILE, scratch);
    last_work = work;
    hf_platform_on_fork(in_forked_child);
    holder = getpid();
    catch_if_fatal(SIGTERM);
    catch_if_fatal(SIGINT);
}

bool hf_stop_signal_is_caught(hf_slice name)
{
    struct sigaction action;
    return is_ours(hf_slice_equals(name, "INT") ? SIGINT : SIGTERM, &action);
}

void hf_stop_signals_tend(bool is_recording, unsigned interval_ms)
{
    holder = is_recording ? getpid() : 0;
    if (!held_signal)
        return;
    end_if_due_within(is_recording ? interval_ms : HF_STOP_DELAY_MS);
    hf_errand_pursue_for_signal();
}

void hf_stop_signals_release(void)
{
    holder = 0;
    if (held_signal)
        end_by(held_signal);
}

#endif
