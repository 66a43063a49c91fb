#include "core/session.h"

#include <stdlib.h>

#include "base/shared_word.h"
#include "core/control.h"
#include "core/stop_signals.h"
#include "recording/notice.h"
#include "recording/options.h"
#include "recording/rotation.h"

enum {
    FLUSH_INTERVAL_MS = 250,
    HEARTBEAT_NS = 750000000,
};

typedef enum {
    IDLE,
    RECORDING,
    PENDING, /* until the first event; in a fork the writer is still the parent's */
    BROKEN,
} session_state;

/* Guarded by the platform's lock. */
static struct {
    session_state state;
    hf_session_program program;
    hf_output output;
    hf_rotation rotation;
    hf_event_writer writer;
    hf_event_writer observers[HF_SESSION_STREAM_COUNT]; /* without a process number until they start */
    uint64_t start_time;
    uint64_t start_unix_ns;
    uint64_t parent_pid; /* noted early for the CPU sampler, whose first event may come after the parent has gone */
    uint64_t forked_from;
    uint64_t heap_bytes;
    uint64_t resident_bytes;
    hf_shared_word stands_by; /* changed under the lock */
    bool has_stood_by;
    hf_shared_word has_sampled;
    bool has_ticker;
    bool has_exit_handler;
    bool has_chosen_contents; /* the program, over the variable */
    bool keeps_contents;
} session;

static void record_gauge(uint64_t resident_bytes)
{
    session.resident_bytes = resident_bytes;
    hf_event_writer_gauge(&session.writer, hf_monotonic_ns(), session.heap_bytes, resident_bytes);
}

/* Without samples, nothing tells how the heaps grow. A survey then has only what the system says, unless it is
 * for a snapshot. */
static void lose_sight_of_heaps(void)
{
    session.heap_bytes = 0;
    hf_surveys_on_growth(UINT64_C(1) << 40);
}

hf_system_memory hf_session_survey(hf_survey_occasion occasion)
{
    if (session.stands_by && occasion == HF_SURVEY_IF_DUE)
        occasion = HF_SURVEY_IF_DUE_FROM_AFAR;
    hf_system_memory system =
        hf_surveys_take(session.state == RECORDING ? &session.writer : NULL, occasion, hf_session_memory());
    if (session.stands_by && occasion == HF_SURVEY_NOW)
        lose_sight_of_heaps();
    return system;
}

void hf_session_gauge(uint64_t heap_bytes)
{
    if (!hf_session_writer())
        return;
    session.heap_bytes = heap_bytes;
    record_gauge(hf_session_survey(HF_SURVEY_IF_DUE).resident);
    if (session.stands_by)
        session.heap_bytes = 0;
}

static void flush_writers(void)
{
    hf_event_writer_flush(&session.writer);
    for (size_t stream = 0; stream < HF_SESSION_STREAM_COUNT; stream++)
        hf_event_writer_flush(&session.observers[stream]);
}

static void drop_writers(void)
{
    hf_event_writer_deinit(&session.writer);
    for (size_t stream = 0; stream < HF_SESSION_STREAM_COUNT; stream++)
        hf_event_writer_deinit(&session.observers[stream]);
}

static void announce_channel(uint64_t time)
{
    const char *path = hf_control_new_path();
    if (path)
        hf_event_writer_channel(&session.writer, time, path);
}

static void tick(void)
{
    hf_control_serve(FLUSH_INTERVAL_MS);
    hf_stop_signals_tend(session.state == RECORDING, FLUSH_INTERVAL_MS);
    hf_platform_lock();
    if (session.state == RECORDING || (session.has_stood_by && hf_session_writer()))
        announce_channel(hf_monotonic_ns());

    /* While a snapshot is being taken, some of the memory may be ours. */
    bool is_due = hf_monotonic_ns() >= session.writer.last_time + HEARTBEAT_NS;
    if (session.state == RECORDING && session.rotation.holds == 0 && (is_due || !session.stands_by)) {
        uint64_t resident_bytes = hf_session_survey(HF_SURVEY_IF_DUE_FROM_AFAR).resident;

        /* An idle process says that it is still there, for those who follow the file as it grows. */
        if (resident_bytes != session.resident_bytes || is_due)
            record_gauge(resident_bytes);
    }
    if (session.state == RECORDING)
        flush_writers();
    hf_platform_unlock();
}

static void start_writer(hf_event_writer *writer, hf_code_resolver resolver, unsigned observes, uint64_t first_id)
{
    hf_process_description process = hf_describe_own_process();
    process.parent_pid = session.parent_pid ? session.parent_pid : hf_parent_process_id();
    process.cpu_period_ns = observes == HF_CHUNKS_CPU && !session.program.cpu_period_ns ? hf_recorder_cpu_period_ns()
                                                                                        : session.program.cpu_period_ns;
    process.samples_independently = session.program.samples_independently;
    process.forked_from = session.forked_from;
    process.first_id = first_id;
    process.unix_ns = session.start_unix_ns;
    process.observes = observes;
    process.sample_rate = observes ? 0 : session.program.sample_rate;
    process.native_rate = session.program.sample_rate;
    process.executable = session.program.executable ? session.program.executable : process.executable;
    process.runtime = session.program.runtime;
    process.gc_settings = session.program.gc_settings;
    hf_event_writer_init(writer, hf_rotation_for_chunks(&session.rotation, hf_unique_number()), resolver,
                         session.start_time, &process);
}

static void open_channel(void)
{
    hf_control_open(&(hf_control_status){
        .pid = hf_process_id(),
        .key = session.writer.output.process,
        .start_time = session.start_time,
        .is_sampling = !session.stands_by,
        .recording = hf_slice_of(hf_output_path(&session.output)),
        .executable = hf_slice_of(hf_own_identity().executable),
    });
    announce_channel(session.start_time);
}

static void begin_process(void)
{
    uint64_t first_id = session.forked_from ? session.writer.next_id : session.program.first_id;
    drop_writers();
    hf_rotation_forked(&session.rotation);
    start_writer(&session.writer, session.program.resolver, session.program.observes, first_id);
    session.state = RECORDING;
    if (session.program.observes)
        return;
    if (session.has_stood_by)
        hf_event_writer_standby(&session.writer, session.start_time);
    open_channel();
    session.has_ticker = session.has_ticker || hf_platform_start_ticker(tick, 0);
    if (!session.has_ticker)
        hf_notice("cannot start a thread; if the program is killed, the end of its recording will be missing");
}

hf_event_writer *hf_session_writer(void)
{
    if (HF_UNLIKELY(session.state == PENDING))
        begin_process();
    if (HF_UNLIKELY(session.state == RECORDING && (session.writer.failed || session.output.failed))) {
        if (!session.output.failed)
            hf_notice("out of memory; recording stops here. A lower rate needs less");
        session.state = BROKEN;
    }
    return session.state == RECORDING ? &session.writer : NULL;
}

hf_event_writer *hf_session_observer(hf_session_stream stream, hf_code_resolver resolver)
{
    static const unsigned observed[HF_SESSION_STREAM_COUNT] = {HF_CHUNKS_TIMELINE, HF_CHUNKS_RINGS, HF_CHUNKS_CPU};
    hf_event_writer *observer = &session.observers[stream];
    if (!hf_session_writer())
        return NULL;
    if (HF_UNLIKELY(!observer->output.process))
        start_writer(observer, resolver, observed[stream], 0);
    session.writer.failed |= observer->failed;
    return observer;
}

bool hf_session_is_sampling(void)
{
    return !hf_shared_load(&session.stands_by);
}

bool hf_session_has_sampled(void)
{
    return hf_shared_load(&session.has_sampled);
}

void hf_session_set_sampling(bool samples)
{
    hf_event_writer *writer = hf_session_writer();
    if (!writer || samples != session.stands_by)
        return;
    uint64_t now = hf_monotonic_ns();
    hf_event_writer_mark(writer, now, hf_slice_of(samples ? HF_MARK_SAMPLING_ON : HF_MARK_SAMPLING_OFF));
    if (!session.has_stood_by)
        hf_event_writer_standby(writer, now);
    hf_shared_store(&session.stands_by, !samples);
    session.has_stood_by = true;
    hf_shared_store(&session.has_sampled, true);
    if (!samples)
        lose_sight_of_heaps();
    hf_control_set_sampling(samples);
}

uint64_t hf_session_process(void)
{
    return session.state == RECORDING || session.state == BROKEN ? session.writer.output.process : 0;
}

bool hf_session_is_fork(void)
{
    return session.forked_from != 0;
}

static uint64_t memory_of(const hf_event_writer *writer)
{
    const hf_code_writer *code = &writer->code;
    return writer->chunk.capacity + code->chunk.capacity + code->names.strings.capacity * sizeof(hf_string) +
           (code->numbers.capacity + code->names.newest_by_hash.capacity) * sizeof(hf_map_entry);
}

uint64_t hf_session_memory(void)
{
    uint64_t bytes = memory_of(&session.writer) + session.program.resolver_bytes;
    for (size_t stream = 0; stream < HF_SESSION_STREAM_COUNT; stream++)
        bytes += memory_of(&session.observers[stream]);
    return bytes;
}

unsigned hf_session_part(void)
{
    return session.rotation.part;
}

hf_output *hf_session_output(void)
{
    return &session.output;
}

bool hf_session_hold_file(void)
{
    hf_event_writer *writer = hf_session_writer();
    if (writer)
        hf_rotation_hold(&session.rotation, writer->output.process,
                         hf_event_writer_boundary(writer, hf_monotonic_ns()));
    if (writer && hf_output_is_usable(&session.output))
        return true;
    if (writer)
        hf_session_release_file();
    return false;
}

void hf_session_release_file(void)
{
    hf_rotation_release(&session.rotation);
}

void hf_session_keep_contents(bool keeps)
{
    hf_platform_lock();
    session.has_chosen_contents = true;
    session.keeps_contents = keeps;
    hf_platform_unlock();
}

/* Another process may have begun this part of the recording, so the file is made private each time. */
bool hf_session_admit_contents(void)
{
    session.keeps_contents = session.keeps_contents && hf_output_make_private(&session.output);
    return session.keeps_contents;
}

static void note_start(void)
{
    session.start_time = hf_monotonic_ns();
    session.start_unix_ns = hf_unix_ns();
    session.parent_pid = session.program.observes ? hf_parent_process_id() : 0;
}

static void in_forked_child(void)
{
    note_start();
    hf_control_close(HF_CONTROL_IN_FORK);
    session.has_ticker = false;
    session.rotation.holds = 0;
    /* A parent that has no number yet stands in with one that names nobody. */
    session.forked_from = session.writer.output.process ? session.writer.output.process : hf_unique_number();
    if (session.state == RECORDING)
        session.state = PENDING;
    if (session.state == BROKEN)
        session.writer.output.process = 0;

    /* No sample would come to make it a process of the recording, so its thread does that at its first tick. */
    if (session.state == PENDING && session.has_stood_by)
        session.has_ticker = hf_platform_start_ticker(tick, 0);
}

hf_error *hf_session_join(const char *path, const hf_session_program *program)
{
    if (!session.has_chosen_contents)
        session.keeps_contents = hf_recorder_switch(HF_VARIABLE_CONTENTS);
    HF_TRY((session.keeps_contents ? hf_output_open_private : hf_output_open)(&session.output, path));
    hf_platform_on_fork(in_forked_child);
    hf_platform_lock();
    session.program = *program;
    session.forked_from = 0;
    session.stands_by = !program->observes && hf_recorder_switch(HF_VARIABLE_STANDBY);
    session.has_stood_by = session.stands_by;
    session.has_sampled = !session.stands_by;
    if (session.stands_by)
        lose_sight_of_heaps();
    session.state = PENDING;
    hf_rotation_init(&session.rotation, &session.output, hf_recorder_max_size(), program->observes != 0);
    note_start();
    hf_platform_unlock();
    return NULL;
}

static hf_error *join_and_begin(const char *path, const hf_session_program *program)
{
    HF_TRY(hf_session_join(path, program));
    if (!session.has_exit_handler)
        session.has_exit_handler = atexit(hf_session_stop) == 0;
    hf_platform_lock();
    hf_session_writer();
    hf_platform_unlock();
    return NULL;
}

hf_error *hf_session_start(const char *path, const hf_session_program *program)
{
    HF_TRY(hf_rotation_set_aside(path, hf_recorder_max_size()));
    HF_TRY(join_and_begin(path, program));
    hf_platform_lock();
    hf_control_sweep();
    hf_platform_unlock();
    return NULL;
}

hf_error *hf_session_start_shared(const char *path, const hf_session_program *program)
{
    if (hf_recorder_switch(HF_VARIABLE_APPEND))
        return join_and_begin(path, program);

    HF_TRY(hf_session_start(path, program));
    hf_environment_set(HF_VARIABLE_FILE, hf_output_path(&session.output));
    hf_environment_set(HF_VARIABLE_APPEND, "1");
    return NULL;
}

void hf_session_flush(void)
{
    hf_platform_lock();
    hf_control_close(HF_CONTROL_BEFORE_EXEC);
    hf_session_survey(HF_SURVEY_AT_END);
    if (session.state == RECORDING)
        flush_writers();
    hf_platform_unlock();
    hf_stop_signals_release();
}

static void end_writers(void)
{
    hf_session_survey(HF_SURVEY_AT_END);
    uint64_t now = hf_monotonic_ns();
    for (size_t stream = 0; stream < HF_SESSION_STREAM_COUNT; stream++) {
        if (session.observers[stream].output.process)
            hf_event_writer_end(&session.observers[stream], now);
    }
    hf_event_writer_end(&session.writer, now);
}

void hf_session_stop(void)
{
    hf_platform_lock();
    if (session.state == RECORDING)
        end_writers();
    hf_control_close(HF_CONTROL_AT_END);
    if (session.state != IDLE) {
        drop_writers();
        hf_rotation_deinit(&session.rotation);
        hf_output_close(&session.output);
    }
    session.state = IDLE;
    hf_platform_unlock();
    hf_stop_signals_release();
}
