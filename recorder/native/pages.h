/* Memory straight from the kernel, for code that must stay out of the allocator and out of our stand-in for mmap. */
#ifndef HF_RECORDER_NATIVE_PAGES_H
#define HF_RECORDER_NATIVE_PAGES_H

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Zeroed pages, or NULL. */
static inline void *hf_pages_map(size_t bytes)
{
    long address =
        syscall(SYS_mmap, NULL, bytes, (long)(PROT_READ | PROT_WRITE), (long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);
    return address == -1 ? NULL : (void *)address;
}

/* As realloc. */
static inline void *hf_pages_resize(void *pages, size_t bytes, size_t new_bytes)
{
    if (!pages)
        return hf_pages_map(new_bytes);
    long address = syscall(SYS_mremap, pages, bytes, new_bytes, (long)MREMAP_MAYMOVE);
    return address == -1 ? NULL : (void *)address;
}

#endif
