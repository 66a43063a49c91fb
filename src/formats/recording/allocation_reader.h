/* Streams a recording's allocations, promotions, collections and gauges. */
#ifndef HF_FORMATS_RECORDING_ALLOCATION_READER_H
#define HF_FORMATS_RECORDING_ALLOCATION_READER_H

#include "formats/recording/streams.h"

typedef struct {
    hf_stream_place streams;
    uint64_t total_samples;
} hf_allocation_place;

hf_error *hf_recording_read_allocations(hf_recording *recording, hf_bookmark *bookmark, hf_allocation_place *place,
                                        const hf_sink *sink) HF_MUST_USE;

/* For joining a snapshot's blocks to their stacks: visits every allocation that a process can know of, which includes
 * its fork ancestors' from before the fork. Ids are the writer's own, and samples are at the process's own rate. */
hf_error *hf_recording_visit_allocations(hf_recording *recording, uint32_t process,
                                         hf_error *(*visit)(void *context, const hf_allocation *allocation),
                                         void *context) HF_MUST_USE;

/* The same for C's allocations, whose ids are those of hf_native_block. */
hf_error *hf_recording_visit_native(hf_recording *recording, uint32_t process,
                                    hf_error *(*visit)(void *context, const hf_allocation *allocation),
                                    void *context) HF_MUST_USE;

#endif
