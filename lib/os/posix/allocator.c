/* Allocators are asked by name, since the program chooses its own. One that is loaded but unused reports nothing. */
#include "os/os.h"

#include <errno.h>

/* glibc's struct mallinfo2, which its headers lack before 2.33. */
typedef struct {
    size_t arena_bytes;
    size_t block_counts[3];
    size_t mapped_bytes;
    size_t unused;
    size_t small_free_bytes;
    size_t used_bytes;
    size_t free_bytes;
    size_t releasable_bytes;
} glibc_figures;

static glibc_figures (*ask_glibc)(void);
static int (*ask_jemalloc)(const char *name, void *value, size_t *length, void *new_value, size_t new_length);

void hf_platform_find_allocator(void)
{
    ask_glibc = (glibc_figures(*)(void))hf_platform_find_function("mallinfo2");
    ask_jemalloc = (int (*)(const char *, void *, size_t *, void *, size_t))hf_platform_find_function("mallctl");
}

static size_t jemalloc_figure(const char *name)
{
    size_t bytes = 0;
    size_t length = sizeof bytes;
    return ask_jemalloc(name, &bytes, &length, NULL, 0) == 0 ? bytes : 0;
}

hf_allocator_memory hf_platform_allocator_memory(void)
{
    int saved_errno = errno;
    hf_allocator_memory memory = {0};
    if (ask_glibc) {
        glibc_figures figures = ask_glibc();
        memory = (hf_allocator_memory){(uint64_t)figures.used_bytes + figures.mapped_bytes, figures.free_bytes};
    }

    /* Its figures are those of the latest epoch. */
    uint64_t epoch = 1;
    if (ask_jemalloc && ask_jemalloc("epoch", NULL, NULL, &epoch, sizeof epoch) == 0) {
        size_t in_use = jemalloc_figure("stats.allocated");
        size_t resident = jemalloc_figure("stats.resident");
        memory.in_use += in_use;
        memory.free += resident - HF_MIN(resident, in_use);
    }
    errno = saved_errno;
    return memory;
}
