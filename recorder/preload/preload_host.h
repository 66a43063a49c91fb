/* The runtime of an unmodified executable, found by its symbols. */
#ifndef HF_RECORDER_PRELOAD_HOST_H
#define HF_RECORDER_PRELOAD_HOST_H

#include "ocaml/host.h"

/* Fills in hf_host, for a runtime whose collector is set up. An error says why it cannot be recorded. */
hf_error *hf_preload_host_init(bool is_native) HF_MUST_USE;

/* The arguments of Gc.Memprof.start, made without a compiler: a tracker whose closures call memprof.h, and a rate. They
 * lie outside the heap and last for good. `entry` is code that calls the primitive in the third field of its closure.
 */
hf_value hf_tracker_create(uintptr_t entry);
hf_value hf_tracker_rate(double rate);

/* Makes such code for the interpreter. */
hf_error *hf_tracker_create_bytecode(hf_symbol_finder symbols, uintptr_t *entry_out) HF_MUST_USE;

#endif
