/* The layout of OCaml's Runtime_events file: a header, a head and a tail for each ring, the rings, and the names of
 * user events. All are 64-bit words. A record is a header word, a time and a payload, and never wraps. */
#ifndef HF_RECORDING_RING_RECORD_H
#define HF_RECORDING_RING_RECORD_H

#include <stdbool.h>
#include <stdint.h>

enum {
    HF_RING_MAX_RECORD_WORDS = 1023,
    HF_RING_UNUSED_BITS = 36, /* at the low end of a header word */
    HF_RING_NAME_COUNT = 8192,
    HF_RING_NAME_BYTES = 128,
};

enum {
    HF_RING_PADDING,
    HF_RING_LIFECYCLE,
    HF_RING_PHASE_BEGIN,
    HF_RING_PHASE_END,
    HF_RING_COUNTER,
};

enum {
    HF_RING_USER_UNIT,
    HF_RING_USER_INT,
    HF_RING_USER_BEGIN,
    HF_RING_USER_END,
    HF_RING_USER_CUSTOM,
};

typedef struct {
    unsigned words; /* of the whole record */
    bool is_user;
    unsigned type;
    unsigned id;
} hf_ring_record;

static inline hf_ring_record hf_ring_record_of(uint64_t header)
{
    return (hf_ring_record){(unsigned)(header >> 54), header >> 53 & 1, (unsigned)(header >> 49 & 15),
                            (unsigned)(header >> HF_RING_UNUSED_BITS & (HF_RING_NAME_COUNT - 1))};
}

static inline bool hf_ring_record_is_padding(hf_ring_record record)
{
    return !record.is_user && record.type == HF_RING_PADDING;
}

#endif
