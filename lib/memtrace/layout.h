/* The numbers of memtrace's format, for the reader and the writer.
 *
 * A trace is a run of packets, each a header and then events. The first packet describes the trace. Every other holds
 * either location events, which give a code its frames, or allocations, promotions and collections. Backtraces are
 * coded against a cache of codes and names against move-to-front lists, so both can only be decoded from the start. */
#ifndef HF_MEMTRACE_LAYOUT_H
#define HF_MEMTRACE_LAYOUT_H

#include <stdint.h>

#define HF_MEMTRACE_MAGIC UINT32_C(0xc1fc1fc1)

/* Below this a sample stands for more bytes than any program allocates. */
#define HF_MEMTRACE_MIN_SAMPLE_RATE 1e-15

enum {
    HF_MEMTRACE_NEWEST_VERSION = 3,
    HF_MEMTRACE_HEADER_BYTES = 66, /* and two more, for the domain, from version 3 */
    HF_MEMTRACE_MAX_PACKET_BYTES = 32768,

    /* An event starts with its kind above the low bits of its time, which is in microseconds. */
    HF_MEMTRACE_TIME_BITS = 25,
    HF_MEMTRACE_TIME_MASK = (1 << HF_MEMTRACE_TIME_BITS) - 1,

    HF_MEMTRACE_BUCKETS = 16384,
    HF_MEMTRACE_NO_CHECK = 0xffff,
};

/* Kinds of event. A short allocation's kind is HF_MEMTRACE_SHORT plus its length. */
enum {
    HF_MEMTRACE_INFO = 0,
    HF_MEMTRACE_LOCATION = 1,
    HF_MEMTRACE_ALLOCATION = 2,
    HF_MEMTRACE_PROMOTION = 3,
    HF_MEMTRACE_COLLECTION = 4,
    HF_MEMTRACE_SHORT = 100,
    HF_MEMTRACE_MAX_SHORT_WORDS = 16,
};

/* First bytes of a number that say how wide it is. A smaller byte is the number itself. */
enum {
    HF_MEMTRACE_U16_FOLLOWS = 253,
    HF_MEMTRACE_I32_FOLLOWS = 254,
    HF_MEMTRACE_I64_FOLLOWS = 255,
};

/* A codeword is a bucket above one of these tags. Tags 0 and 1 are themselves the number of predicted codes. */
enum {
    HF_MEMTRACE_TAG_BITS = 2,
    HF_MEMTRACE_TAG_MASK = 3,
    HF_MEMTRACE_TAG_RUN = 2,
    HF_MEMTRACE_TAG_MISS = 3,
};

/* A frame's 48 bits, from the lowest: line, start column, end column, file index, function index. */
enum {
    HF_MEMTRACE_FRAME_BYTES = 6,
    HF_MEMTRACE_MAX_FRAMES = 255,
    HF_MEMTRACE_MAX_LINE = 0xfffff,
    HF_MEMTRACE_MAX_START_COLUMN = 0xff,
    HF_MEMTRACE_MAX_END_COLUMN = 0x3ff,
    HF_MEMTRACE_START_COLUMN_SHIFT = 20,
    HF_MEMTRACE_END_COLUMN_SHIFT = 28,
    HF_MEMTRACE_FILE_SHIFT = 38,
    HF_MEMTRACE_FUNCTION_SHIFT = 43,
};

#endif
