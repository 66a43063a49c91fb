/* Reads one kind of event stream from every process of a recording, merged by time.
 *
 * A stream is a process's chunks of two types: code (code_reader.h) and events. recording/event_codec.h has the layout.
 * Only the streams that are under way hold memory. */
#ifndef HF_FORMATS_RECORDING_STREAMS_H
#define HF_FORMATS_RECORDING_STREAMS_H

#include "formats/recording/code_reader.h"

typedef struct {
    uint32_t process;
    uint8_t tag;
    uint64_t time;
    hf_cursor cursor; /* at the event's body; if it fails, the rest of the chunk is skipped with a warning */
    hf_code_reader code;
    hf_u32_vector stack; /* the last one read from this chunk */
    void *state;         /* the kind's own: zeroed at first */
} hf_event_stream;

typedef struct hf_stream_kind {
    uint16_t code_type;
    uint16_t events_type;
    const char *what; /* for warnings, such as "allocation events" */
    size_t state_size;
    bool skip_code;

    /* Reads a chunk's preamble. May be NULL. */
    void (*begin_chunk)(hf_event_stream *stream);

    /* Reads one event's body. For a tag from HF_EVENT_FIRST_SIZED on, the cursor covers just the body, and an unknown
     * one needs no action. */
    hf_error *(*event)(void *context, hf_event_stream *stream);

    /* At a process's last sign of life, if another one's comes later. May be NULL. */
    hf_error *(*end)(void *context, uint32_t process, uint64_t time);

    /* Another kind, whose streams are merged with these; or NULL. */
    const struct hf_stream_kind *also;
} hf_stream_kind;

#define HF_EVERY_PROCESS UINT32_MAX

hf_error *hf_recording_read_streams(hf_recording *recording, const hf_stream_kind *kind, uint32_t process,
                                    void *context) HF_MUST_USE;

/* Reads a stack, with the profile's locations. `shared` is relative to this stream. */
hf_error *hf_event_stream_stack(hf_event_stream *stream, hf_stack *stack_out) HF_MUST_USE;

#endif
