/* Tells from the inner end of a stack whether a block is C's, or is counted elsewhere: as the runtime's heaps and
 * stacks, as the size that the runtime declares for a Bigarray or a channel, or as the recorder's own.
 *
 * It goes by the addresses of exported functions, so it needs no table of names and works in stripped programs. */
#ifndef HF_RECORDER_NATIVE_CALLERS_H
#define HF_RECORDER_NATIVE_CALLERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Once, before any of the others. `allocator` is a function of the library that has the real malloc. */
void hf_callers_init(uintptr_t allocator);

/* Leaves a function that only wraps malloc out of the stacks. Only before sampling starts. */
void hf_callers_add_wrapper(uintptr_t function);

/* Whether a call of mmap from there is the allocator's, which may be holding its locks, or the recorder's. */
bool hf_callers_maps_for_itself(uintptr_t return_address);

/* How many of the innermost keys are the sampler's own or a wrapper's. */
size_t hf_callers_count_wrappers(const uintptr_t *stack, size_t depth);

/* For a stack without those. */
bool hf_callers_are_counted_elsewhere(const uintptr_t *stack, size_t depth);

#endif
