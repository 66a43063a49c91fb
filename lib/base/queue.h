/* A priority queue: a binary heap whose item 0 has the lowest priority, and of those the lowest value.
 * A zeroed queue is empty; hf_vector_deinit frees it. */
#ifndef HF_BASE_QUEUE_H
#define HF_BASE_QUEUE_H

#include <stdbool.h>

#include "base/vector.h"

typedef struct {
    uint64_t priority;
    uint64_t value;
} hf_queue_item;

typedef hf_vector(hf_queue_item) hf_queue;

hf_error *hf_queue_push(hf_queue *queue, uint64_t priority, uint64_t value) HF_MUST_USE;

/* Removes item 0 of a queue that is not empty. */
hf_queue_item hf_queue_pop(hf_queue *queue);

#endif
