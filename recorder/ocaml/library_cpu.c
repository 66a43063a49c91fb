#include "ocaml/library_cpu.h"

#include "base/system.h"

#define CAML_INTERNALS
#ifndef CAML_NAME_SPACE
#define CAML_NAME_SPACE
#endif
#include <caml/version.h>

#if defined(HF_PORTABLE) && (OCAML_VERSION < 50000 || OCAML_VERSION >= 50300)

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "core/session.h"
#include "ocaml/host.h"
#include "ocaml/stack_ends.h"
#include "ocaml/timeline_events.h"
#include "recording/cpu_writer.h"
#include "recording/notice.h"
#include "recording/options.h"

#include <caml/mlvalues.h>

#include <caml/backtrace_prim.h>
#include <caml/memory.h>
#include <caml/signals.h>

enum {
    MAX_FRAMES = 16384,
    STANDBY_INTERVAL_MS = 50,

    /* A system may move the clock of a process only at its own tick. */
    CLOCK_LAG_NS = 20 * HF_NS_PER_MS,

    /* After this long without a safe point, the next one says little of where the time went. */
    MAX_STRETCH_NS = 40 * HF_NS_PER_MS,

    /* Numbers of threads; the program's come after. */
    OWN_THREAD = 1,
    OTHER_THREADS,
};

/* The two of the collector also serve as keys. */
typedef enum {
    IN_PROGRAM,
    IN_RECORDER,
    IN_MINOR_COLLECTION,
    IN_MAJOR_SLICE,
    ACTIVITY_COUNT,
} activity;

static HF_THREAD_LOCAL struct {
    unsigned stretch; /* the one that the next two are of */
    uint64_t clock_ns;
    uint64_t unsampled_ns[ACTIVITY_COUNT];
    activity doing;
    unsigned nesting;
    uint64_t ticks_at_waking;
    uint32_t number;
    uint64_t named_in; /* a process and a part of its recording */
} own;

static struct {
    uint64_t period_ns;
    struct sigaction programs_action;
    bool has_started;
    atomic_bool is_on;
    atomic_uint stretch; /* counts the starts and ends of sampling, so it is odd while samples are taken */
    atomic_uint_fast64_t ticks;
    hf_function earlier_hooks[4];
    _Atomic(hf_function) earlier_waking_hook;

    /* Guarded by the platform's lock. */
    hf_map verdicts; /* by key: 1, plus 1 for our own code */
    uint32_t last_thread;
    uint64_t accounted_ns; /* of the process's clock */
} sampler = {.last_thread = OTHER_THREADS};

static uint64_t thread_cpu_ns(void)
{
    struct timespec spent = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
    return (uint64_t)spent.tv_sec * 1000 * HF_NS_PER_MS + (uint64_t)spent.tv_nsec;
}

/* ---- A thread's time ---- */

/* Gives the time since the last call. False while no samples are taken. */
static bool read_clock(uint64_t *spent_out)
{
    unsigned stretch = sampler.stretch;
    if (stretch % 2 == 0)
        return false;
    uint64_t now = thread_cpu_ns();
    if (own.stretch != stretch) {
        memset(own.unsampled_ns, 0, sizeof own.unsampled_ns);
        own.clock_ns = now;
        own.stretch = stretch;
    }
    *spent_out = now - own.clock_ns;
    own.unsampled_ns[own.doing] += *spent_out;
    own.clock_ns = now;
    return true;
}

/* The outermost one counts. */
static void mark_activity(activity kind, bool begins)
{
    bool is_outermost = begins ? own.nesting++ == 0 : own.nesting > 0 && --own.nesting == 0;
    if (!is_outermost)
        return;
    read_clock(&(uint64_t){0});
    own.doing = begins ? kind : IN_PROGRAM;
}

static void mark_own_work(bool begins)
{
    mark_activity(IN_RECORDER, begins);
}

#define GC_HOOK(name, index, kind, begins)                                                                             \
    static void name(void)                                                                                             \
    {                                                                                                                  \
        if (sampler.earlier_hooks[index])                                                                              \
            sampler.earlier_hooks[index]();                                                                            \
        mark_activity(kind, begins);                                                                                   \
    }
GC_HOOK(before_minor_collection, 0, IN_MINOR_COLLECTION, true)
GC_HOOK(after_minor_collection, 1, IN_MINOR_COLLECTION, false)
GC_HOOK(before_major_slice, 2, IN_MAJOR_SLICE, true)
GC_HOOK(after_major_slice, 3, IN_MAJOR_SLICE, false)

static void after_blocking(void)
{
    sampler.earlier_waking_hook();
    own.ticks_at_waking = sampler.ticks;
}

/* The threads library replaces that hook when it starts, and sets the one for roots. */
static void watch_waking(void)
{
    _Atomic(hf_function) *hook = (_Atomic(hf_function) *)hf_host.optional.caml_leave_blocking_section_hook;
    const hf_function *roots_hook = (const hf_function *)hf_host.runtime.caml_scan_roots_hook;
    if (sampler.earlier_waking_hook || !hook || (hf_host.optional.caml_thread_initialize && !*roots_hook))
        return;
    hf_platform_lock();
    if (!sampler.earlier_waking_hook) {
        sampler.earlier_waking_hook = *hook;
        *hook = after_blocking;
    }
    hf_platform_unlock();
}

/* ---- Writing, with the lock held ---- */

static size_t resolve(void *context, uintptr_t key, hf_source_frame *frames)
{
    if (key >= ACTIVITY_COUNT)
        return hf_host.resolver.resolve(context, key, frames);
    frames[0] = (hf_source_frame){key == IN_MAJOR_SLICE ? "caml_major_collection_slice" : "caml_minor_collection"};
    return 1;
}

/* Memprof's callbacks have safe points too. */
static bool is_own_code(uintptr_t key)
{
    static hf_source_frame frames[HF_MAX_INLINED_FRAMES];
    uint64_t *verdict = hf_map_slot(&sampler.verdicts, key);
    if (verdict && *verdict == 0) {
        size_t count = resolve(hf_host.resolver.context, key, frames);
        const char *function = count ? frames[count - 1].function : NULL;
        *verdict = function && hf_slice_starts_with(hf_slice_of(function), "Holdfast.") ? 2 : 1;
    }
    return verdict && *verdict == 2;
}

static hf_event_writer *cpu_writer(void)
{
    return hf_session_observer(HF_SESSION_CPU, (hf_code_resolver){resolve, hf_host.resolver.context});
}

/* It names the thread in each new file. */
static hf_event_writer *writer_for(uint32_t thread, const char *name, uint64_t *named_in)
{
    hf_event_writer *writer = cpu_writer();
    uint64_t place = writer ? writer->output.process + hf_session_part() : *named_in;
    if (place == *named_in)
        return writer;
    *named_in = place;
    hf_cpu_write_thread(writer, hf_monotonic_ns(), thread, name);
    return writer;
}

static void write_time(uint32_t thread, const char *name, uint64_t *named_in, uint64_t *ns, const uintptr_t *keys,
                       size_t depth)
{
    uint64_t samples = *ns / sampler.period_ns;
    hf_event_writer *writer = samples ? writer_for(thread, name, named_in) : NULL;
    if (writer)
        hf_cpu_write_sample(writer, hf_monotonic_ns(), thread, samples, keys, depth);
    *ns %= sampler.period_ns;
    sampler.accounted_ns += samples * sampler.period_ns;
}

static void write_activity(activity kind, const uintptr_t *keys, size_t depth)
{
    bool is_main = own.number == OTHER_THREADS + 1;
    own.number = own.number ? own.number : ++sampler.last_thread;
    write_time(own.number, is_main ? "main" : "thread", &own.named_in, &own.unsampled_ns[kind], keys, depth);
}

static void set_sampling(bool samples)
{
    static uint64_t named_in;
    if (samples == sampler.stretch % 2)
        return;
    sampler.stretch++;
    uint64_t now = hf_process_cpu_ns();
    uint64_t rest = samples ? 0 : now - HF_MIN(now, sampler.accounted_ns);
    write_time(OTHER_THREADS, "unsampled", &named_in, &rest, &(uintptr_t){HF_INCOMPLETE_KEY}, 1);
    sampler.accounted_ns = now;
}

/* ---- At a safe point ---- */

/* The handler's own frame comes first. The caller frees them with caml_stat_free. */
static uintptr_t *collect_frames(size_t *count_out)
{
#if OCAML_VERSION >= 50300
    backtrace_slot *frames = NULL;
    *count_out = caml_get_callstack(MAX_FRAMES, &frames, &(size_t){0}, -1);
#else
    value *frames = NULL;
    *count_out = (size_t)caml_collect_current_callstack(&frames, &(intnat){0}, MAX_FRAMES, -1);
#endif
    return (uintptr_t *)frames;
}

static void write_samples(void)
{
    size_t depth;
    uintptr_t *keys = collect_frames(&depth);
    for (size_t index = 0; index < depth; index++)
        keys[index] |= 1;
    bool is_known = depth > 1 && own.unsampled_ns[IN_PROGRAM] <= MAX_STRETCH_NS + sampler.period_ns;
    if (depth == MAX_FRAMES || hf_stack_ends_is_in_inner_fiber()) {
        uintptr_t *longer = caml_stat_resize_noexc(keys, (depth + 1) * sizeof *keys);
        keys = longer ? longer : keys;
        if (longer)
            keys[depth++] = HF_INCOMPLETE_KEY;
    }

    hf_platform_lock();
    if (is_known && is_own_code(keys[1]))
        keys[1] = HF_OVERHEAD_KEY;
    write_activity(IN_PROGRAM, is_known ? keys + 1 : &(uintptr_t){HF_INCOMPLETE_KEY}, is_known ? depth - 1 : 1);
    write_activity(IN_RECORDER, &(uintptr_t){HF_OVERHEAD_KEY}, 1);
    for (activity kind = IN_MINOR_COLLECTION; depth > 0 && kind < ACTIVITY_COUNT; kind++) {
        keys[0] = kind;
        write_activity(kind, keys, depth);
    }
    hf_platform_unlock();
    caml_stat_free(keys);
}

/* A tick that came while the thread was waiting tells nothing of where it works, so its time stays for a later one. */
void hf_cpu_sampler_take(void)
{
    uint64_t spent;
    watch_waking();
    if (!read_clock(&spent) || (own.ticks_at_waking == sampler.ticks && spent < 2 * sampler.period_ns))
        return;
    int program_errno = errno;
    mark_own_work(true);
    write_samples();
    mark_own_work(false);
    errno = program_errno;
}

/* ---- Our thread ---- */

static bool has_own_handler(struct sigaction *action_out)
{
    sigaction(SIGURG, NULL, action_out);
    bool has_one = action_out->sa_handler != SIG_DFL && action_out->sa_handler != SIG_IGN;
    if (has_one)
        hf_notice("the program handles SIGURG, so the portable recorder cannot sample its CPU time from here on");
    return has_one;
}

static bool is_program_running(void)
{
    static uint64_t last_ns;
    static uint64_t last_change;
    uint64_t process_ns = hf_process_cpu_ns();
    uint64_t others_ns = process_ns - HF_MIN(process_ns, own.clock_ns);
    uint64_t now = hf_monotonic_ns();
    if (others_ns - last_ns + sampler.period_ns / 2 > sampler.period_ns) {
        last_ns = others_ns;
        last_change = now;
    }
    return now - last_change < CLOCK_LAG_NS + sampler.period_ns;
}

static void tick(void)
{
    if (sampler.is_on && has_own_handler(&(struct sigaction){0}))
        sampler.is_on = false;
    hf_platform_lock();
    set_sampling(sampler.is_on && hf_session_is_sampling());
    bool samples = read_clock(&(uint64_t){0});

    /* A fork that only waits to call exec must leave no trace. */
    if (samples && hf_session_process())
        write_time(OWN_THREAD, "holdfast", &own.named_in, &own.unsampled_ns[IN_PROGRAM], &(uintptr_t){HF_OVERHEAD_KEY},
                   1);
    if (samples && is_program_running()) {
        sampler.ticks++;
        caml_record_signal(SIGURG);
    }
    hf_platform_unlock();
    if (!samples)
        hf_sleep_ms(STANDBY_INTERVAL_MS);
}

/* With the lock held. The clocks of a fork start anew. */
static void begin_process(void)
{
    if (!sampler.is_on)
        return;
    sampler.stretch += sampler.stretch % 2;
    sampler.last_thread = own.number = OTHER_THREADS + 1;
    set_sampling(hf_session_is_sampling());
    read_clock(&(uint64_t){0});
}

static void start_thread(void)
{
    if (!hf_platform_start_ticker(tick, (unsigned)HF_MAX(sampler.period_ns / HF_NS_PER_MS, 1)))
        hf_notice("cannot start a thread, so CPU time is not sampled");
}

static void in_forked_child(void)
{
    begin_process();
    sampler.has_started = sampler.is_on;
    if (sampler.is_on)
        start_thread();
}

/* ---- Starting and stopping ---- */

/* The sampler that `holdfast run` preloads on Linux sees more. */
bool hf_cpu_sampler_prepare(void)
{
    return hf_recorder_switch(HF_VARIABLE_CPU) && !sampler.is_on && !hf_platform_find_function("holdfast_cpu_switch") &&
           !has_own_handler(&sampler.programs_action);
}

static void install_hooks(void)
{
    const hf_host_gc_hooks *hooks = &hf_host.gc_hooks;
    hf_function *const slots[] = {hooks->minor_begin, hooks->minor_end, hooks->major_begin, hooks->major_end};
    const hf_function ours[] = {before_minor_collection, after_minor_collection, before_major_slice, after_major_slice};
    for (size_t index = 0; index < HF_COUNT(slots); index++) {
        sampler.earlier_hooks[index] = *slots[index];
        *slots[index] = ours[index];
    }
    hf_timeline_on_own_work(mark_own_work);
    hf_platform_on_fork(in_forked_child);
}

void hf_cpu_sampler_start(void)
{
    sigaction(SIGURG, &sampler.programs_action, NULL);
    if (!sampler.period_ns)
        install_hooks();
    hf_platform_lock();
    sampler.period_ns = hf_recorder_cpu_period_ns();
    sampler.is_on = true;
    begin_process();
    hf_event_writer *writer = cpu_writer();
    if (writer)
        hf_event_writer_note(writer, hf_monotonic_ns(),
                             "the portable recorder samples CPU time at OCaml's safe points, so C, the kernel and code "
                             "that never polls count as the OCaml code that follows them");
    hf_platform_unlock();
    if (!sampler.has_started)
        start_thread();
    sampler.has_started = true;
}

void hf_cpu_sampler_stop(void)
{
    if (!sampler.is_on)
        return;
    hf_platform_lock();
    sampler.is_on = false;
    set_sampling(false);
    hf_platform_unlock();
}

#else

bool hf_cpu_sampler_prepare(void)
{
    return false;
}

void hf_cpu_sampler_start(void)
{
}

void hf_cpu_sampler_take(void)
{
}

void hf_cpu_sampler_stop(void)
{
}

#endif
