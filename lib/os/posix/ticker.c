/* The recorder's threads.
 *
 * Linux refuses a new user namespace, and a few other changes, to a process with several threads. So this file also
 * stands in for the C library's unshare and setns, and ends the threads for the length of such a call. */
#include "os/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/system.h"
#include "os/thread.h"

#ifdef HF_USES_LINUX
#include <malloc.h>
#include <sys/syscall.h>
#endif

enum {
    EXIT_CHECK_INTERVAL_NS = 200000000,
    MAX_TICKERS = 4,
    STACK_BYTES = 512 << 10,
};

typedef struct {
    void (*tick)(void);
    unsigned milliseconds;
    pthread_t thread;
    bool is_running;
} ticker;

static ticker tickers[MAX_TICKERS];
static atomic_size_t ticker_count;
static atomic_int is_pausing;

#ifdef HF_USES_LINUX

enum {
    FUTEX_WAIT_IN_PROCESS = 128,
    FUTEX_WAKE_IN_PROCESS,
};

static void sleep_unless_pausing(unsigned milliseconds)
{
    const long pause[2] = {milliseconds / 1000, (long)(milliseconds % 1000) * 1000000};
    syscall(SYS_futex, &is_pausing, FUTEX_WAIT_IN_PROCESS, false, pause, NULL, 0);
}

#else

static void sleep_unless_pausing(unsigned milliseconds)
{
    hf_sleep_ms(milliseconds);
}

#endif

/* After that the process ends with its last thread, which ours must not outlive. */
static bool has_main_thread_exited(void)
{
    hf_platform_lock();
    bool has_exited = hf_platform_has_main_thread_exited();
    hf_platform_unlock();
    return has_exited;
}

/* The CPU sampler knows our own work by this prefix. */
static void *holdfast_ticker(void *argument)
{
    const ticker *own = argument;
    for (uint64_t next_check = 0; !is_pausing;) {
        sleep_unless_pausing(own->milliseconds);
        own->tick();
        if (hf_monotonic_ns() < next_check)
            continue;
        if (has_main_thread_exited())
            break;
        next_check = hf_monotonic_ns() + EXIT_CHECK_INTERVAL_NS;
    }
    return NULL;
}

bool hf_platform_is_ticker(void *(*function)(void *))
{
    return function == holdfast_ticker;
}

static bool create_thread(void *(*function)(void *), void *argument, pthread_t *thread_out)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool has_started = pthread_create(thread_out, &attributes, function, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

static bool start_thread(ticker *own)
{
    own->is_running = create_thread(holdfast_ticker, own, &own->thread);
    return own->is_running;
}

static void *holdfast_thread(void *work)
{
    ((hf_function)(uintptr_t)work)();
    return NULL;
}

bool hf_platform_start_thread(void (*work)(void))
{
    int saved_errno = errno;
    pthread_t thread;
    bool has_started = create_thread(holdfast_thread, (void *)(uintptr_t)work, &thread);
    if (has_started)
        pthread_detach(thread);
    errno = saved_errno;
    return has_started;
}

void hf_platform_on_console_stop(void (*work)(void))
{
    (void)work;
}

/* glibc reserves 64 MB of address space for each thread that calls malloc. */
static void spare_address_space(void)
{
#ifdef M_ARENA_MAX
    if (hf_process_limit(HF_LIMIT_ADDRESS_SPACE) != UINT64_MAX)
        mallopt(M_ARENA_MAX, 1);
#endif
}

/* The process whose threads `tickers` lists. A fork handler would not do, as another may start one before it. */
static uint64_t owner;

bool hf_platform_start_ticker(void (*tick)(void), unsigned milliseconds)
{
    if (owner != hf_process_id()) {
        ticker_count = 0;
        is_pausing = false;
        owner = hf_process_id();
    }
    size_t index = ticker_count++;
    if (index >= MAX_TICKERS)
        return false;

    int saved_errno = errno;
    spare_address_space();
    tickers[index] = (ticker){.tick = tick, .milliseconds = milliseconds};
    bool has_started = start_thread(&tickers[index]);
    errno = saved_errno;
    return has_started;
}

#ifdef HF_USES_LINUX

#define STAND_IN __attribute__((weak, visibility("default")))

enum {
    /* A thread that has been joined is still counted for a moment. */
    MAX_WAITS_FOR_THREADS = 20,
    NEEDS_ONE_THREAD = CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM,
};

typedef struct {
    int (*function)(int first, int second); /* the next library's, which may be our other one */
    long number;
    int first;
    int second;
} system_call;

static int make_call(system_call call)
{
    return call.function ? call.function(call.first, call.second) : (int)syscall(call.number, call.first, call.second);
}

/* It has just failed, perhaps because of our threads. */
static int call_without_tickers(system_call call)
{
    if (owner != hf_process_id() || atomic_exchange(&is_pausing, true))
        return -1;
    size_t count = HF_MIN(ticker_count, (size_t)MAX_TICKERS);
    syscall(SYS_futex, &is_pausing, FUTEX_WAKE_IN_PROCESS, INT_MAX, NULL, NULL, 0);
    for (size_t index = 0; index < count; index++) {
        if (tickers[index].is_running)
            pthread_join(tickers[index].thread, NULL);
    }

    int result = make_call(call);
    for (int waits = 0; result != 0 && errno == EINVAL && waits < MAX_WAITS_FOR_THREADS; waits++) {
        hf_sleep_ms(1);
        result = make_call(call);
    }

    int call_errno = errno;
    is_pausing = false;
    for (size_t index = 0; index < count; index++)
        start_thread(&tickers[index]);
    errno = call_errno;
    return result;
}

static system_call find_call(const char *name, long number, int first, int second)
{
    return (system_call){(int (*)(int, int))dlsym(RTLD_NEXT, name), number, first, second};
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
STAND_IN int unshare(int flags)
{
    system_call call = find_call("unshare", SYS_unshare, flags, 0);
    int result = make_call(call);
    return result != 0 && errno == EINVAL && (flags & NEEDS_ONE_THREAD) ? call_without_tickers(call) : result;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
STAND_IN int setns(int descriptor, int kind)
{
    system_call call = find_call("setns", SYS_setns, descriptor, kind);
    int result = make_call(call);
    return result != 0 && (errno == EINVAL || errno == EUSERS) ? call_without_tickers(call) : result;
}

#endif
