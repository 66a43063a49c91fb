/* How the CPU sampler, a library that `holdfast run --cpu` preloads, gets control. In a program that is not native
 * OCaml, these functions only pass their calls on. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "core/session.h"
#include "cpu/naming.h"
#include "cpu/objects.h"
#include "cpu/sample_queue.h"
#include "cpu/sample_writer.h"
#include "cpu/sampled_thread.h"
#include "ocaml/code_names.h"
#include "ocaml/program_symbols.h"
#include "os/os.h"
#include "recording/notice.h"
#include "recording/options.h"

#define EXPORTED __attribute__((visibility("default")))

enum {
    WRITE_INTERVAL_MS = 100
};

typedef int create_function(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
typedef int action_function(int, const struct sigaction *, struct sigaction *);
typedef int close_function(void *);

typedef struct {
    void *(*function)(void *);
    void *argument;
} thread_start;

static bool sampling;
static struct sigaction programs_action;
static unsigned unloading; /* calls of dlclose that are under way; guarded by the platform's lock */

/* Other libraries' constructors may call us before ours has run. */
static void *next_function(void **cached, const char *name)
{
    if (!*cached)
        *cached = dlsym(RTLD_NEXT, name);
    return *cached;
}

static int next_sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    static void *next;
    return ((action_function *)next_function(&next, "sigaction"))(number, action, previous);
}

static void on_signal(int number, siginfo_t *signal, void *context)
{
    if (hf_sampled_thread_signal(signal, context) || programs_action.sa_handler == SIG_DFL ||
        programs_action.sa_handler == SIG_IGN)
        return;
    if (programs_action.sa_flags & SA_SIGINFO)
        programs_action.sa_sigaction(number, signal, context);
    else
        programs_action.sa_handler(number);
}

/* The program's own handler for our signal gets only the signals that are not ours. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    if (!sampling || number != HF_SAMPLE_SIGNAL)
        return next_sigaction(number, action, previous);

    struct sigaction replaced = programs_action;
    if (action)
        programs_action = *action;
    if (previous)
        *previous = replaced;
    return 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED int sigaltstack(const stack_t *stack, stack_t *previous)
{
    return hf_sampled_thread_signal_stack(stack, previous);
}

/* Apart, so that its caller keeps no local whose address is taken and can end in a jump. */
__attribute__((noinline)) static thread_start begin_thread(thread_start *allocated)
{
    thread_start start = *allocated;
    hf_free(allocated);
    hf_sampled_thread_start((uintptr_t)start.function);
    return start;
}

/* It must leave no frame, or all that the thread does would count as ours. */
static void *run_thread(void *allocated)
{
    thread_start start = begin_thread(allocated);
    return start.function(start.argument);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                            void *argument)
{
    static void *next;
    create_function *create = (create_function *)next_function(&next, "pthread_create");
    thread_start *start = sampling && !hf_platform_is_ticker(function) ? hf_new(thread_start) : NULL;
    if (!start)
        return create(thread, attributes, function, argument);

    *start = (thread_start){function, argument};
    int failure = create(thread, attributes, run_thread, start);
    if (failure)
        hf_free(start);
    return failure;
}

/* Neither the handler nor the writer may read the tables of a library that is gone. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED int dlclose(void *library)
{
    static void *next;
    close_function *close_library = (close_function *)next_function(&next, "dlclose");
    if (!sampling)
        return close_library(library);

    hf_platform_lock();
    unloading++;
    hf_platform_unlock();
    int result = close_library(library);
    hf_platform_lock();
    unloading -= unloading > 0;
    hf_objects_refresh();
    hf_platform_unlock();
    return result;
}

/* For core/standby.c. */
EXPORTED void holdfast_cpu_switch(bool samples);

void holdfast_cpu_switch(bool samples)
{
    if (sampling)
        hf_sampled_threads_switch(samples);
}

static void tick(void)
{
    hf_platform_lock();
    if (unloading == 0)
        hf_sample_writer_tick();
    hf_platform_unlock();
}

static void start_threads(void)
{
    if (!hf_platform_start_ticker(tick, WRITE_INTERVAL_MS))
        hf_notice("cannot start a thread; CPU samples are written only at the end");
    hf_sampled_thread_start(0);
}

static void in_forked_child(void)
{
    unloading = 0;
    hf_sample_queue_init();
    hf_sample_writer_forked();
    hf_sampled_threads_forked();
    start_threads();
}

static hf_error *prepare(const char *path)
{
    if (!hf_sample_queue_init() || !hf_sampled_threads_init())
        return &hf_out_of_memory;
    hf_session_program program = {
        .resolver = {hf_naming_resolve}, .cpu_period_ns = hf_sample_period_ns(), .observes = HF_CHUNKS_CPU};
    HF_TRY(hf_session_join(path, &program));
    hf_naming_init();
    hf_objects_refresh();

    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    next_sigaction(HF_SAMPLE_SIGNAL, &action, &programs_action);
    hf_platform_on_fork(in_forked_child);
    return NULL;
}

__attribute__((constructor)) static void start(void)
{
    const char *path = hf_recorder_variable(HF_VARIABLE_FILE);
    int kept = errno;
    if (path && hf_program_symbol("caml_start_program")) {
        hf_error *error = prepare(path);
        if (error)
            hf_notice("cannot sample CPU time: %s", error->message);
        sampling = !error;
        hf_error_destroy(error);
    }
    hf_program_symbols_forget();
    if (sampling)
        start_threads();
    errno = kept;
}

__attribute__((destructor)) static void stop(void)
{
    if (!sampling)
        return;
    hf_platform_lock();
    hf_sample_writer_drain();
    hf_platform_unlock();
    hf_session_stop();
}
