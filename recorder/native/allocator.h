/* The stand-ins for malloc and its kin, and for mmap and its. Each passes its call on to the next library's function,
 * which may be glibc's or jemalloc's. glibc's other allocating functions, such as strdup and reallocarray, call these.
 */
#ifndef HF_RECORDER_NATIVE_ALLOCATOR_H
#define HF_RECORDER_NATIVE_ALLOCATOR_H

#include <stdint.h>

#include "base/memory.h"

/* The address of the real malloc. */
uintptr_t hf_real_malloc(void);

/* The real functions, for memory that is not to be sampled. */
extern const hf_allocator hf_unsampled_allocator;

/* For operators.c, as if `caller` had called malloc, or aligned_alloc if there is an alignment. */
void *hf_allocate_for(size_t bytes, size_t alignment, uintptr_t caller);

#endif
