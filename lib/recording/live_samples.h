/* The sampled blocks of one process that are still live, learnt from the allocation events that it has written, so that
 * a new file can begin with them. A zeroed set is empty. */
#ifndef HF_RECORDING_LIVE_SAMPLES_H
#define HF_RECORDING_LIVE_SAMPLES_H

#include "base/cursor.h"
#include "base/map.h"
#include "base/vector.h"
#include "recording/chunk.h"

typedef struct {
    hf_map blocks; /* by id, a pointer */
    hf_u32_vector stack;
} hf_live_samples;

void hf_live_samples_deinit(hf_live_samples *live);

/* Follows the payload of a chunk of allocation events. */
hf_error *hf_live_samples_follow(hf_live_samples *live, hf_cursor payload) HF_MUST_USE;

/* Writes the blocks as carried allocations, in chunks that take their numbers from `*sequence`. */
bool hf_live_samples_write(const hf_live_samples *live, const hf_chunk_output *output, uint64_t time,
                           uint32_t *sequence);

#endif
