/* The parts of a packet that every kind shares, and the frames of a location event. */
#ifndef HF_FORMATS_MEMTRACE_PACKET_H
#define HF_FORMATS_MEMTRACE_PACKET_H

#include "formats/input.h"
#include "memtrace/layout.h"
#include "memtrace/name_lists.h"

/* Times are microseconds since the Unix epoch. */
typedef struct {
    uint32_t size; /* in bytes, with the header */
    unsigned version;
    uint16_t domain;
    uint64_t pid;
    uint64_t first_time;
    uint64_t last_time;
    uint64_t first_id;
    uint64_t end_id;

    /* One bucket of the writer's backtrace cache, as it was before the first event. */
    uint16_t check_bucket;
    uint16_t check_next;
    uint64_t check_code;
} hf_memtrace_header;

/* Where a packet is. */
typedef struct {
    uint64_t offset;
    uint32_t size;
    uint16_t domain;
    bool follows_loss; /* earlier events of its domain are missing */
} hf_memtrace_packet;

typedef hf_vector(hf_memtrace_packet) hf_memtrace_packets;

typedef struct {
    uint32_t line;
    uint32_t start_column;
    uint32_t end_column;
    unsigned file_index;
    unsigned function_index;
} hf_memtrace_frame;

/* Fails the cursor if no writer can have made this header. */
hf_memtrace_header hf_memtrace_header_read(hf_cursor *cursor);

/* Reads a packet into `storage`, and leaves the cursor at its first event. */
hf_error *hf_memtrace_packet_load(hf_input *input, const hf_memtrace_packet *packet, hf_buffer *storage,
                                  hf_memtrace_header *header_out, hf_cursor *events_out) HF_MUST_USE;

/* The whole time of an event that starts with `word`, if the writer's clock has not gone backwards. */
static inline uint64_t hf_memtrace_event_time(const hf_memtrace_header *header, uint32_t word)
{
    return header->first_time + ((word - header->first_time) & HF_MEMTRACE_TIME_MASK);
}

/* Reads a location event up to its frames, and returns their number. */
unsigned hf_memtrace_location_begin(hf_cursor *cursor, uint64_t *code_out);

/* Reads a frame up to the names that may follow it. */
hf_memtrace_frame hf_memtrace_frame_read(hf_cursor *cursor);

#endif
