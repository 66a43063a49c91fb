#include "ocaml/event_rings.h"

#include "core/function_hook.h"
#include "core/session.h"
#include "ocaml/host.h"
#include "ocaml/ring_file.h"
#include "ocaml/ring_reader.h"
#include "recording/notice.h"
#include "recording/timeline_writer.h"

#define PRESERVE_VARIABLE "OCAML_RUNTIME_EVENTS_PRESERVE"

enum {
    /* A ring of the default size then takes ten million events a second. */
    POLL_INTERVAL_MS = 2,
    /* Two readings of one clock, even on a busy machine, differ by less than two clocks do. */
    SAME_CLOCK_NS = 100000000,
};

/* Guarded by the platform's lock. */
static struct {
    bool is_wanted;
    bool is_ours;     /* they are on only because of us */
    bool is_followed; /* not yet in a fork that has recorded nothing */
    bool has_ticker;
    const void *memory; /* NULL in a fork, until it has found its own rings */
    size_t length;
    hf_ring_reader reader;
    uint64_t clock_offset; /* added to the runtime's times; it may wrap */
    uint64_t start_time;   /* by the runtime's clock */
} rings;

static hf_function_hook fork_hook;
static hf_function_hook start_hook;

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
    bool can_read = rings.memory && rings.is_followed;
    hf_event_writer *writer = can_read ? hf_session_observer(HF_SESSION_RINGS, hf_host.resolver) : NULL;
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

static void give_up(const char *cause)
{
    hf_notice("the timeline lacks the GC, since the runtime's events cannot be read: %s", cause);
    detach();
    rings.is_wanted = false;
}

static void attach(void)
{
    if (!rings.is_wanted || rings.memory)
        return;
    const char *path = hf_host.events.path();
    rings.memory = path ? hf_path_map(path, &rings.length) : NULL;
    if (!rings.memory || !hf_ring_reader_init(&rings.reader, rings.memory, rings.length))
        give_up("their file cannot be mapped; set " HF_RINGS_DIRECTORY_VARIABLE " to a local directory");
}

void hf_event_rings_follow_fork(void)
{
    hf_platform_lock();
    attach();
    rings.is_followed = rings.is_wanted;
    if (rings.is_followed && !rings.has_ticker)
        rings.has_ticker = hf_platform_start_ticker(hf_event_rings_drain, POLL_INTERVAL_MS);
    hf_platform_unlock();
}

static void in_forked_child(void)
{
    rings.has_ticker = false;
    rings.is_followed = false;
    detach();
    if (rings.is_ours && fork_hook.displaced_length == 0)
        hf_ring_file_prepare();
}

/* Their file is still the parent's. */
static void end_rings_of_fork(void)
{
    hf_environment_set(PRESERVE_VARIABLE, "1");
    hf_host.events.initialise();
    ((hf_function)hf_host.optional.caml_runtime_events_destroy)();
    hf_environment_set(PRESERVE_VARIABLE, NULL);
    hf_host.events.initialise();
}

/* Unix.fork gives the child rings of its own here. They are mapped at once, as a daemon closes our descriptors next. */
static void instead_of_post_fork(void)
{
    hf_function original = fork_hook.original;
    hf_function_hook_remove(&fork_hook);
    const char *obstacle = rings.is_ours ? hf_ring_file_prepare() : NULL;
    if (obstacle)
        end_rings_of_fork();
    original();
    hf_function_hook_install(&fork_hook, original, instead_of_post_fork);

    hf_platform_lock();
    rings.is_ours &= !obstacle;
    if (obstacle && rings.is_wanted)
        give_up(obstacle);
    attach();
    hf_platform_unlock();
}

/* A program that starts the rings itself gets new ones, in the place where it expects them. */
static hf_value program_starts_rings(hf_value unit)
{
    hf_function_hook_remove(&start_hook);
    bool was_wanted = rings.is_wanted;
    hf_event_rings_stop();
    if (rings.is_ours) {
        rings.is_ours = false;
        ((hf_function)hf_host.optional.caml_runtime_events_destroy)();
        hf_host.events.initialise();
    }
    hf_host.events.start();
    rings.is_wanted = was_wanted;
    hf_event_rings_follow_fork();
    return unit;
}

/* False if they must stay off. */
static bool take_charge(void)
{
    const char *obstacle = hf_ring_file_prepare();
    if (obstacle) {
        give_up(obstacle);
        return false;
    }
    const hf_optional_symbols *symbols = &hf_host.optional;
    rings.is_ours = true;
    hf_function_hook_install(&fork_hook, (hf_function)symbols->caml_runtime_events_post_fork, instead_of_post_fork);
    hf_function_hook_install(&start_hook, (hf_function)symbols->caml_ml_runtime_events_start,
                             (hf_function)program_starts_rings);
    return true;
}

void hf_event_rings_start(void)
{
    bool is_placed_by_user = hf_environment(HF_RINGS_DIRECTORY_VARIABLE) || hf_environment(PRESERVE_VARIABLE);
    if (!hf_host.events.path() && !is_placed_by_user && !take_charge())
        return;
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
    const char *path = rings.is_ours ? hf_host.events.path() : NULL;
    if (path)
        hf_path_remove(path);
}
