#include "formats/runtime_events/decoder.h"

#include <stdio.h>

#include "formats/runtime_events/names.h"

void hf_ring_decoder_deinit(hf_ring_decoder *decoder)
{
    hf_eio_deinit(&decoder->eio);
}

static hf_error *emit_counter(hf_timeline_output *output, hf_slice name, double value, bool of_runtime)
{
    hf_timeline_event counter = {
        .kind = HF_TIMELINE_COUNTER, .task = HF_NO_TASK, .other = HF_NO_TASK, .value = value, .of_runtime = of_runtime};
    return hf_timeline_emit(output, counter, name);
}

/* A number from a later runtime stays a number. */
static hf_slice known_or_numbered(const char *name, const char *kind, unsigned number, char (*storage)[32])
{
    if (name)
        return hf_slice_of(name);
    snprintf(*storage, sizeof *storage, "%s_%u", kind, number);
    return hf_slice_of(*storage);
}

static hf_error *decode_runtime(const hf_ring_decoder *decoder, hf_timeline_output *output, hf_ring_record record,
                                hf_cursor *payload)
{
    char storage[32];
    hf_slice name;
    switch (record.type) {
    case HF_RING_LIFECYCLE:
        name = known_or_numbered(hf_runtime_lifecycle_name(record.id), "lifecycle", record.id, &storage);
        return hf_timeline_emit_tasks(output, HF_TIMELINE_NOTE, HF_NO_TASK, HF_NO_TASK, name);
    case HF_RING_PHASE_BEGIN:
    case HF_RING_PHASE_END:
        name = known_or_numbered(hf_runtime_phase_name(decoder->version, record.id), "phase", record.id, &storage);
        return hf_timeline_emit_span(output, record.type == HF_RING_PHASE_BEGIN, hf_runtime_phase_kind(name),
                                     HF_NO_TASK, name);
    case HF_RING_COUNTER:
        name = known_or_numbered(hf_runtime_counter_name(record.id), "counter", record.id, &storage);
        return emit_counter(output, name, (double)(int64_t)hf_cursor_u64(payload), true);
    default:
        return hf_timeline_emit_tasks(output, HF_TIMELINE_OTHER, HF_NO_TASK, HF_NO_TASK, HF_NO_NAME);
    }
}

static hf_slice eio_kind_name(uint8_t kind)
{
    static const char *const names[] = {
        [0] = "choose", [1] = "pick", [2] = "join",     [3] = "switch",     [4] = "protect", [5] = "sub",
        [6] = "root",   [7] = "any",  [15] = "promise", [16] = "semaphore", [18] = "stream", [19] = "mutex",
    };
    return hf_slice_of(kind < HF_COUNT(names) && names[kind] ? names[kind] : "object");
}

/* False if the record is not one of Eio's. */
static bool parse_eio(hf_ring_record record, hf_slice name, hf_cursor payload, hf_eio_event *event)
{
    /* A letter of `fields` for each: id, context, kind, text. */
    static const struct {
        const char *name;
        hf_eio_kind kind;
        const char *fields;
    } layouts[] = {
        {"eio.fiber", HF_EIO_FIBER, "i"},
        {"eio.suspend_fiber", HF_EIO_SUSPEND_FIBER, "t"},
        {"eio.suspend_domain", HF_EIO_SLEEP, ""},
        {"eio.create_fiber", HF_EIO_CREATE_FIBER, "ic"},
        {"eio.create_cc", HF_EIO_CREATE_CONTEXT, "ik"},
        {"eio.create_obj", HF_EIO_CREATE_OBJECT, "ik"},
        {"eio.exit_fiber", HF_EIO_EXIT_FIBER, "i"},
        {"eio.exit_cc", HF_EIO_EXIT_CONTEXT, ""},
        {"eio.try_get", HF_EIO_TRY_GET, "i"},
        {"eio.get", HF_EIO_GET, "i"},
        {"eio.put", HF_EIO_PUT, "i"},
        {"eio.name", HF_EIO_NAME, "it"},
        {"eio.error", HF_EIO_ERROR, "it"},
        {"eio.log", HF_EIO_LOG, "t"},
        {"eio.enter_span", HF_EIO_ENTER_SPAN, "t"},
        {"eio.exit_span", HF_EIO_EXIT_SPAN, ""},
        {"eio.domain_spawn", HF_EIO_DOMAIN_SPAWN, "i"},
    };
    size_t index = hf_slice_starts_with(name, "eio.") ? 0 : HF_COUNT(layouts);
    while (index < HF_COUNT(layouts) && !hf_slice_equals(name, layouts[index].name))
        index++;
    if (index == HF_COUNT(layouts))
        return false;

    *event = (hf_eio_event){.kind = layouts[index].kind, .text = HF_NO_NAME};
    if (event->kind == HF_EIO_SLEEP && record.type == HF_RING_USER_END)
        event->kind = HF_EIO_WAKE;
    for (const char *field = layouts[index].fields; *field; field++) {
        if (*field == 'i')
            event->id = hf_cursor_u64(&payload);
        else if (*field == 'c')
            event->context = hf_cursor_u64(&payload);
        else if (*field == 'k')
            event->text = eio_kind_name(hf_cursor_u8(&payload));
        else
            event->text = (hf_slice){(const char *)payload.next, hf_cursor_remaining(&payload)};
    }
    return !payload.problem;
}

/* A custom payload is padded like an OCaml string: its last byte counts the other bytes of padding. */
static hf_cursor without_padding(hf_cursor payload)
{
    size_t length = hf_cursor_remaining(&payload);
    size_t padding = length ? (size_t)payload.end[-1] + 1 : 0;
    return hf_cursor_part(&payload, length - HF_MIN(padding, length));
}

hf_error *hf_ring_decode(hf_ring_decoder *decoder, hf_timeline_output *output, hf_ring_record record, hf_slice name,
                         hf_cursor payload)
{
    if (!record.is_user)
        return decode_runtime(decoder, output, record, &payload);
    if (record.type == HF_RING_USER_CUSTOM)
        payload = without_padding(payload);

    hf_eio_event event;
    if (parse_eio(record, name, payload, &event))
        return hf_eio_emit(&decoder->eio, output, &event);

    uint64_t fiber = hf_eio_running(&decoder->eio, output->lane);
    if (record.type == HF_RING_USER_BEGIN || record.type == HF_RING_USER_END)
        return hf_timeline_emit_span(output, record.type == HF_RING_USER_BEGIN, HF_SPAN_USER, fiber, name);
    if (record.type == HF_RING_USER_INT)
        return emit_counter(output, name, (double)(int64_t)hf_cursor_u64(&payload), false);
    return hf_timeline_emit_tasks(output, HF_TIMELINE_NOTE, fiber, HF_NO_TASK, name);
}

hf_error *hf_ring_decode_loss(hf_ring_decoder *decoder, hf_timeline_output *output)
{
    hf_eio_forget(&decoder->eio, output->lane);
    return hf_timeline_emit_tasks(output, HF_TIMELINE_LOST, HF_NO_TASK, HF_NO_TASK, HF_NO_NAME);
}
