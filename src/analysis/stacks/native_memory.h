/* What C code held at one moment, for those who add it to the other parts of a process. */
#ifndef HF_ANALYSIS_STACKS_NATIVE_MEMORY_H
#define HF_ANALYSIS_STACKS_NATIVE_MEMORY_H

#include "analysis/stacks/samples.h"

typedef struct {
    hf_location_id allocator; /* the innermost location: the C function that called malloc */
    hf_location_id caller;    /* the innermost location in OCaml code, or 0 */
    double bytes;             /* less what was declared */
} hf_native_site;

/* A stub that allocates and then tells caml_alloc_custom_mem the size shows in two measures: here, and as `external`.
 * So the external bytes that are live from each call in OCaml code are taken off the native bytes from that call. */
typedef struct {
    double bytes;                    /* those that no custom block declared */
    double error;                    /* half the width of the 95% confidence interval */
    double declared_bytes;           /* the others */
    hf_vector(hf_native_site) sites; /* largest first; they add up to `bytes` */
} hf_native_memory;

/* Of one of the profile's processes, after all events up to `time`. It is empty unless the profile has HF_HAS_NATIVE.
 * At a time after the process's end, it is what the process held then. */
hf_error *hf_native_memory_compute(hf_samples *samples, uint32_t process, uint64_t time,
                                   hf_native_memory *memory) HF_MUST_USE;
void hf_native_memory_deinit(hf_native_memory *memory);

#endif
