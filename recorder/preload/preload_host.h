/* The runtime of an unmodified executable, found by its symbols. */
#ifndef HF_RECORDER_PRELOAD_HOST_H
#define HF_RECORDER_PRELOAD_HOST_H

#include "ocaml/host.h"

/* Fills in hf_host, for a native runtime whose collector is set up. An error says why it cannot be recorded. */
hf_error *hf_preload_host_init(void) HF_MUST_USE;

/* The arguments of Gc.Memprof.start, made without a compiler: a tracker whose closures call memprof.h, and a rate. They
 * lie outside the heap and last for good. `young_ptr` is that field's offset in the domain's state. */
hf_value hf_tracker_create(uintptr_t caml_c_call, uint32_t young_ptr);
hf_value hf_tracker_rate(double rate);

#endif
