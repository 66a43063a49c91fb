#include "ocaml/event_rings.h"

#include "core/session.h"
#include "ocaml/host.h"
#include "ocaml/ring_reader.h"
#include "recording/notice.h"
#include "recording/options.h"
#include "recording/timeline_writer.h"

#define DIRECTORY_VARIABLE "OCAML_RUNTIME_EVENTS_DIR"

enum {
    /* A ring of the default size then takes ten million events a second. */
    POLL_INTERVAL_MS = 2,
    /* Two readings of one clock, even on a busy machine, differ by less than two clocks do. */
    SAME_CLOCK_NS = 100000000,
};

/* Guarded by the platform's lock. */
static struct {
    bool is_wanted;
    bool has_ticker;
    const void *memory; /* NULL in a fork, until it has found its own rings */
    size_t length;
    hf_ring_reader reader;
    uint64_t clock_offset; /* added to the runtime's times; it may wrap */
    uint64_t start_time;   /* by the runtime's clock */
    hf_buffer directory;   /* empty unless we chose it */
} rings;

static void write_record(void *context, const hf_ring_item *item)
{
    hf_event_writer *writer = context;
    if (item->time < rings.start_time)
        return;
    uint64_t time = item->time + rings.clock_offset;
    if (item->follows_loss)
        hf_timeline_write_ring_loss(writer, time, item->ring);
    hf_copied_ring_record record = {
        .ring = item->ring,
        .version = hf_host.runtime.layout.version,
        .name = item->name.length ? hf_code_writer_name(&writer->code, item->name) : 0,
        .words = item->words,
    };
    hf_timeline_write_ring_record(writer, time, &record);
}

void hf_event_rings_drain(void)
{
    hf_platform_lock();
    hf_event_writer *writer = rings.memory ? hf_session_observer(HF_SESSION_RINGS, hf_host.resolver) : NULL;
    if (writer)
        hf_ring_reader_poll(&rings.reader, hf_monotonic_ns() - rings.clock_offset, write_record, writer);
    hf_platform_unlock();
}

static void detach(void)
{
    if (rings.memory)
        hf_path_unmap(rings.memory, rings.length);
    hf_ring_reader_deinit(&rings.reader);
    rings.memory = NULL;
}

static bool attach(const char *path)
{
    rings.memory = path ? hf_path_map(path, &rings.length) : NULL;
    if (!rings.has_ticker)
        rings.has_ticker = hf_platform_start_ticker(hf_event_rings_drain, POLL_INTERVAL_MS);
    return rings.memory && hf_ring_reader_init(&rings.reader, rings.memory, rings.length);
}

void hf_event_rings_follow_fork(void)
{
    hf_platform_lock();
    if (rings.is_wanted && !rings.memory && !attach(hf_host.events.path())) {
        hf_notice("cannot read the runtime's events, so the timeline lacks the GC; set " DIRECTORY_VARIABLE
                  " to a local directory");
        detach();
        rings.is_wanted = false;
    }
    hf_platform_unlock();
}

/* By default the runtime puts its file in the current directory, and aborts the program if it cannot, also in every
 * fork. It reads the variable only in its initialisation, which is harmless to repeat. */
static void choose_directory(void)
{
    const char *scratch = hf_recorder_variable(HF_VARIABLE_SCRATCH);
    const char *recording = hf_output_path(hf_session_output());
    rings.directory.length = 0;
    if (scratch && hf_output_state_of(scratch) != HF_OUTPUT_ABSENT) {
        hf_buffer_append_text(&rings.directory, scratch);
    } else if (hf_output_state_of(recording) == HF_OUTPUT_FILLED_FILE) {
        size_t length = strlen(recording);
        while (length > 0 && !strchr("/\\", recording[length - 1]))
            length--;
        hf_buffer_append(&rings.directory, recording, length);
    }
    if (!hf_buffer_text(&rings.directory)[0])
        return;
    hf_environment_set(DIRECTORY_VARIABLE, hf_buffer_text(&rings.directory));
    hf_host.events.initialise();
    hf_environment_set(DIRECTORY_VARIABLE, NULL);
}

static void in_forked_child(void)
{
    rings.has_ticker = false;
    detach();
    /* A daemon outlives the scratch directory of `holdfast run`. */
    if (rings.directory.length > 0 && hf_output_state_of(hf_buffer_text(&rings.directory)) == HF_OUTPUT_ABSENT)
        choose_directory();
}

static bool is_placed_by_user(void)
{
    return hf_environment(DIRECTORY_VARIABLE) || hf_environment("OCAML_RUNTIME_EVENTS_PRESERVE");
}

void hf_event_rings_start(void)
{
    if (!hf_host.events.path() && !is_placed_by_user())
        choose_directory();
    hf_platform_on_fork(in_forked_child);

    uint64_t start_time = hf_host.events.now();
    uint64_t offset = hf_monotonic_ns() - start_time;
    hf_host.events.start();
    hf_platform_lock();
    rings.start_time = start_time;
    rings.clock_offset = offset < SAME_CLOCK_NS ? 0 : offset;
    rings.is_wanted = true;
    hf_platform_unlock();
    hf_event_rings_follow_fork();
}

void hf_event_rings_stop(void)
{
    hf_event_rings_drain();
    hf_platform_lock();
    rings.is_wanted = false;
    detach();
    hf_platform_unlock();
}

void hf_event_rings_remove_file(void)
{
    const char *path = rings.directory.length > 0 ? hf_host.events.path() : NULL;
    if (path)
        hf_path_remove(path);
}
