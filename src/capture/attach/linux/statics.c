#include "capture/attach/linux/statics.h"

hf_code_range hf_target_function(const hf_target *target, const char *name)
{
    const hf_symbols *symbols = &target->program.symbols;
    uintptr_t start = hf_symbols_find(symbols, name);
    const hf_symbol *symbol = start ? hf_symbols_covering(symbols, start, NULL) : NULL;
    return (hf_code_range){start, symbol ? hf_symbols_end(symbols, symbol) : start};
}

hf_statics hf_target_statics(hf_target *target, const char *function)
{
    hf_statics found = {0};
    hf_code_range code = hf_target_function(target, function);
    for (uintptr_t address = code.start; address < code.end; address++) {
        uintptr_t variable = hf_arch_accessed_variable(&target->space, address);
        if (variable < target->image.zeroed_start || variable >= target->image.zeroed_end)
            continue;
        size_t slot = 0;
        while (slot < HF_MAX_STATICS && found.addresses[slot] && found.addresses[slot] != variable)
            slot++;
        if (slot < HF_MAX_STATICS)
            found.addresses[slot] = variable;
    }
    return found;
}

uintptr_t hf_target_static(hf_target *target, const char *name, const char *function)
{
    uintptr_t address = hf_symbols_find(&target->program.symbols, name);
    return address ? address : hf_target_statics(target, function).addresses[0];
}
