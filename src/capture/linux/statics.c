#include "capture/linux/statics.h"

enum {
    /* A prefix, the operation, the byte that selects an operand relative to the next instruction, and the offset. */
    ACCESS_BYTES = 7,
    WITH_CONSTANT = 0x83, /* one more byte follows */
};

hf_code_range hf_target_function(const hf_target *target, const char *name)
{
    const hf_symbols *symbols = &target->program.symbols;
    uintptr_t start = hf_symbols_find(symbols, name);
    const hf_symbol *symbol = start ? hf_symbols_covering(symbols, start, NULL) : NULL;
    return (hf_code_range){start, symbol ? hf_symbols_end(symbols, symbol) : start};
}

/* What the instruction at `address` loads, stores, adds, compares or points to, if it is such a 64-bit instruction; or
 * 0. */
static uintptr_t accessed_variable(hf_address_space *space, uintptr_t address)
{
    static const uint8_t operations[] = {0x03, 0x39, 0x3b, 0x89, 0x8b, 0x8d, WITH_CONSTANT};
    const uint8_t *code = hf_space_bytes(space, address, ACCESS_BYTES);
    if (!code || (code[0] != 0x48 && code[0] != 0x4c) || !memchr(operations, code[1], sizeof operations) ||
        (code[2] & 0xc7) != 0x05)
        return 0;
    return address + ACCESS_BYTES + (code[1] == WITH_CONSTANT) + (uintptr_t)(int32_t)hf_space_u32(space, address + 3);
}

hf_statics hf_target_statics(hf_target *target, const char *function)
{
    hf_statics found = {0};
    hf_code_range code = hf_target_function(target, function);
    for (uintptr_t address = code.start; address < code.end; address++) {
        uintptr_t variable = accessed_variable(&target->space, address);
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
