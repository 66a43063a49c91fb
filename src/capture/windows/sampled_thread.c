#include "capture/windows/sampled_thread.h"

#include "capture/windows/native.h"
#include "capture/windows/suspension.h"
#include "recording/options.h"

enum {
    NS_PER_FILE_TIME = 100,
    /* Where cycles are not counted, as under Wine, a thread whose clock has stood still this long is idle. */
    IDLE_AFTER_NS = 100000000,
    MOST_STACKS = 1024,
};

static uint64_t as_number(FILETIME time)
{
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

uint64_t hf_sampled_thread_period_ns(void)
{
    static uint64_t period_ns;
    if (!period_ns)
        period_ns = hf_recorder_cpu_period_ns();
    return period_ns;
}

static uint64_t cpu_periods(const hf_sampled_thread *thread)
{
    FILETIME created;
    FILETIME ended;
    FILETIME kernel;
    FILETIME user;
    if (!GetThreadTimes(thread->handle, &created, &ended, &kernel, &user))
        return thread->periods;
    return HF_MAX((as_number(kernel) + as_number(user)) * NS_PER_FILE_TIME / hf_sampled_thread_period_ns(),
                  thread->periods);
}

static bool may_be_at_work(hf_sampled_thread *thread, bool clock_advanced, uint64_t now)
{
    ULONG64 cycles;
    if (QueryThreadCycleTime(thread->handle, &cycles) && cycles != 0) {
        bool advanced = cycles != thread->cycles;
        thread->cycles = cycles;
        return advanced;
    }
    if (clock_advanced || thread->last_active == 0)
        thread->last_active = now;
    return now - thread->last_active < IDLE_AFTER_NS;
}

static hf_error *take_stack(hf_sampled_thread *thread, hf_sampled_process *target, bool clock_advanced, uint64_t now)
{
    /* Suspension is only requested until the context is asked for. */
    CONTEXT context = {.ContextFlags = CONTEXT_CONTROL};
    context.ContextFlags |= CONTEXT_INTEGER;
    if (!GetThreadContext(thread->handle, &context))
        return NULL;
    hf_native_activity activity = hf_native_activity_at(context.Rip);
    if (activity == HF_NATIVE_WAITING || (activity == HF_NATIVE_TRANSFERRING && !clock_advanced))
        return NULL;

    hf_machine machine = hf_native_machine(&context);
    size_t start = thread->keys.count;
    HF_TRY(hf_stack_walk(hf_sampled_process_look(target), machine, &thread->keys));
    return hf_vector_push(&thread->stacks, (hf_taken_stack){now, start, thread->keys.count - start});
}

/* By the outermost of its functions that tells, if any: a thread's first stacks lie in the loader. */
static const char *purpose(const hf_code_names *names, const uintptr_t *keys, size_t depth)
{
    while (depth-- > 0) {
        uintptr_t address = keys[depth] % HF_STOPPED_HERE - 1;
        const hf_symbol *symbol = hf_ocaml_symbol_at(names->symbols, address);
        if (symbol && (strcmp(symbol->name, "wmain") == 0 || strcmp(symbol->name, "main") == 0))
            return "main";
        if (symbol && strcmp(symbol->name, "run_ticker") == 0)
            return "holdfast";
        if (symbol && strcmp(symbol->name, "caml_thread_start") == 0)
            return "thread";
        if (hf_code_names_thread(names, address))
            return hf_code_names_thread(names, address);
    }
    return NULL;
}

/* Whatever the linked recorder calls is its own work too. */
static void write_stack(hf_sampled_thread *thread, hf_sampled_process *target, hf_event_writer *writer,
                        hf_taken_stack stack, uint64_t samples)
{
    const hf_code_names *names = hf_sampled_process_names(target);
    uintptr_t *keys = thread->keys.items + stack.start;
    const char *name = thread->is_named ? NULL : purpose(names, keys, stack.depth);
    if (name)
        hf_cpu_write_thread(writer, stack.time, thread->id, name);
    thread->is_named |= name != NULL;

    size_t innermost = stack.depth;
    while (innermost > 0 && !hf_code_names_is_overhead(names, keys[innermost - 1] % HF_STOPPED_HERE - 1))
        innermost--;
    if (innermost > 0)
        keys[--innermost] = HF_OVERHEAD_KEY;
    hf_cpu_write_sample(writer, stack.time, thread->id, samples, keys + innermost, stack.depth - innermost);
}

/* Time for which there is no stack yet waits for the next. */
static void share_out(hf_sampled_thread *thread, hf_sampled_process *target, hf_event_writer *writer)
{
    uint64_t owed = thread->periods - thread->periods_written;
    size_t count = thread->stacks.count;
    if (owed && thread->periods_written == 0)
        hf_cpu_write_thread(writer, 0, thread->id, "thread");
    for (size_t index = 0; index < count; index++) {
        uint64_t samples = (index + 1) * owed / count - index * owed / count;
        if (samples)
            write_stack(thread, target, writer, thread->stacks.items[index], samples);
        thread->periods_written += samples;
    }
    thread->stacks.count = 0;
    thread->keys.count = 0;
}

hf_error *hf_sampled_thread_poll(hf_sampled_thread *thread, hf_sampled_process *target, hf_event_writer *writer)
{
    uint64_t now = hf_monotonic_ns();
    uint64_t periods = cpu_periods(thread);
    bool clock_advanced = periods > thread->periods;
    thread->periods = periods;

    if (may_be_at_work(thread, clock_advanced, now) && hf_suspension_begin(thread->handle)) {
        size_t earlier_stacks = thread->stacks.count;
        hf_error *error = take_stack(thread, target, clock_advanced, now);
        if (!hf_suspension_end())
            thread->stacks.count = earlier_stacks;
        HF_TRY(error);
    }
    if (clock_advanced || thread->stacks.count >= MOST_STACKS)
        share_out(thread, target, writer);
    return NULL;
}

void hf_sampled_thread_finish(hf_sampled_thread *thread, hf_sampled_process *target, hf_event_writer *writer)
{
    /* What a thread's clock gains once it is no longer seen at work is the system's taking it apart. */
    if (thread->stacks.count > 0 || thread->periods == 0)
        thread->periods = cpu_periods(thread);
    share_out(thread, target, writer);
    uint64_t unseen = thread->periods - thread->periods_written;
    if (unseen)
        hf_cpu_write_sample(writer, 0, thread->id, unseen, &(uintptr_t){HF_INCOMPLETE_KEY}, 1);
    CloseHandle(thread->handle);
    hf_vector_deinit(&thread->stacks);
    hf_vector_deinit(&thread->keys);
}
