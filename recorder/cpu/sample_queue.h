/* Carries samples from signal handlers to the thread that writes them, without locks or allocation.
 *
 * Handlers append to one of two buffers while the other is drained, so only as much memory is touched as one interval
 * needs. */
#ifndef HF_RECORDER_CPU_SAMPLE_QUEUE_H
#define HF_RECORDER_CPU_SAMPLE_QUEUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ocaml/code_names.h"

typedef struct {
    uint64_t time;
    uintptr_t thread_function; /* 0 for the main thread */
    uint32_t thread;
    uint32_t samples;
    size_t depth;
} hf_queued_sample;

/* Also empties the queue in a forked child. */
bool hf_sample_queue_init(void);

void hf_sample_queue_push(const hf_queued_sample *sample, const uintptr_t *keys);

/* One caller at a time. `visit` may change the keys. Returns how many samples found no room. */
uint64_t hf_sample_queue_drain(void (*visit)(const hf_queued_sample *sample, uintptr_t *keys));

#endif
