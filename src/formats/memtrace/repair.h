/* Undoes memtrace 0.2.3's column overflow.
 *
 * That release lets an end column of up to 4095 into a field of ten bits, so the column's two high bits are ORed into
 * the low bits of the frame's file index. From the first such frame on, a reader's name lists differ from the
 * writer's. */
#ifndef HF_FORMATS_MEMTRACE_REPAIR_H
#define HF_FORMATS_MEMTRACE_REPAIR_H

#include "formats/memtrace/packet.h"

enum {
    HF_OVERFLOW_BITS = 3 /* of the file index */
};

typedef struct {
    uint64_t offset; /* of the frame */
    unsigned file_index;
} hf_correction;

typedef hf_vector(hf_correction) hf_corrections;

/* Appends, in file order, the true index of each frame whose stored one is wrong. Appends nothing unless that explains
 * the location packets far better than taking them as they are. */
hf_error *hf_memtrace_find_corrections(hf_input *input, const hf_memtrace_packets *packets,
                                       hf_corrections *corrections) HF_MUST_USE;

#endif
