/* Writes timeline events, through an event writer that observes. */
#ifndef HF_RECORDING_TIMELINE_WRITER_H
#define HF_RECORDING_TIMELINE_WRITER_H

#include "model/timeline.h"
#include "recording/event_writer.h"

/* For an observer of HF_CHUNKS_TIMELINE. The event's time is the monotonic clock's, and its name and location are the
 * writer's numbers, from hf_code_writer_name and hf_code_writer_number. Its process is not used. */
void hf_timeline_write(hf_event_writer *writer, const hf_timeline_event *event);

/* A record as it lies in a Runtime_events ring. */
typedef struct {
    uint32_t ring;
    unsigned version; /* OCaml's, as 503 for 5.3 */
    uint32_t name;    /* the writer's number for a user event's name */
    const uint64_t *words;
} hf_copied_ring_record;

/* For an observer of HF_CHUNKS_RINGS. `time` is by the monotonic clock, which the record's own need not be. */
void hf_timeline_write_ring_record(hf_event_writer *writer, uint64_t time, const hf_copied_ring_record *record);
void hf_timeline_write_ring_loss(hf_event_writer *writer, uint64_t time, uint32_t ring);

#endif
