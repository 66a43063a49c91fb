#include "cpu/sample_writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "core/session.h"
#include "cpu/naming.h"
#include "cpu/objects.h"
#include "cpu/sample_queue.h"
#include "cpu/sampled_thread.h"
#include "recording/cpu_writer.h"

static hf_map named_threads;
static uint64_t own_samples;
static uint32_t own_thread; /* a new one takes over after a pause */
static bool has_noted_coarseness;

/* In this part of a capped recording. */
static bool is_named(uint32_t thread)
{
    const uint64_t *part = hf_map_find(&named_threads, thread);
    return part && *part == hf_session_part();
}

static void name_thread(hf_event_writer *writer, uint64_t time, uint32_t thread, const char *name)
{
    if (!hf_map_put(&named_threads, thread, hf_session_part()))
        hf_cpu_write_thread(writer, time, thread, name);
}

/* Whatever our own code calls is ours too. */
static void write_sample(const hf_queued_sample *sample, uintptr_t *keys)
{
    hf_event_writer *writer = hf_session_writer();
    if (!writer)
        return;
    if (!is_named(sample->thread))
        name_thread(writer, sample->time, sample->thread, hf_naming_thread(sample->thread_function));

    size_t innermost = sample->depth;
    while (innermost > 0 && !hf_naming_is_overhead(keys[innermost - 1]))
        innermost--;
    if (innermost > 0)
        keys[--innermost] = HF_OVERHEAD_KEY;
    hf_cpu_write_sample(writer, sample->time, sample->thread, sample->samples, keys + innermost,
                        sample->depth - innermost);
}

hf_event_writer *hf_sample_writer_drain(void)
{
    hf_objects_refresh();
    uint64_t lost = hf_sample_queue_drain(write_sample);
    hf_event_writer *writer = hf_session_process() ? hf_session_writer() : NULL;
    if (!writer)
        return NULL;

    char note[160];
    if (lost) {
        snprintf(note, sizeof note, "%" PRIu64 " CPU samples were lost: they came faster than they could be written",
                 lost);
        hf_event_writer_note(writer, 0, note);
    }
    if (hf_sampled_threads_are_coarse() && !has_noted_coarseness) {
        has_noted_coarseness = true;
        hf_event_writer_note(
            writer, 0,
            "without perf events, CPU time was sampled at the kernel's tick: the times are right, but the "
            "errors shown are too small. sysctl kernel.perf_event_paranoid=2 allows them, unless a seccomp filter does "
            "not");
    }
    return writer;
}

static void write_own_time(hf_event_writer *writer)
{
    struct timespec spent = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
    uint64_t samples = ((uint64_t)spent.tv_sec * 1000000000 + (uint64_t)spent.tv_nsec) / hf_sample_period_ns();
    uint32_t thread = (uint32_t)syscall(SYS_gettid);
    if (thread != own_thread)
        own_samples = 0;
    own_thread = thread;
    if (hf_sampled_threads_stand_by())
        own_samples = samples;
    if (samples == own_samples)
        return;

    if (!is_named(thread))
        name_thread(writer, 0, thread, "holdfast");
    hf_cpu_write_sample(writer, 0, thread, samples - own_samples, &(uintptr_t){HF_OVERHEAD_KEY}, 1);
    own_samples = samples;
}

void hf_sample_writer_tick(void)
{
    hf_event_writer *writer = hf_sample_writer_drain();
    if (!writer)
        return;
    write_own_time(writer);
    hf_event_writer_flush(writer);
}

void hf_sample_writer_forked(void)
{
    hf_map_deinit(&named_threads);
}
