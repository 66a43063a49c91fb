#include "native/loader.h"

#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "cpu/objects.h"
#include "os/os.h"

enum {
    PAUSE_NS = 50000,
    PATIENCE_SECONDS = 2,
    PROBE_STACK_BYTES = 512 << 10,
};

static atomic_uint forks; /* that are under way */
static atomic_uint holders;
static _Thread_local unsigned own_holds __attribute__((tls_model("initial-exec")));

/* False once the limit has passed. `*start` is 0 at first. A bare system call is no point of cancellation. */
static bool pause_briefly(uint64_t *start)
{
    uint64_t now = hf_monotonic_ns();
    *start = *start ? *start : now;
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    return now - *start < PATIENCE_SECONDS * UINT64_C(1000000000);
}

static void enter_anyway(void)
{
    own_holds++;
    holders++;
}

static void leave(void)
{
    holders--;
    own_holds--;
}

static bool try_to_enter(void)
{
    if (forks > 0 && own_holds == 0)
        return false;
    enter_anyway();
    if (forks == 0 || own_holds > 1)
        return true;
    leave();
    return false;
}

static bool enter(bool is_patient)
{
    for (uint64_t start = 0; !try_to_enter();) {
        if (!is_patient || !pause_briefly(&start))
            return false;
    }
    return true;
}

static void close_gate(void)
{
    forks++;
    for (uint64_t start = 0; holders > own_holds && pause_briefly(&start);)
        continue;
}

static void open_gate(void)
{
    forks--;
}

void hf_loader_init(void)
{
    pthread_atfork(close_gate, open_gate, NULL);
}

static int work_once(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    void (*work)(void) = *(void (**)(void))context;
    const hf_objects *known = hf_objects_current();
    if (known->count == 0 || known->loads != info->dlpi_adds || known->unloads != info->dlpi_subs)
        hf_objects_refresh();
    if (work)
        work();
    return 1;
}

bool hf_loader_hold(void (*work)(void), bool is_patient)
{
    if (!enter(is_patient))
        return false;
    dl_iterate_phdr(work_once, (void *)&work);
    leave();
    return true;
}

/* With the gate closed and empty no dlclose is under way, so the list may lack a library but has none that is gone. */
bool hf_loader_prepare_unwinding(void)
{
    for (uint64_t start = 0; !hf_loader_hold(NULL, false) && holders > 0;) {
        if (!pause_briefly(&start))
            return false;
    }
    return true;
}

void hf_loader_begin_unloading(void)
{
    if (!enter(true))
        enter_anyway();
}

void hf_loader_end_unloading(void)
{
    leave();
}

static int stop_at_first(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)info;
    (void)size;
    (void)context;
    return 1;
}

static void *probe(void *unused)
{
    dl_iterate_phdr(stop_at_first, NULL);
    return unused;
}

/* The lock cannot be tried, so a thread is risked on it. */
static bool is_list_free(void)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, PROBE_STACK_BYTES);
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    bool has_started = pthread_create(&thread, &attributes, probe, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);

    struct timespec limit = {0};
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += PATIENCE_SECONDS;
    return has_started && pthread_timedjoin_np(thread, NULL, &limit) == 0;
}

bool hf_loader_forked(void)
{
    forks = 0;
    holders = own_holds;
    return is_list_free();
}
