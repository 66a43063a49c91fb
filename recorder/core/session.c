#include "core/session.h"

#include <stdlib.h>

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
    FORKED, /* the writer is still the parent's */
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
    uint64_t forked_from;
    uint64_t heap_bytes;
    uint64_t resident_bytes;
    bool has_ticker;
    bool has_exit_handler;
} session;

static void record_gauge(uint64_t resident_bytes)
{
    session.resident_bytes = resident_bytes;
    hf_event_writer_gauge(&session.writer, hf_monotonic_ns(), session.heap_bytes, resident_bytes);
}

void hf_session_gauge(uint64_t heap_bytes)
{
    if (!hf_session_writer())
        return;
    session.heap_bytes = heap_bytes;
    record_gauge(hf_platform_resident_bytes());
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

static void tick(void)
{
    hf_platform_lock();
    if (session.state == RECORDING) {
        uint64_t resident_bytes = hf_platform_resident_bytes();
        /* An idle process says that it is still there, for those who follow the file as it grows. */
        if (resident_bytes != session.resident_bytes || hf_monotonic_ns() >= session.writer.last_time + HEARTBEAT_NS)
            record_gauge(resident_bytes);
        flush_writers();
    }
    hf_platform_unlock();
}

static void start_writer(hf_event_writer *writer, hf_code_resolver resolver, unsigned observes, uint64_t first_id)
{
    hf_process_description process = hf_describe_own_process();
    process.forked_from = session.forked_from;
    process.first_id = first_id;
    process.unix_ns = session.start_unix_ns;
    process.observes = observes;
    process.sample_rate = observes ? 0 : session.program.sample_rate;
    process.runtime = session.program.runtime;
    process.gc_settings = session.program.gc_settings;
    hf_event_writer_init(writer, hf_rotation_for_chunks(&session.rotation, hf_unique_number()), resolver,
                         session.start_time, &process);
}

static void begin_process(uint64_t forked_from, uint64_t first_id)
{
    session.forked_from = forked_from;
    start_writer(&session.writer, session.program.resolver, 0, first_id);
    session.state = RECORDING;
    if (!session.has_ticker)
        session.has_ticker = hf_platform_start_ticker(tick, FLUSH_INTERVAL_MS);
    if (!session.has_ticker)
        hf_notice("cannot start a thread; if the program is killed, the end of its recording will be missing");
}

static void begin_forked_process(void)
{
    uint64_t parent = session.writer.output.process;
    uint64_t next_id = session.writer.next_id;
    drop_writers();
    hf_rotation_forked(&session.rotation);
    begin_process(parent, next_id);
}

hf_event_writer *hf_session_writer(void)
{
    if (HF_UNLIKELY(session.state == FORKED))
        begin_forked_process();
    if (HF_UNLIKELY(session.state == RECORDING && (session.writer.failed || session.output.failed))) {
        if (!session.output.failed)
            hf_notice("out of memory; recording stops here. A lower rate needs less");
        session.state = BROKEN;
    }
    return session.state == RECORDING ? &session.writer : NULL;
}

hf_event_writer *hf_session_observer(hf_session_stream stream, hf_code_resolver resolver)
{
    hf_event_writer *observer = &session.observers[stream];
    if (!hf_session_writer())
        return NULL;
    if (HF_UNLIKELY(!observer->output.process))
        start_writer(observer, resolver, stream == HF_SESSION_RINGS ? HF_CHUNKS_RINGS : HF_CHUNKS_TIMELINE, 0);
    session.writer.failed |= observer->failed;
    return observer;
}

uint64_t hf_session_process(void)
{
    return session.state == RECORDING || session.state == BROKEN ? session.writer.output.process : 0;
}

static uint64_t memory_of(const hf_event_writer *writer)
{
    const hf_code_writer *code = &writer->code;
    return writer->chunk.capacity + code->chunk.capacity + code->names.strings.capacity * sizeof(hf_string) +
           (code->numbers.capacity + code->names.newest_by_hash.capacity) * sizeof(hf_map_entry);
}

uint64_t hf_session_memory(void)
{
    uint64_t bytes = memory_of(&session.writer);
    for (size_t stream = 0; stream < HF_SESSION_STREAM_COUNT; stream++)
        bytes += memory_of(&session.observers[stream]);
    return bytes;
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

static void note_start(void)
{
    session.start_time = hf_monotonic_ns();
    session.start_unix_ns = hf_unix_ns();
}

static void in_forked_child(void)
{
    note_start();
    session.has_ticker = false;
    session.rotation.holds = 0;
    if (session.state == RECORDING)
        session.state = FORKED;
    if (session.state == BROKEN)
        session.writer.output.process = 0;
}

static hf_error *join(const char *path, const hf_session_program *program)
{
    HF_TRY(hf_output_open(&session.output, path));
    hf_platform_on_fork(in_forked_child);
    if (!session.has_exit_handler)
        session.has_exit_handler = atexit(hf_session_stop) == 0;

    hf_platform_lock();
    session.program = *program;
    hf_rotation_init(&session.rotation, &session.output, hf_recorder_max_size(), false);
    note_start();
    begin_process(0, program->first_id);
    hf_platform_unlock();
    return NULL;
}

hf_error *hf_session_start(const char *path, const hf_session_program *program)
{
    HF_TRY(hf_rotation_set_aside(path, hf_recorder_max_size()));
    return join(path, program);
}

hf_error *hf_session_start_shared(const char *path, const hf_session_program *program)
{
    if (hf_recorder_switch(HF_VARIABLE_APPEND))
        return join(path, program);

    HF_TRY(hf_session_start(path, program));
    hf_environment_set(HF_VARIABLE_FILE, hf_output_path(&session.output));
    hf_environment_set(HF_VARIABLE_APPEND, "1");
    return NULL;
}

void hf_session_flush(void)
{
    hf_platform_lock();
    if (session.state == RECORDING)
        flush_writers();
    hf_platform_unlock();
}

static void end_writers(void)
{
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
    if (session.state != IDLE) {
        drop_writers();
        hf_rotation_deinit(&session.rotation);
        hf_output_close(&session.output);
    }
    session.state = IDLE;
    hf_platform_unlock();
}
