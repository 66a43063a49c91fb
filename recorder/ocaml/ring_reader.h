/* Reads the rings of a Runtime_events file while the runtime writes them.
 *
 * A writer never waits: it moves its ring's head past the oldest records and overwrites them. So a record is copied
 * first, and trusted only if the head has not passed it by then. */
#ifndef HF_RECORDER_OCAML_RING_READER_H
#define HF_RECORDER_OCAML_RING_READER_H

#include "base/slice.h"
#include "base/vector.h"

/* It lasts for the call that it is given to. */
typedef struct {
    uint64_t time;
    uint32_t ring;
    bool follows_loss;
    hf_slice name; /* of a user event */
    const uint64_t *words;
} hf_ring_item;

/* A zeroed one reads nothing. */
typedef struct {
    const struct hf_rings_header *file;
    hf_vector(struct hf_ring_position) positions;
    hf_vector(struct hf_ring_copy) copies;
    hf_u64_vector words;
} hf_ring_reader;

/* False if the memory is not such a file, or if ours runs out. */
bool hf_ring_reader_init(hf_ring_reader *reader, const void *memory, size_t length);
void hf_ring_reader_deinit(hf_ring_reader *reader);

/* Delivers the new records of all rings up to `until`, by the runtime's clock, in order of time. */
void hf_ring_reader_poll(hf_ring_reader *reader, uint64_t until,
                         void (*deliver)(void *context, const hf_ring_item *item), void *context);

#endif
