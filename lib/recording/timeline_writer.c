#include "recording/timeline_writer.h"

#include "recording/ring_record.h"

static uint8_t *store_field(uint8_t *next, uint8_t *fields, unsigned field, uint64_t value, uint64_t absent)
{
    if (value == absent)
        return next;
    *fields |= (uint8_t)field;
    return hf_store_varint(next, value);
}

void hf_timeline_write(hf_event_writer *writer, const hf_timeline_event *event)
{
    uint64_t time = event->time;
    uint8_t *next = hf_event_room(writer, &time, 0);
    if (!next)
        return;

    uint8_t *fields = hf_event_store_head(writer, next, event->kind, time);
    *fields = event->of_runtime ? HF_FIELD_OF_RUNTIME : 0;
    next = store_field(fields + 1, fields, HF_FIELD_LANE, event->lane, 0);
    next = store_field(next, fields, HF_FIELD_TASK, event->task, HF_NO_TASK);
    next = store_field(next, fields, HF_FIELD_OTHER, event->other, HF_NO_TASK);
    next = store_field(next, fields, HF_FIELD_NAME, event->name, 0);
    next = store_field(next, fields, HF_FIELD_LOCATION, event->location, 0);
    if (event->span != HF_SPAN_USER || event->duration) {
        *fields |= HF_FIELD_SPAN;
        next = hf_store_varint(hf_store_varint(next, event->span), event->duration);
    }
    if (event->kind == HF_TIMELINE_COUNTER) {
        uint64_t bits;
        memcpy(&bits, &event->value, sizeof bits);
        *fields |= HF_FIELD_VALUE;
        next = hf_store_u64(next, bits);
    }
    hf_event_commit(writer, next);
}

void hf_timeline_write_ring_record(hf_event_writer *writer, uint64_t time, const hf_copied_ring_record *record)
{
    uint8_t body[4 * HF_VARINT_MAX_BYTES + HF_RING_MAX_RECORD_WORDS * 8];
    uint8_t *next = hf_store_varint(hf_store_varint(body, record->ring), record->version);
    next = hf_store_varint(hf_store_varint(next, record->name), record->words[0] >> HF_RING_UNUSED_BITS);
    for (unsigned word = 2; word < hf_ring_record_of(record->words[0]).words; word++)
        next = hf_store_u64(next, record->words[word]);
    hf_event_write_sized(writer, time, HF_EVENT_RING_RECORD, body, (size_t)(next - body));
}

void hf_timeline_write_ring_loss(hf_event_writer *writer, uint64_t time, uint32_t ring)
{
    uint8_t body[HF_VARINT_MAX_BYTES];
    hf_event_write_sized(writer, time, HF_EVENT_RING_LOSS, body, (size_t)(hf_store_varint(body, ring) - body));
}
