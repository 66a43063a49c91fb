#include "core/session.h"

#include <stdlib.h>

#include "core/notice.h"
#include "core/options.h"

enum {
    FLUSH_INTERVAL_MS = 250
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
    hf_event_writer writer;
    uint64_t heap_bytes;
    uint64_t resident_bytes;
    bool has_ticker;
    bool has_exit_handler;
} session;

static void record_gauge(uint64_t resident_bytes)
{
    session.resident_bytes = resident_bytes;
    hf_event_writer_gauge(&session.writer, hf_platform_monotonic_ns(), session.heap_bytes, resident_bytes);
}

void hf_session_gauge(uint64_t heap_bytes)
{
    if (!hf_session_writer())
        return;
    session.heap_bytes = heap_bytes;
    record_gauge(hf_platform_resident_bytes());
}

static void tick(void)
{
    hf_platform_lock();
    if (session.state == RECORDING) {
        uint64_t resident_bytes = hf_platform_resident_bytes();
        if (resident_bytes != session.resident_bytes)
            record_gauge(resident_bytes);
        hf_event_writer_flush(&session.writer);
    }
    hf_platform_unlock();
}

static void begin_process(uint64_t forked_from, uint64_t first_id)
{
    hf_platform_identity identity = {0};
    hf_platform_identify(&identity);
    hf_process_description process = {
        .pid = identity.pid,
        .parent_pid = identity.parent_pid,
        .forked_from = forked_from,
        .first_id = first_id,
        .unix_ns = hf_platform_unix_ns(),
        .sample_rate = session.program.sample_rate,
        .word_size = 8 * sizeof(void *),
        .executable = hf_buffer_text(&identity.executable),
        .command_line = hf_buffer_text(&identity.command_line),
        .host = hf_buffer_text(&identity.host),
        .runtime = session.program.runtime,
        .gc_settings = session.program.gc_settings,
    };
    hf_event_writer_init(&session.writer, hf_output_for_chunks(&session.output, hf_platform_unique_number()),
                         session.program.resolver, hf_platform_monotonic_ns(), &process);
    hf_buffer_deinit(&identity.executable);
    hf_buffer_deinit(&identity.command_line);
    hf_buffer_deinit(&identity.host);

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
    hf_event_writer_deinit(&session.writer);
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

uint64_t hf_session_process(void)
{
    return session.state == RECORDING || session.state == BROKEN ? session.writer.output.process : 0;
}

hf_output *hf_session_output(void)
{
    return &session.output;
}

static void in_forked_child(void)
{
    session.has_ticker = false;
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
    begin_process(0, program->first_id);
    hf_platform_unlock();
    return NULL;
}

hf_error *hf_session_start(const char *path, const hf_session_program *program)
{
    HF_TRY(hf_output_set_aside(path));
    return join(path, program);
}

hf_error *hf_session_start_shared(const char *path, const hf_session_program *program)
{
    if (hf_recorder_switch(HF_VARIABLE_APPEND))
        return join(path, program);

    HF_TRY(hf_session_start(path, program));
    hf_platform_set_variable(HF_VARIABLE_FILE, hf_output_path(&session.output));
    hf_platform_set_variable(HF_VARIABLE_APPEND, "1");
    return NULL;
}

void hf_session_flush(void)
{
    hf_platform_lock();
    if (session.state == RECORDING)
        hf_event_writer_flush(&session.writer);
    hf_platform_unlock();
}

void hf_session_stop(void)
{
    hf_platform_lock();
    if (session.state == RECORDING)
        hf_event_writer_end(&session.writer, hf_platform_monotonic_ns());
    if (session.state != IDLE) {
        hf_event_writer_deinit(&session.writer);
        hf_output_close(&session.output);
    }
    session.state = IDLE;
    hf_platform_unlock();
}
