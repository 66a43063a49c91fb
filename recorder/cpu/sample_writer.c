#include "cpu/sample_writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "cpu/naming.h"
#include "cpu/objects.h"
#include "cpu/sample_queue.h"
#include "cpu/sampled_thread.h"
#include "recording/cpu_writer.h"
#include "recording/options.h"
#include "recording/rotation.h"

static hf_output output;
static hf_rotation rotation;
static hf_event_writer writer;
static hf_map named_threads;
static uint64_t start_time;
static uint64_t start_unix_ns;
static uint64_t parent_pid;
static uint64_t forked_from;
static uint64_t own_samples;
static bool has_begun;
static bool has_finished;
static bool has_noted_coarseness;

static void note_start(void)
{
    start_time = hf_monotonic_ns();
    start_unix_ns = hf_unix_ns();
    parent_pid = (uint64_t)getppid();
}

hf_error *hf_sample_writer_open(const char *path)
{
    note_start();
    HF_TRY(hf_output_open(&output, path));
    hf_rotation_init(&rotation, &output, hf_recorder_max_size(), true);
    return NULL;
}

static void begin(void)
{
    hf_process_description process = hf_describe_own_process();
    process.parent_pid = parent_pid;
    process.forked_from = forked_from;
    process.unix_ns = start_unix_ns;
    process.observes = HF_CHUNKS_CPU;
    process.cpu_period_ns = HF_CPU_PERIOD_NS;
    hf_event_writer_init(&writer, hf_rotation_for_chunks(&rotation, hf_unique_number()),
                         (hf_code_resolver){hf_naming_resolve, NULL}, start_time, &process);
    has_begun = true;
}

/* In this part of a capped recording. */
static bool is_named(uint32_t thread)
{
    const uint64_t *part = hf_map_find(&named_threads, thread);
    return part && *part == rotation.part;
}

static void name_thread(uint64_t time, uint32_t thread, const char *name)
{
    if (!hf_map_put(&named_threads, thread, rotation.part))
        hf_cpu_write_thread(&writer, time, thread, name);
}

/* Whatever our own code calls is ours too. */
static void write_sample(const hf_queued_sample *sample, uintptr_t *keys)
{
    if (!has_begun)
        begin();
    if (!is_named(sample->thread))
        name_thread(sample->time, sample->thread, hf_naming_thread(sample->thread_function));

    size_t innermost = sample->depth;
    while (innermost > 0 && !hf_naming_is_overhead(keys[innermost - 1]))
        innermost--;
    if (innermost > 0)
        keys[--innermost] = HF_OVERHEAD_KEY;
    hf_cpu_write_sample(&writer, sample->time, sample->thread, sample->samples, keys + innermost,
                        sample->depth - innermost);
}

static void drain(void)
{
    hf_objects_refresh();
    uint64_t lost = hf_sample_queue_drain(write_sample);
    if (!has_begun)
        return;

    char note[160];
    if (lost) {
        snprintf(note, sizeof note, "%" PRIu64 " CPU samples were lost: they came faster than they could be written",
                 lost);
        hf_event_writer_note(&writer, 0, note);
    }
    if (hf_sampled_threads_are_coarse() && !has_noted_coarseness) {
        has_noted_coarseness = true;
        hf_event_writer_note(
            &writer, 0,
            "without perf events, CPU time was sampled at the kernel's tick: the times are right, but the "
            "errors shown are too small. sysctl kernel.perf_event_paranoid=2 allows them");
    }
}

static void write_own_time(void)
{
    struct timespec spent = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
    uint64_t samples = ((uint64_t)spent.tv_sec * 1000000000 + (uint64_t)spent.tv_nsec) / HF_CPU_PERIOD_NS;
    if (samples == own_samples)
        return;

    uint32_t thread = (uint32_t)syscall(SYS_gettid);
    if (!is_named(thread))
        name_thread(0, thread, "holdfast");
    hf_cpu_write_sample(&writer, 0, thread, samples - own_samples, &(uintptr_t){HF_OVERHEAD_KEY}, 1);
    own_samples = samples;
}

void hf_sample_writer_tick(void)
{
    if (has_finished)
        return;
    drain();
    if (!has_begun)
        return;
    write_own_time();
    hf_event_writer_flush(&writer);
}

void hf_sample_writer_finish(void)
{
    if (!has_finished)
        drain();
    if (has_begun && !has_finished)
        hf_event_writer_end(&writer, hf_monotonic_ns());
    has_finished = true;
}

void hf_sample_writer_forked(void)
{
    note_start();
    forked_from = has_begun ? writer.output.process : hf_unique_number();
    if (has_begun)
        hf_event_writer_deinit(&writer);
    hf_rotation_forked(&rotation);
    hf_map_deinit(&named_threads);
    own_samples = 0;
    has_begun = false;
}
