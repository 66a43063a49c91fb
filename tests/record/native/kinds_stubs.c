/* Each function keeps a known number of bytes, by one way of allocating, and frees some more. */
#define _GNU_SOURCE
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

/* A compiler may have the headers of a glibc that is older than the one that runs the program. */
#if defined(__GLIBC__) && __GLIBC_MINOR__ < 26
extern void *reallocarray(void *block, size_t count, size_t size) __attribute__((weak));
#endif

enum {
    PAGE = 4096
};

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 2;

#define KIND(name, expression)                                                                                         \
    __attribute__((noinline)) void by_##name(void)                                                                     \
    {                                                                                                                  \
        free(kept = (expression));                                                                                     \
        kept = (expression);                                                                                           \
    }

KIND(malloc, malloc(1000))
KIND(calloc, calloc(20, 100))
KIND(aligned_alloc, aligned_alloc(64, 3008))
KIND(memalign, memalign(128, 4000))
KIND(valloc, valloc(5000))
KIND(reallocarray, reallocarray(NULL, 60, 100))

__attribute__((noinline)) void by_pvalloc(void)
{
    kept = pvalloc(2 * PAGE);
}

__attribute__((noinline)) void by_posix_memalign(void)
{
    void *block;
    if (posix_memalign(&block, 256, 7000) == 0)
        kept = block;
}

__attribute__((noinline)) void by_realloc(void)
{
    kept = malloc(16);
    kept = realloc(kept, 200000);
    kept = realloc(kept, 9000);
    if (realloc(kept, too_much))
        abort();
}

__attribute__((noinline)) void by_runtime(void)
{
    kept = caml_stat_alloc(10000);
}

static inline __attribute__((always_inline)) char *map(size_t pages, int access)
{
    return mmap(NULL, pages * PAGE, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Of ten pages, the first, the last and two in the middle go. */
__attribute__((noinline)) void by_mmap(void)
{
    munmap(map(50, PROT_READ | PROT_WRITE), 50 * PAGE);
    char *pages = map(10, PROT_READ | PROT_WRITE);
    munmap(pages, PAGE);
    munmap(pages + 9 * PAGE, PAGE);
    munmap(pages + 4 * PAGE, 2 * PAGE);
    kept = map(1000, PROT_NONE);
}

__attribute__((noinline)) void by_mremap(void)
{
    kept = mremap(map(1, PROT_READ | PROT_WRITE), PAGE, 20 * PAGE, MREMAP_MAYMOVE);
}

value all_kinds(value unit)
{
    by_malloc();
    by_calloc();
    by_aligned_alloc();
    by_memalign();
    by_valloc();
    by_reallocarray();
    by_pvalloc();
    by_posix_memalign();
    by_realloc();
    by_runtime();
    by_mmap();
    by_mremap();
    kept = NULL;
    return unit;
}

value call_back(value closure)
{
    CAMLparam1(closure);
    caml_callback(closure, Val_unit);
    CAMLreturn(Val_unit);
}
