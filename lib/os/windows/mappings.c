#include "os/mappings.h"

#include "os/windows/win32.h"

void hf_each_anonymous_range(hf_range_visitor visit, void *context)
{
    (void)visit;
    (void)context;
}

uint64_t hf_static_data_bytes(void)
{
    return 0;
}

bool hf_patch_word(uintptr_t *slot, uintptr_t value)
{
    hf_program_errors saved = hf_program_errors_save();
    DWORD protection;
    bool writable = VirtualProtect(slot, sizeof *slot, PAGE_EXECUTE_READWRITE, &protection);
    if (writable) {
        (void)InterlockedExchangePointer((void *volatile *)slot, (void *)value);
        VirtualProtect(slot, sizeof *slot, protection, &protection);
    }
    hf_program_errors_restore(saved);
    return writable;
}

uintptr_t hf_exchange_word_if(uintptr_t *word, uintptr_t expected, uintptr_t value)
{
    return (uintptr_t)InterlockedCompareExchangePointer((void *volatile *)word, (void *)value, (void *)expected);
}
