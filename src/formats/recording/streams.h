/* Reads one kind of event stream from every process of a recording, merged by time.
 *
 * A stream is a process's chunks of two types: code (code_reader.h) and events. recording/event_codec.h has the layout.
 * Only the streams that are under way hold memory.
 *
 * A process that is not running ends at its last sign of life. If it shows another after all, or if a stream gains an
 * event before one that has been delivered, a reading that has resumed is overtaken. */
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

/* How far the streams of one kind have been read. A zeroed one is at the start. */
typedef struct {
    hf_vector(struct hf_stream_reader) readers;
    uint64_t reached; /* the time of the last step */
    uint64_t lost_definitions;
} hf_stream_place;

void hf_stream_place_deinit(hf_stream_place *place);

/* Moves `place` on, as far as the bookmark allows. Without a bookmark it reads to the end, and cannot go on. */
hf_error *hf_recording_read_streams(hf_recording *recording, const hf_stream_kind *kind, uint32_t process,
                                    hf_bookmark *bookmark, hf_stream_place *place, void *context) HF_MUST_USE;

/* Reads a stack, with the profile's locations. `shared` is relative to this stream. */
hf_error *hf_event_stream_stack(hf_event_stream *stream, hf_stack *stack_out) HF_MUST_USE;

#endif
