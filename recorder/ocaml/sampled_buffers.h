/* Follows the data of a sampled Bigarray for as long as any slice keeps it.
 *
 * Memprof follows the array that made the buffer, and reports its death although a slice keeps all the data. So the
 * buffer's address is noted when the sample is reported, and the Bigarrays' finaliser is replaced by one that tells
 * when that address is freed. The collection is reported once both have happened. */
#ifndef HF_RECORDER_OCAML_SAMPLED_BUFFERS_H
#define HF_RECORDER_OCAML_SAMPLED_BUFFERS_H

#include "ocaml/walk.h"

/* Within Memprof's callback for memory outside the heap, and without the lock. `spacing` is the mean number of words
 * between samples. The result is the Bigarray that was sampled; or 0 if it is none, or too dear to find. */
uintptr_t hf_sampled_buffers_find(uint64_t words, uint64_t samples, double spacing);

/* The rest need the lock, or a stopped world. `report` is called with the lock, from within a collection. */
void hf_sampled_buffers_follow(uint64_t id, uintptr_t array, void (*report)(uint64_t id, bool from_major_heap));

/* For Memprof's report of a collection. True if the buffer lives on, so that `report` will be called later. */
bool hf_sampled_buffers_defer(uint64_t id, bool from_major_heap);

bool hf_sampled_buffers_has(uint64_t id);
void hf_sampled_buffers_each(hf_ocaml_sample_visitor visit, void *walker);

#endif
