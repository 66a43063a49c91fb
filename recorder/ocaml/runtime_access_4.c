/* AWAKE. OCaml 4 has no hook for pending actions, so a nudge asks for a collection, and errands run as that begins.
 *
 * IDLE. Without the threads library the runtime has no lock at all. With it, only a registered thread can take the
 * lock, and registering starts the library's timer, which a program of one thread would not have had. So the hooks
 * around system calls keep a gate, at which the one thread waits while its runtime is borrowed. Once there has been a
 * second thread, the gate stays open and the borrower registers. */
#include "ocaml/runtime_access.h"

#include "base/shared_word.h"
#include "core/errands.h"

enum {
    RUNNING,
    IN_CALL,
    BORROWED,
    HAS_THREADS,

    PAUSE_MS = 1,
    TRIES_FOR_A_NUDGE = 32,
};

static hf_shared_word gate;
static hf_shared_word tries_left;
static bool has_threads_library;
static HF_THREAD_LOCAL bool is_first_thread;
static HF_THREAD_LOCAL bool is_borrower; /* it passes through the hooks before it is ready */

static struct {
    hf_function enter;
    hf_function leave;
    hf_function minor_begin;
    hf_function major_begin;
} earlier;

static hf_function enter_hook(void)
{
    return *(hf_function volatile *)hf_host.optional.caml_enter_blocking_section_hook;
}

static hf_function leave_hook(void)
{
    return *(hf_function volatile *)hf_host.optional.caml_leave_blocking_section_hook;
}

/* Bytecode may load the threads library after ours. */
static hf_function of_threads_library(uintptr_t linked, const char *name)
{
    return linked ? (hf_function)linked : hf_platform_find_function(name);
}

/* ---- Awake ---- */

static void request_collection(intptr_t tries)
{
    hf_shared_store(&tries_left, tries);
    ((hf_function)hf_host.optional.caml_request_minor_gc)();
    ((hf_function)hf_host.optional.caml_request_major_slice)();
}

static void nudge(void)
{
    request_collection(TRIES_FOR_A_NUDGE);
}

/* C code also collects, and may then hold a custom block or a string that it has yet to fill in. Only the runtime's
 * handling of pending actions clears this flag, just before it collects. */
static void before_collection(void)
{
    intptr_t tries = hf_shared_load(&tries_left);
    if (tries == 0 || is_borrower || !hf_shared_replace(&tries_left, tries, 0))
        return;
    if (!*(volatile int *)hf_host.optional.caml_something_to_do)
        hf_errands_run(NULL, false);
    else if (tries > 1 && hf_errands_are_waiting())
        request_collection(tries - 1);
}

static void before_minor_collection(void)
{
    before_collection();
    if (earlier.minor_begin)
        earlier.minor_begin();
}

static void before_major_slice(void)
{
    before_collection();
    if (earlier.major_begin)
        earlier.major_begin();
}

/* ---- Idle ---- */

static void enter_call(void)
{
    if (HF_UNLIKELY(hf_errands_are_waiting()) && !is_borrower)
        hf_errands_run(NULL, true);
    earlier.enter();
    hf_shared_replace(&gate, RUNNING, IN_CALL);
}

/* A new thread starts by leaving a call. */
static void leave_call(void)
{
    for (intptr_t state; (state = hf_shared_load(&gate)) != HAS_THREADS;) {
        if (state == BORROWED)
            hf_sleep_ms(PAUSE_MS);
        else if (hf_shared_replace(&gate, state, is_first_thread ? RUNNING : HAS_THREADS))
            break;
    }
    earlier.leave();
}

/* The first root that the threads library reports is the running thread's Thread.t. Ours is none of the program's. */
static void drop_first_root(void *is_dropped, hf_value root, volatile hf_value *slot)
{
    (void)root;
    if (!*(bool *)is_dropped)
        *slot = hf_value_of_int(0);
    *(bool *)is_dropped = true;
}

static void borrow_as_thread(void)
{
    const hf_optional_symbols *symbols = &hf_host.optional;
    int (*attach)(void) = (int (*)(void))of_threads_library(symbols->caml_c_thread_register, "caml_c_thread_register");
    int (*detach)(void) =
        (int (*)(void))of_threads_library(symbols->caml_c_thread_unregister, "caml_c_thread_unregister");
    is_borrower = true;
    if (!attach || !detach || !attach())
        return;
    leave_hook()();
    if (!hf_host.snapshot_obstacle)
        hf_host.collector->scan_threads(hf_host.current_domain(), drop_first_root, &(bool){false});
    hf_errands_run(NULL, true);
    enter_hook()();
    detach();
}

/* The threads library leaves Memprof without a current thread for the length of a call. */
static void borrow_at_gate(void)
{
    const hf_optional_symbols *symbols = &hf_host.optional;
    if (has_threads_library)
        ((void (*)(uintptr_t))symbols->caml_memprof_enter_thread)(symbols->caml_memprof_main_ctx);
    hf_errands_run(NULL, true);
    if (has_threads_library)
        ((hf_function)symbols->caml_memprof_leave_thread)();
    hf_shared_store(&gate, IN_CALL);
}

static void borrow(void)
{
    for (; hf_errands_are_waiting(); hf_sleep_ms(PAUSE_MS)) {
        if (hf_shared_replace(&gate, IN_CALL, BORROWED)) {
            borrow_at_gate();
        } else if (hf_shared_load(&gate) == HAS_THREADS || enter_hook() != enter_call) {
            borrow_as_thread();
            return;
        }
    }
}

/* ---- Starting ---- */

static void in_forked_child(void)
{
    hf_shared_replace(&gate, BORROWED, IN_CALL);
}

static void count_thread(void *thread, void *count)
{
    (void)thread;
    ++*(size_t *)count;
}

static size_t count_threads(void)
{
    typedef void each_thread(void (*visit)(void *thread, void *context), void *context);
    size_t count = 0;
    (*(each_thread **)hf_host.optional.caml_memprof_th_ctx_iter_hook)(count_thread, &count);
    return count;
}

static hf_function replace_hook(hf_function *hook, hf_function own)
{
    hf_function replaced = *hook;
    *hook = own;
    return replaced;
}

/* The hooks stay for good, since the program may chain its own to them. */
void hf_runtime_access_4_start(void)
{
    static const hf_runtime_access access = {nudge, borrow};
    const hf_optional_symbols *symbols = &hf_host.optional;
    if (earlier.enter)
        return;
    if (!symbols->caml_enter_blocking_section_hook || !symbols->caml_leave_blocking_section_hook ||
        !symbols->caml_something_to_do || !symbols->caml_request_minor_gc || !symbols->caml_request_major_slice ||
        !symbols->caml_memprof_th_ctx_iter_hook || !symbols->caml_memprof_enter_thread ||
        !symbols->caml_memprof_leave_thread || !symbols->caml_memprof_main_ctx)
        return;

    /* The threads library would replace our hooks when it starts, which it does only once. */
    hf_function start_threads = of_threads_library(symbols->caml_thread_initialize, "caml_thread_initialize");
    has_threads_library = start_threads != NULL;
    if (has_threads_library)
        ((hf_primitive)start_threads)(hf_value_of_int(0));

    is_first_thread = true;
    hf_shared_store(&gate, count_threads() > 1 ? HAS_THREADS : RUNNING);
    earlier.enter = replace_hook((hf_function *)symbols->caml_enter_blocking_section_hook, enter_call);
    earlier.leave = replace_hook((hf_function *)symbols->caml_leave_blocking_section_hook, leave_call);
    earlier.minor_begin = replace_hook(hf_host.gc_hooks.minor_begin, before_minor_collection);
    earlier.major_begin = replace_hook(hf_host.gc_hooks.major_begin, before_major_slice);
    hf_platform_on_fork(in_forked_child);
    hf_errands_start(&access);
}
