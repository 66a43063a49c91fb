#undef _FILE_OFFSET_BITS

#include "native/allocator.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "native/sampler.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */

/* Each with what it answers while dlsym, which may allocate but can do without, is looking for it. */
#define REAL_FUNCTIONS(X)                                                                                              \
    X(void *, malloc, (size_t bytes), (bytes), NULL)                                                                   \
    X(void *, calloc, (size_t count, size_t size), (count, size), NULL)                                                \
    X(void *, realloc, (void *block, size_t bytes), (block, bytes), NULL)                                              \
    X(void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes), NULL)                               \
    X(void *, memalign, (size_t alignment, size_t bytes), (alignment, bytes), NULL)                                    \
    X(void *, valloc, (size_t bytes), (bytes), NULL)                                                                   \
    X(void *, pvalloc, (size_t bytes), (bytes), NULL)                                                                  \
    X(int, posix_memalign, (void **block_out, size_t alignment, size_t bytes), (block_out, alignment, bytes), ENOMEM)  \
    X(void *, mmap, (void *hint, size_t bytes, int access, int flags, int file, off_t offset),                         \
      (hint, bytes, access, flags, file, offset), MAP_FAILED)                                                          \
    X(int, munmap, (void *start, size_t bytes), (start, bytes), -1)

static _Thread_local bool is_looking __attribute__((tls_model("initial-exec")));

static void *look_up(const char *name)
{
    if (is_looking)
        return NULL;
    int kept = errno;
    is_looking = true;
    void *function = dlsym(RTLD_NEXT, name);
    is_looking = false;
    errno = kept;
    return function;
}

static void find_real_functions(void);

/* Calls come before any constructor, so each pointer starts at a function that finds them all. */
#define DEFINE_POINTER(type, name, parameters, arguments, failure)                                                     \
    static type first_##name parameters;                                                                               \
    static type(*_Atomic real_##name) parameters = first_##name;                                                       \
    static type first_##name parameters                                                                                \
    {                                                                                                                  \
        find_real_functions();                                                                                         \
        return real_##name == first_##name ? failure : real_##name arguments;                                          \
    }
REAL_FUNCTIONS(DEFINE_POINTER)

static void first_free(void *block);
static void (*_Atomic real_free)(void *block) = first_free;

static void first_free(void *block)
{
    find_real_functions();
    if (real_free != first_free)
        real_free(block);
}

/* All at once, because dlsym takes a lock that a later caller may not be free to wait for. */
static void find_real_functions(void)
{
    void *found;
#define FIND(type, name, parameters, ...)                                                                              \
    found = look_up(#name);                                                                                            \
    if (found)                                                                                                         \
        real_##name = (type(*) parameters)found;
    FIND(void, free, (void *), )
    REAL_FUNCTIONS(FIND)
}

uintptr_t hf_real_malloc(void)
{
    find_real_functions();
    return (uintptr_t)real_malloc;
}

static void *allocate_unsampled(size_t bytes)
{
    return real_calloc(1, bytes);
}

static void *reallocate_unsampled(void *block, size_t bytes)
{
    hf_native_before_free(block);
    return real_realloc(block, bytes);
}

const hf_allocator hf_unsampled_allocator = {allocate_unsampled, reallocate_unsampled, free};

/* A request that is not due ends in a jump. */
#define SAMPLED(bytes, call, caller) (hf_native_is_due(bytes) ? hf_native_allocated(call, bytes, caller) : call)

void *hf_allocate_for(size_t bytes, size_t alignment, uintptr_t caller)
{
    return SAMPLED(bytes, alignment ? real_aligned_alloc(alignment, bytes) : real_malloc(bytes), caller);
}

HF_EXPORTED void *malloc(size_t bytes)
{
    return SAMPLED(bytes, real_malloc(bytes), HF_CALLER);
}

HF_EXPORTED void *calloc(size_t count, size_t size)
{
    return SAMPLED(count * size, real_calloc(count, size), HF_CALLER);
}

HF_EXPORTED void *aligned_alloc(size_t alignment, size_t bytes)
{
    return SAMPLED(bytes, real_aligned_alloc(alignment, bytes), HF_CALLER);
}

HF_EXPORTED void *memalign(size_t alignment, size_t bytes)
{
    return SAMPLED(bytes, real_memalign(alignment, bytes), HF_CALLER);
}

HF_EXPORTED void *valloc(size_t bytes)
{
    return SAMPLED(bytes, real_valloc(bytes), HF_CALLER);
}

HF_EXPORTED void *pvalloc(size_t bytes)
{
    return SAMPLED(bytes, real_pvalloc(bytes), HF_CALLER);
}

HF_EXPORTED int posix_memalign(void **block_out, size_t alignment, size_t bytes)
{
    if (!hf_native_is_due(bytes))
        return real_posix_memalign(block_out, alignment, bytes);
    int failure = real_posix_memalign(block_out, alignment, bytes);
    hf_native_allocated(failure ? NULL : *block_out, bytes, HF_CALLER);
    return failure;
}

HF_EXPORTED void free(void *block)
{
    hf_native_before_free(block);
    real_free(block);
}

/* It counts as the end of one block and the allocation of another. */
HF_EXPORTED void *realloc(void *block, size_t bytes)
{
    hf_native_block old;
    if (!hf_block_table_is_near((uintptr_t)block) || !hf_native_take(block, &old))
        return SAMPLED(bytes, real_realloc(block, bytes), HF_CALLER);
    void *moved = real_realloc(block, bytes);
    hf_native_settle(old, moved || bytes == 0);
    return SAMPLED(bytes, moved, HF_CALLER);
}

/* Address space that is only reserved is no memory. */
HF_EXPORTED void *mmap(void *hint, size_t bytes, int access, int flags, int file, off_t offset)
{
    void *start = real_mmap(hint, bytes, access, flags, file, offset);
    if (start == MAP_FAILED)
        return start;
    if (flags & MAP_FIXED)
        hf_native_before_unmap(start, bytes, HF_CALLER);
    if ((flags & MAP_ANONYMOUS) && access != PROT_NONE)
        hf_native_mapped(start, bytes, HF_CALLER);
    return start;
}

HF_EXPORTED void *mmap64(void *hint, size_t bytes, int access, int flags, int file, off64_t offset)
    __attribute__((alias("mmap")));

HF_EXPORTED int munmap(void *start, size_t bytes)
{
    hf_native_before_unmap(start, bytes, HF_CALLER);
    return real_munmap(start, bytes);
}

/* The C library only makes the system call, and so do we. */
HF_EXPORTED void *mremap(void *start, size_t bytes, size_t new_bytes, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *target = flags & ~MREMAP_MAYMOVE ? va_arg(rest, void *) : NULL;
    va_end(rest);

    bool is_anonymous = hf_native_before_unmap(start, bytes, HF_CALLER);
    void *moved = (void *)syscall(SYS_mremap, start, bytes, new_bytes, (long)flags, target);
    if (moved != MAP_FAILED && (flags & MREMAP_FIXED))
        hf_native_before_unmap(moved, new_bytes, HF_CALLER);
    if (is_anonymous)
        hf_native_mapped(moved == MAP_FAILED ? start : moved, moved == MAP_FAILED ? bytes : new_bytes, HF_CALLER);
    return moved;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */
