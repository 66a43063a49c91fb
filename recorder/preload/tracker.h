/* The arguments of Gc.Memprof.start, made without a compiler. They lie outside the heap and last for good. */
#ifndef HF_RECORDER_PRELOAD_TRACKER_H
#define HF_RECORDER_PRELOAD_TRACKER_H

#include "ocaml/host.h"

/* A Gc.Memprof.tracker whose closures call the sampler. `young_ptr` is that field's offset in the domain's state. */
hf_value hf_tracker_create(void *caml_c_call, uint32_t young_ptr);

hf_value hf_tracker_rate(double rate);

#endif
