/* A number that stands for a value in any snapshot with contents, whatever its address or its sharing. */
#ifndef HF_ANALYSIS_GROWTH_FINGERPRINT_H
#define HF_ANALYSIS_GROWTH_FINGERPRINT_H

#include "model/values.h"

typedef enum {
    HF_SEEN_WHOLE,   /* values with this hash are equal */
    HF_SEEN_IN_PART, /* equal values have this hash, and so may others */
    HF_NOT_SEEN,     /* a part is unknown that might be known of an equal value, so the hash says nothing */
} hf_sight;

typedef struct {
    uint64_t hash;
    hf_sight sight;
} hf_fingerprint;

/* Of an OCaml value. It reads a bounded number of fields. */
hf_fingerprint hf_fingerprint_of(const hf_heap_graph *graph, hf_value value);

#endif
