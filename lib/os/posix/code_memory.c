#include "os/code_memory.h"

#include "base/system.h"

#ifdef HF_USES_LINUX

#include <errno.h>
#include <sys/mman.h>

void *hf_code_memory_map(uintptr_t wish, size_t bytes)
{
    int saved_errno = errno;
    void *memory = mmap((void *)wish, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    return memory == MAP_FAILED ? NULL : memory;
}

void hf_code_memory_unmap(void *memory, size_t bytes)
{
    munmap(memory, bytes);
}

bool hf_code_memory_seal(void *memory, size_t bytes)
{
    int saved_errno = errno;
    bool is_sealed = mprotect(memory, bytes, PROT_READ | PROT_EXEC) == 0;
    errno = saved_errno;
    return is_sealed;
}

#endif
