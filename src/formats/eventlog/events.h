/* The framing of GHC's eventlog. All numbers are big-endian.
 *
 * A header gives the payload size of every type of event, so unknown types can be stepped over. An event is a type, a
 * time in nanoseconds, a length if its type has no fixed one, and the payload. */
#ifndef HF_FORMATS_EVENTLOG_EVENTS_H
#define HF_FORMATS_EVENTLOG_EVENTS_H

#include "formats/input.h"

enum {
    HF_GHC_CREATE_THREAD = 0,
    HF_GHC_RUN_THREAD = 1,
    HF_GHC_STOP_THREAD = 2,
    HF_GHC_WAKE_THREAD = 8,
    HF_GHC_GC_START = 9,
    HF_GHC_GC_END = 10,
    HF_GHC_BLOCK = 18,
    HF_GHC_USER_MESSAGE = 19,
    HF_GHC_RUNTIME = 29,
    HF_GHC_ARGUMENTS = 30,
    HF_GHC_PID = 32,
    HF_GHC_PARENT_PID = 33,
    HF_GHC_WALL_CLOCK = 43,
    HF_GHC_THREAD_LABEL = 44,
    HF_GHC_HEAP_ALLOCATED = 49,
    HF_GHC_HEAP_SIZE = 50,
    HF_GHC_HEAP_LIVE = 51,
    HF_GHC_GC_STATS = 53,
    HF_GHC_USER_MARKER = 58,
    HF_GHC_HEAP_PROFILE = 160,
    HF_GHC_COST_CENTRE = 161,
    HF_GHC_CENSUS_BEGIN = 162,
    HF_GHC_BAND_OF_STACK = 163,
    HF_GHC_BAND_OF_LABEL = 164,
    HF_GHC_CENSUS_END = 165,
    HF_GHC_LATE_CENSUS_BEGIN = 166, /* of a biographical profile, all written at the end with their own times */
    HF_GHC_TIME_SAMPLE = 167,
    HF_GHC_TIME_PROFILE = 168,
    HF_GHC_INFO_TABLE = 169,
    HF_GHC_MARK_BEGIN = 200,
    HF_GHC_MARK_END = 201,
    HF_GHC_SYNC_BEGIN = 202,
    HF_GHC_SYNC_END = 203,
    HF_GHC_SWEEP_BEGIN = 204,
    HF_GHC_SWEEP_END = 205,
    HF_GHC_END_OF_DATA = 0xffff,
};

enum {
    HF_GHC_THREAD_FINISHED = 5, /* a stop status */
    HF_GHC_EVENT_HEAD_BYTES = 10,
    HF_GHC_UNDECLARED = 0,
    HF_GHC_VARIABLE = 0x10000,
};

/* By type: HF_GHC_UNDECLARED, HF_GHC_VARIABLE, or one more than the payload's size. */
typedef struct {
    uint32_t of_type[0x10000];
} hf_ghc_sizes;

/* Fills in zeroed sizes, and gives the offset of the first event. */
hf_error *hf_ghc_read_header(hf_input *input, hf_ghc_sizes *sizes, uint64_t *data_offset_out) HF_MUST_USE;

static inline uint64_t hf_ghc_load(const uint8_t *bytes, unsigned width)
{
    uint64_t high = (uint64_t)bytes[0] << 8 | bytes[1];
    if (width == 2)
        return high;
    high = (uint64_t)bytes[0] << 24 | (uint64_t)bytes[1] << 16 | (uint64_t)bytes[2] << 8 | bytes[3];
    if (width == 4)
        return high;
    return high << 32 | (uint64_t)bytes[4] << 24 | (uint64_t)bytes[5] << 16 | (uint64_t)bytes[6] << 8 | bytes[7];
}

/* A number of 2, 4 or 8 bytes. */
static inline uint64_t hf_ghc_number(hf_cursor *cursor, unsigned width)
{
    const uint8_t *bytes = hf_cursor_bytes(cursor, width);
    return bytes ? hf_ghc_load(bytes, width) : 0;
}

/* What is left of a payload, without a final NUL. */
hf_slice hf_ghc_rest(hf_cursor *payload);

typedef struct {
    unsigned type;
    uint64_t time;
    hf_cursor payload; /* lasts until the walker moves on */
} hf_ghc_event;

/* Steps through the events between two offsets. Zeroed but for the first two fields, it has none. */
typedef struct {
    hf_input *input;
    const hf_ghc_sizes *sizes;
    uint64_t end;
    hf_cursor view;
    hf_buffer storage;
} hf_ghc_walker;

void hf_ghc_walker_deinit(hf_ghc_walker *walker);
void hf_ghc_walker_seek(hf_ghc_walker *walker, uint64_t offset, uint64_t end);

/* False, without moving, if the view does not start with a whole event of a declared type. */
static inline bool hf_ghc_walker_take(hf_ghc_walker *walker, hf_ghc_event *event)
{
    const uint8_t *start = walker->view.next;
    size_t remaining = hf_cursor_remaining(&walker->view);
    if (HF_UNLIKELY(remaining < HF_GHC_EVENT_HEAD_BYTES))
        return false;

    event->type = (unsigned)hf_ghc_load(start, 2);
    uint32_t declared = walker->sizes->of_type[event->type];
    size_t head = HF_GHC_EVENT_HEAD_BYTES;
    size_t size = (size_t)declared - 1;
    if (declared == HF_GHC_VARIABLE) {
        head += 2;
        size = remaining >= head ? (size_t)hf_ghc_load(start + HF_GHC_EVENT_HEAD_BYTES, 2) : 0;
    }
    if (HF_UNLIKELY(declared == HF_GHC_UNDECLARED || head + size > remaining))
        return false;

    event->time = hf_ghc_load(start + 2, 8);
    walker->view.next += head + size;
    event->payload = (hf_cursor){start + head, walker->view.next, hf_cursor_offset(&walker->view)};
    return true;
}

/* Moves the view up to the walker's place, so that any event that starts there is whole in it. */
hf_error *hf_ghc_walker_refill(hf_ghc_walker *walker) HF_MUST_USE;

/* `*found_out` is false at the end, at an event that is cut and at one of an undeclared type. */
static inline hf_error *hf_ghc_walker_next(hf_ghc_walker *walker, hf_ghc_event *event, bool *found_out)
{
    *found_out = hf_ghc_walker_take(walker, event);
    if (*found_out || walker->view.end_offset >= walker->end)
        return NULL;
    HF_TRY(hf_ghc_walker_refill(walker));
    *found_out = hf_ghc_walker_take(walker, event);
    return NULL;
}

#endif
