/* The allocations, promotions and collections of one domain, decoded a packet at a time. */
#ifndef HF_FORMATS_MEMTRACE_STREAM_H
#define HF_FORMATS_MEMTRACE_STREAM_H

#include "formats/memtrace/trace.h"

typedef struct hf_memtrace_stream hf_memtrace_stream;

/* An event's place in the replay: by time, then by its packet's offset. */
typedef struct {
    uint64_t time;
    uint64_t offset;
} hf_memtrace_turn;

/* The turn of a stream that has ended. */
#define HF_MEMTRACE_NEVER ((hf_memtrace_turn){UINT64_MAX, UINT64_MAX})

/* What the streams of one replay share. */
typedef struct {
    hf_memtrace_trace *trace;
    const hf_sink *sink;
    uint32_t last_domain; /* of the last allocation */
    uint64_t latest_time; /* of any event so far */
    uint64_t samples;     /* one for each allocation of the packets so far, and those of the long form */
    bool warned_of_clock;
    bool warned_of_code;
} hf_memtrace_playback;

/* The caller destroys `*stream_out` also after a failure. */
hf_error *hf_memtrace_stream_create(hf_memtrace_playback *playback, uint32_t domain,
                                    hf_memtrace_stream **stream_out) HF_MUST_USE;
void hf_memtrace_stream_destroy(hf_memtrace_stream *stream);

/* Delivers the events whose turn comes before `limit`, and gives the turn of the next. */
hf_error *hf_memtrace_stream_play(hf_memtrace_stream *stream, hf_memtrace_turn limit,
                                  hf_memtrace_turn *next_out) HF_MUST_USE;

#endif
