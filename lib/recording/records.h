/* The numbers that the writer and the reader of event streams share. docs/file-format.md has the
 * layouts. */
#ifndef HF_RECORDING_RECORDS_H
#define HF_RECORDING_RECORDS_H

#include "recording/chunk.h"

enum {
    HF_CHUNK_PROCESS = HF_CHUNKS_PROCESS,
    HF_CHUNK_MARK,
    HF_CHUNK_NOTE,
    HF_CHUNK_END,
    HF_CHUNK_GC_SETTINGS,
    HF_CHUNK_CHANNEL,
    HF_CHUNK_STANDBY,

    HF_CHUNK_ALLOCATION_CODE = HF_CHUNKS_ALLOCATIONS,
    HF_CHUNK_ALLOCATION_EVENTS,

    HF_CHUNK_CPU_CODE = HF_CHUNKS_CPU,
    HF_CHUNK_CPU_EVENTS,

    /* Their events are those of allocations, all outside the heap. */
    HF_CHUNK_NATIVE_CODE = HF_CHUNKS_NATIVE,
    HF_CHUNK_NATIVE_EVENTS,
};

enum {
    HF_DEFINE_NAME,
    HF_DEFINE_LOCATION,
};

enum {
    HF_EVENT_MINOR,
    HF_EVENT_MAJOR,
    HF_EVENT_EXTERNAL,
    HF_EVENT_PROMOTION,
    HF_EVENT_COLLECTION,
    HF_EVENT_DOMAIN,
    HF_EVENT_CARRIED,

    /* In any stream, the body of an event with this tag or a greater one is length-prefixed, so it can be skipped. */
    HF_EVENT_FIRST_SIZED = 64,
    HF_EVENT_GAUGE = HF_EVENT_FIRST_SIZED,
    HF_EVENT_SURVEY = 72,
};

enum {
    HF_EVENT_COMPLETE_SAMPLE,
    HF_EVENT_INCOMPLETE_SAMPLE,
    HF_EVENT_THREAD = HF_EVENT_FIRST_SIZED,
};

/* A timeline event's tag is its kind. A byte of these bits says which fields follow, in this order. */
enum {
    HF_FIELD_LANE = 1 << 0,
    HF_FIELD_TASK = 1 << 1,
    HF_FIELD_OTHER = 1 << 2,
    HF_FIELD_NAME = 1 << 3,
    HF_FIELD_LOCATION = 1 << 4,
    HF_FIELD_SPAN = 1 << 5, /* its kind, and a duration */
    HF_FIELD_VALUE = 1 << 6,
    HF_FIELD_OF_RUNTIME = 1 << 7, /* has no bytes */
};

enum {
    HF_EVENT_RING_RECORD = HF_EVENT_FIRST_SIZED,
    HF_EVENT_RING_LOSS,
};

enum {
    HF_MAX_STACK_DEPTH = 4096,   /* locations in a stack */
    HF_MAX_INLINED_FRAMES = 256, /* frames in a location */
    HF_MAX_NAME_BYTES = 4096,    /* a longer name is cut */
};

/* The marks that a process leaves when it is told to start or to stop sampling. */
#define HF_MARK_SAMPLING_ON "sampling-on"
#define HF_MARK_SAMPLING_OFF "sampling-off"

#endif
