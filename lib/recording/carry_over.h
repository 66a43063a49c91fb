/* Lets the streams of a process go on in a new file, which can then be read without the old one.
 *
 * Every chunk passes through here, and what later chunks depend on is remembered: a stream's description, its code and
 * its live blocks. That is repeated ahead of the stream's first chunk in each new file. So the writers know nothing of
 * it, and any thread may cause it. A zeroed carry-over has seen nothing. */
#ifndef HF_RECORDING_CARRY_OVER_H
#define HF_RECORDING_CARRY_OVER_H

#include "base/vector.h"
#include "recording/chunk.h"

typedef struct {
    hf_vector(struct hf_carried_stream) streams;
    hf_buffer chunk;
    uint64_t carried_bytes; /* into this file */
} hf_carry_over;

void hf_carry_over_deinit(hf_carry_over *carry);

/* The next three write to `file`, whose `process` does not matter. False if that failed or memory ran out. */

/* Writes a sealed chunk, after what its stream needs if it is the first in this file. */
bool hf_carry_over_append(hf_carry_over *carry, hf_chunk_output file, const uint8_t *chunk, uint32_t length);

/* Writes only what the stream needs, for chunks that will go to the file by another way. */
bool hf_carry_over_introduce(hf_carry_over *carry, hf_chunk_output file, uint64_t process, uint64_t time);

/* Ends the streams that are in the file. The next chunks go to a new one. */
bool hf_carry_over_leave(hf_carry_over *carry, hf_chunk_output file, uint64_t time);

#endif
