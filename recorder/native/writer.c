#include "native/writer.h"

#include <stdatomic.h>

#include "core/session.h"
#include "cpu/naming.h"
#include "cpu/objects.h"
#include "model/events.h"
#include "native/ledger.h"
#include "native/loader.h"

static const hf_objects *named_objects; /* those that the writer's locations are of */
static atomic_bool is_broken;
static _Atomic uint64_t memory;

hf_error *hf_native_writer_start(const char *path, double rate)
{
    hf_session_program program = {
        .sample_rate = rate, .first_id = 1, .resolver = {hf_naming_resolve}, .observes = HF_CHUNKS_NATIVE};
    HF_TRY(hf_session_join(path, &program));
    hf_naming_init();

    /* Even a process without samples says that it was sampled. */
    hf_platform_lock();
    hf_session_writer();
    hf_platform_unlock();
    return NULL;
}

static void write_event(const hf_native_event *event)
{
    hf_event_writer *writer = hf_session_writer();
    is_broken = !writer;
    if (!writer)
        return;
    if (event->samples == 0) {
        hf_event_writer_collection(writer, event->time, event->id);
        return;
    }

    /* A fork goes on from the ledger's ids, which may be ahead of what its parent had written. */
    if (writer->next_id != event->id) {
        hf_event_writer_flush(writer);
        writer->next_id = event->id;
    }
    uint64_t words = (event->bytes + sizeof(uintptr_t) - 1) / sizeof(uintptr_t);
    hf_event_writer_allocation(
        writer, event->time,
        &(hf_sampled_block){words, event->samples, HF_HEAP_EXTERNAL, .stack = event->stack, .depth = event->depth});
}

static bool is_unloaded(uintptr_t key)
{
    const hf_object *before = hf_objects_find(named_objects, key);
    const hf_object *now = hf_objects_find(hf_objects_current(), key);
    return before && !(now && hf_objects_are_same(before, now));
}

/* Another library may come to lie at the same addresses. */
static void forget_unloaded_code(void)
{
    hf_event_writer *writer = hf_session_process() ? hf_session_writer() : NULL;
    if (!writer || !named_objects || named_objects->unloads == hf_objects_current()->unloads)
        return;

    hf_u64_vector keys = {0};
    hf_error *error = NULL;
    size_t position = 0;
    for (const hf_map_entry *entry; !error && (entry = hf_map_next(&writer->code.numbers, &position));)
        error = is_unloaded(entry->key) ? hf_vector_push(&keys, entry->key) : NULL;
    for (size_t index = 0; index < keys.count; index++)
        hf_map_remove(&writer->code.numbers, keys.items[index], NULL);
    writer->failed |= error != NULL;
    hf_error_destroy(error);
    hf_vector_deinit(&keys);
}

static void write_queued(void)
{
    hf_platform_lock();
    forget_unloaded_code();
    bool has_lost = hf_ledger_drain(write_event);

    /* What a library allocated as it was being closed has just been given locations without names. */
    forget_unloaded_code();
    named_objects = hf_objects_current();

    hf_event_writer *writer = hf_session_process() ? hf_session_writer() : NULL;
    if (writer && has_lost)
        hf_event_writer_note(writer, 0, "some samples of C's memory were lost, for want of room to keep them");
    if (writer)
        hf_event_writer_flush(writer);
    memory = hf_session_memory() + hf_naming_memory();
    hf_platform_unlock();
}

void hf_native_writer_flush(bool is_patient)
{
    hf_loader_hold(write_queued, is_patient);
}

bool hf_native_writer_is_broken(void)
{
    return is_broken;
}

uint64_t hf_native_writer_memory(void)
{
    return memory;
}
