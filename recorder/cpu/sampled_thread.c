#include "cpu/sampled_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "core/confinement.h"
#include "cpu/sample_queue.h"
#include "cpu/unwinder.h"
#include "os/os.h"
#include "recording/code_writer.h"
#include "recording/notice.h"
#include "recording/options.h"

/* glibc has the field, but not always the name that the kernel's manual gives it. */
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

enum {
    SIGNAL_STACK_BYTES = 256 * 1024,

    NS_PER_SECOND = 1000000000,

    /* A tick that is later than this in user time means that the signal was blocked, and where it went is unknown. */
    MAX_DELAY_OF_A_TICK_NS = 40000000,
};

/* The low bits of the number of one of a thread's clocks. */
enum {
    CLOCK_OF_ALL_TICKS = 4,
    CLOCK_OF_USER_TICKS = 5,
};

typedef struct sampled_thread {
    uint8_t signal_stack[SIGNAL_STACK_BYTES];
    stack_t programs_stack;
    uintptr_t function;
    pid_t id;
    struct sampled_thread *next;

    void *perf_page; /* keeps the event open without a descriptor; or NULL */
    timer_t timer;
    bool has_timer;

    uint64_t user_ns; /* how much of each has been sampled */
    uint64_t kernel_ns;
    uint64_t handler_ns; /* spent here, and not yet sampled */

    hf_unwinder unwinder;
    uintptr_t keys[1 + HF_UNWIND_MAX_FRAMES];
} sampled_thread;

static _Thread_local sampled_thread *current __attribute__((tls_model("initial-exec")));
static pthread_key_t stop_at_exit;
static uint64_t period_ns;
static bool use_perf;
static hf_call_verdict perf_verdict;
static atomic_bool coarse;

/* It guards the next two, and each thread's event and timer. */
static pthread_mutex_t threads_lock = PTHREAD_MUTEX_INITIALIZER;
static sampled_thread *threads;
static atomic_bool stands_by;

static clockid_t thread_clock(const sampled_thread *thread, unsigned kind)
{
    return (clockid_t)(~(unsigned)thread->id << 3 | kind);
}

static uint64_t read_clock(const sampled_thread *thread, unsigned kind)
{
    struct timespec time = {0};
    clock_gettime(thread_clock(thread, kind), &time);
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* The whole periods by which `now` is ahead of `*sampled`, which catches up. */
static uint32_t take_periods(uint64_t *sampled, uint64_t now)
{
    uint64_t periods = now > *sampled ? (now - *sampled) / period_ns : 0;
    *sampled += periods * period_ns;
    return (uint32_t)periods;
}

static void push(const sampled_thread *thread, uint64_t time, uint32_t samples, const uintptr_t *keys, size_t depth)
{
    if (samples)
        hf_sample_queue_push(&(hf_queued_sample){time, thread->function, (uint32_t)thread->id, samples, depth}, keys);
}

/* A tick that falls in the handler is delivered after it, where the program stands. So each period that the handler
 * has taken claims one sample. However long it has waited for a page or a processor, only one tick is pending. */
static void take_samples(sampled_thread *thread, void *context, uint32_t in_user_code, uint32_t in_kernel)
{
    uint64_t time = hf_monotonic_ns();
    if (in_user_code && thread->handler_ns >= period_ns) {
        thread->handler_ns -= period_ns;
        in_user_code--;
        push(thread, time, 1, &(uintptr_t){HF_OVERHEAD_KEY}, 1);
    }
    if (in_user_code + in_kernel == 0)
        return;

    size_t depth = hf_unwind(&thread->unwinder, context, thread->keys + 1);
    thread->keys[0] = HF_KERNEL_KEY;
    push(thread, time, in_user_code, thread->keys + 1, depth);
    push(thread, time, in_kernel, thread->keys, depth + 1);
    thread->handler_ns += HF_MIN(hf_monotonic_ns() - time, period_ns);
}

static void on_tick(sampled_thread *thread, void *context)
{
    uint64_t all = read_clock(thread, CLOCK_OF_ALL_TICKS);
    uint64_t user = HF_MIN(read_clock(thread, CLOCK_OF_USER_TICKS), all);
    uint32_t in_user_code = take_periods(&thread->user_ns, user);
    uint32_t in_kernel = take_periods(&thread->kernel_ns, all - user);
    if (in_user_code > 1 + MAX_DELAY_OF_A_TICK_NS / period_ns)
        push(thread, hf_monotonic_ns(), in_user_code + in_kernel, &(uintptr_t){HF_INCOMPLETE_KEY}, 1);
    else
        take_samples(thread, context, thread->perf_page ? 0 : in_user_code, in_kernel);
}

uint64_t hf_sample_period_ns(void)
{
    return period_ns;
}

bool hf_is_sample_signal(const siginfo_t *signal)
{
    return signal->si_code == POLL_IN || (signal->si_code == SI_TIMER && signal->si_value.sival_ptr == &stop_at_exit);
}

bool hf_sampled_thread_signal(const siginfo_t *signal, void *context)
{
    if (!hf_is_sample_signal(signal))
        return false;

    int kept = errno;
    if (current && signal->si_code == SI_TIMER)
        on_tick(current, context);
    else if (current)
        take_samples(current, context, 1, 0);
    errno = kept;
    return true;
}

static int open_perf_event(pid_t thread)
{
    struct perf_event_attr event = {
        .size = sizeof event,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = period_ns,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    return (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static void attempt_perf_event(void *unused)
{
    (void)unused;
    open_perf_event(0);
}

static void *start_perf_event(const sampled_thread *thread)
{
    int descriptor = hf_system_call_is_safe(&perf_verdict, attempt_perf_event) ? open_perf_event(thread->id) : -1;
    if (descriptor < 0)
        return NULL;

    void *page = MAP_FAILED;
    if (fcntl(descriptor, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread->id}) == 0 &&
        fcntl(descriptor, F_SETSIG, HF_SAMPLE_SIGNAL) == 0 && fcntl(descriptor, F_SETFL, O_ASYNC) == 0)
        page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return page == MAP_FAILED ? NULL : page;
}

static bool start_timer(sampled_thread *thread)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = HF_SAMPLE_SIGNAL, .sigev_value.sival_ptr = &stop_at_exit};
    event.sigev_notify_thread_id = thread->id;
    if (timer_create(thread_clock(thread, CLOCK_OF_ALL_TICKS), &event, &thread->timer) != 0)
        return false;
    struct timespec period = {(time_t)(period_ns / NS_PER_SECOND), (long)(period_ns % NS_PER_SECOND)};
    timer_settime(thread->timer, 0, &(struct itimerspec){period, period}, NULL);
    return true;
}

static int set_signal_stack(const stack_t *stack, stack_t *previous_out)
{
    return (int)syscall(SYS_sigaltstack, stack, previous_out);
}

static int install_signal_stack(sampled_thread *thread, const stack_t *programs)
{
    bool suffices = !(programs->ss_flags & SS_DISABLE) && programs->ss_size >= SIGNAL_STACK_BYTES;
    return set_signal_stack(suffices ? programs : &(stack_t){thread->signal_stack, 0, SIGNAL_STACK_BYTES}, NULL);
}

int hf_sampled_thread_signal_stack(const stack_t *wanted, stack_t *previous_out)
{
    sampled_thread *thread = current;
    if (!thread)
        return set_signal_stack(wanted, previous_out);

    stack_t previous = thread->programs_stack;
    if (wanted && install_signal_stack(thread, wanted) != 0)
        return -1;
    if (wanted)
        thread->programs_stack = wanted->ss_flags & SS_DISABLE ? (stack_t){.ss_flags = SS_DISABLE} : *wanted;
    if (previous_out)
        *previous_out = previous;
    return 0;
}

static sampled_thread *create_state(void)
{
    sampled_thread *thread = mmap(NULL, sizeof *thread, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thread == MAP_FAILED)
        return NULL;
    if (set_signal_stack(NULL, &thread->programs_stack) != 0 || pthread_setspecific(stop_at_exit, thread) != 0) {
        munmap(thread, sizeof *thread);
        return NULL;
    }
    install_signal_stack(thread, &thread->programs_stack);
    return thread;
}

static void report_failure(void)
{
    hf_notice("a thread's CPU time cannot be sampled: %s", strerror(errno));
}

static void arm(sampled_thread *thread)
{
    thread->user_ns = read_clock(thread, CLOCK_OF_USER_TICKS);
    thread->kernel_ns = read_clock(thread, CLOCK_OF_ALL_TICKS) - thread->user_ns;
    thread->perf_page = use_perf ? start_perf_event(thread) : NULL;
    thread->has_timer = start_timer(thread);
    if (!thread->perf_page)
        coarse = true;
    if (!thread->perf_page && !thread->has_timer)
        report_failure();
}

static void disarm(sampled_thread *thread)
{
    if (thread->has_timer)
        timer_delete(thread->timer);
    if (thread->perf_page)
        munmap(thread->perf_page, (size_t)getpagesize());
    thread->has_timer = false;
    thread->perf_page = NULL;
}

static void stop_thread(void *state)
{
    sampled_thread *thread = state;
    current = NULL;
    pthread_mutex_lock(&threads_lock);
    sampled_thread **link = &threads;
    while (*link && *link != thread)
        link = &(*link)->next;
    if (*link)
        *link = thread->next;
    disarm(thread);
    pthread_mutex_unlock(&threads_lock);
    if (set_signal_stack(&thread->programs_stack, NULL) == 0)
        munmap(thread, sizeof *thread);
}

void hf_sampled_thread_start(uintptr_t function)
{
    int kept = errno;
    sampled_thread *thread = current ? current : create_state();
    if (thread) {
        thread->function = function;
        thread->id = (pid_t)syscall(SYS_gettid);
        thread->perf_page = NULL;
        thread->has_timer = false;
        current = thread;
        pthread_mutex_lock(&threads_lock);
        thread->next = threads;
        threads = thread;
        if (!stands_by)
            arm(thread);
        pthread_mutex_unlock(&threads_lock);
    } else {
        report_failure();
    }

    /* The runtime's helper threads start with every signal blocked, and do part of the GC's work. */
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, HF_SAMPLE_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
    errno = kept;
}

void hf_sampled_threads_forked(void)
{
    pthread_mutex_init(&threads_lock, NULL);
    threads = NULL;
}

void hf_sampled_threads_switch(bool samples)
{
    pthread_mutex_lock(&threads_lock);
    for (sampled_thread *thread = threads; thread && samples == stands_by; thread = thread->next)
        (samples ? arm : disarm)(thread);
    stands_by = !samples;
    pthread_mutex_unlock(&threads_lock);
}

bool hf_sampled_threads_stand_by(void)
{
    return stands_by;
}

bool hf_sampled_threads_init(void)
{
    stands_by = hf_recorder_switch(HF_VARIABLE_STANDBY);
    period_ns = hf_recorder_cpu_period_ns();
    use_perf = !hf_recorder_switch("HOLDFAST_NO_PERF_EVENTS");
    return pthread_key_create(&stop_at_exit, stop_thread) == 0;
}

bool hf_sampled_threads_are_coarse(void)
{
    return coarse;
}
