#include "os/code_memory.h"

#include "os/windows/win32.h"

enum {
    ALLOCATION_GRANULARITY = 1 << 16
};

void *hf_code_memory_map(uintptr_t wish, size_t bytes)
{
    hf_program_errors saved = hf_program_errors_save();
    void *start = (void *)(wish - wish % ALLOCATION_GRANULARITY);
    void *memory = VirtualAlloc(start, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    hf_program_errors_restore(saved);
    return memory;
}

void hf_code_memory_unmap(void *memory, size_t bytes)
{
    (void)bytes;
    VirtualFree(memory, 0, MEM_RELEASE);
}

bool hf_code_memory_seal(void *memory, size_t bytes)
{
    hf_program_errors saved = hf_program_errors_save();
    DWORD previous;
    bool is_sealed = VirtualProtect(memory, bytes, PAGE_EXECUTE_READ, &previous) &&
                     FlushInstructionCache(GetCurrentProcess(), memory, bytes);
    hf_program_errors_restore(saved);
    return is_sealed;
}
