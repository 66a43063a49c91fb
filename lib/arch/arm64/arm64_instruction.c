#include "arch/arm64/instruction.h"

static unsigned field(uint32_t word, unsigned lowest, unsigned width)
{
    return word >> lowest & ((1U << width) - 1);
}

static int32_t signed_field(uint32_t word, unsigned lowest, unsigned width)
{
    int32_t sign = (int32_t)(1U << (width - 1));
    return ((int32_t)field(word, lowest, width) ^ sign) - sign;
}

/* A register in a place where 31 stands for zero. */
static unsigned register_at(uint32_t word, unsigned lowest)
{
    return field(word, lowest, 5) == HF_X_STACK ? HF_X_NONE : field(word, lowest, 5);
}

static uintptr_t displaced(uintptr_t address, int32_t count, uintptr_t unit)
{
    return address + (uintptr_t)(intptr_t)count * unit;
}

static void decode_control(uint32_t word, uintptr_t address, hf_arm64_instruction *found)
{
    static const hf_arm64_kind through_register[] = {HF_ARM64_JUMP, HF_ARM64_CALL, HF_ARM64_RETURN, HF_ARM64_OTHER};
    if ((word & 0x7c000000) == 0x14000000) {
        found->kind = word >> 31 ? HF_ARM64_CALL : HF_ARM64_JUMP;
        found->target = displaced(address, signed_field(word, 0, 26), HF_ARM64_BYTES);
    } else if (word >> 24 == 0x54 || (word & 0x7c000000) == 0x34000000) {
        bool tests_bit = field(word, 25, 1);
        found->kind = HF_ARM64_BRANCH;
        found->condition = word >> 24 == 0x54 ? field(word, 0, 4) : HF_IF_REGISTER_SAYS;
        found->target = displaced(address, signed_field(word, 5, tests_bit ? 14 : 19), HF_ARM64_BYTES);
    } else if ((word & 0xfe9ff000) == 0xd61f0000) {
        /* Those that check a signature are among them, and their return names no register. */
        found->kind = through_register[field(word, 21, 2)];
        found->base = field(word, 5, 5) == HF_X_STACK ? HF_X_LINK : field(word, 5, 5);
    } else if ((word & 0xffe00000) == 0xd5200000) {
        found->first = register_at(word, 0); /* mrs */
    }
}

static void decode_with_constant(uint32_t word, uintptr_t address, hf_arm64_instruction *found)
{
    found->first = register_at(word, 0);
    if ((word & 0x1f000000) == 0x10000000) {
        int32_t count = signed_field(word, 5, 19) * 4 + (int32_t)field(word, 29, 2);
        uintptr_t unit = word >> 31 ? HF_ARM64_PAGE_BYTES : 1;
        found->kind = HF_ARM64_ADDRESS;
        found->target = displaced(address - address % unit, count, unit);
    } else if ((word & 0xbf800000) == 0x91000000) {
        int32_t size = (int32_t)(field(word, 10, 12) << 12 * field(word, 22, 1));
        found->kind = HF_ARM64_ADD;
        found->first = field(word, 0, 5);
        found->base = field(word, 5, 5);
        found->offset = field(word, 30, 1) ? -size : size;
    } else if (field(word, 23, 3) == 4 && field(word, 29, 2) != 3) {
        found->first = field(word, 0, 5); /* a mask may align the stack */
    }
}

static void decode_with_registers(uint32_t word, hf_arm64_instruction *found)
{
    bool compares_on_condition = (word & 0x1fe00000) == 0x1a400000;
    found->first = compares_on_condition ? HF_X_NONE : register_at(word, 0);
    if ((word & 0xffe0ffe0) == 0xaa0003e0) {
        found->kind = HF_ARM64_ADD;
        found->base = register_at(word, 16);
    } else if ((word & 0x3fe00000) == 0x0b200000) {
        found->first = field(word, 0, 5); /* the sum with an extended register may be the stack pointer */
    }
}

/* Only conversions to an integer, and moves out of a vector, write a general register. */
static void decode_floating(uint32_t word, hf_arm64_instruction *found)
{
    unsigned operation = field(word, 16, 3);
    bool converts = (word & 0x7f20fc00) == 0x1e200000 && operation != 2 && operation != 3 && operation != 7;
    bool converts_scaled = (word & 0x7f3e0000) == 0x1e180000;
    if (converts || converts_scaled || (word & 0xbfe0ec00) == 0x0e002c00)
        found->first = register_at(word, 0);
}

/* In pairs and in single accesses alike, mode 1 steps after the access and mode 3 before it. */
static void set_addressing(hf_arm64_instruction *found, unsigned mode, int32_t offset)
{
    found->offset = mode == 1 ? 0 : offset;
    found->step = mode & 1 ? offset : 0;
}

static void decode_pair(uint32_t word, bool is_vector, hf_arm64_instruction *found)
{
    unsigned size = word >> 30;
    found->second = is_vector ? HF_X_NONE : register_at(word, 10);
    found->word_count = !is_vector && size == 2 ? 2 : 0;
    set_addressing(found, field(word, 23, 2), signed_field(word, 15, 7) * (4 << (is_vector ? size : size / 2)));
}

static void decode_single(uint32_t word, bool is_vector, hf_arm64_instruction *found)
{
    unsigned size = word >> 30;
    unsigned operation = field(word, 22, 2);
    bool is_prefetch = !is_vector && size == 3 && operation == 2;
    if (!is_vector && operation > 1)
        found->kind = HF_ARM64_LOAD;
    if (field(word, 24, 1)) {
        found->offset = (int32_t)(field(word, 10, 12) << (is_vector && operation > 1 ? 4 : size));
    } else if (!field(word, 21, 1)) {
        set_addressing(found, field(word, 10, 2), signed_field(word, 12, 9));
    } else if (field(word, 10, 2) != 2) {
        found->kind = HF_ARM64_LOAD; /* an atomic operation, which gives the old value */
        return;
    }
    bool is_indexed = !field(word, 24, 1) && field(word, 21, 1);
    found->word_count = !is_vector && size == 3 && operation < 2 && !is_indexed;
    if (is_prefetch)
        found->first = HF_X_NONE;
}

static void decode_access(uint32_t word, hf_arm64_instruction *found)
{
    bool is_vector = field(word, 26, 1);
    unsigned family = field(word, 28, 2);
    found->first = is_vector ? HF_X_NONE : register_at(word, 0);
    if (family == 1 || (family == 0 && is_vector))
        return; /* of a literal, or of a vector's lanes */

    found->kind = field(word, 22, 1) ? HF_ARM64_LOAD : HF_ARM64_STORE;
    found->base = field(word, 5, 5);
    if (family == 2) {
        decode_pair(word, is_vector, found);
    } else if (family == 3) {
        decode_single(word, is_vector, found);
    } else if (field(word, 23, 1) && !field(word, 21, 1)) {
        found->word_count = word >> 30 == 3; /* ldar and stlr */
    } else {
        /* An exclusive access, or a swap, writes a status or an old value too. */
        found->kind = HF_ARM64_LOAD;
        found->second = register_at(word, 16);
    }
}

uint32_t hf_arm64_word(hf_address_space *space, uintptr_t address)
{
    return address % HF_ARM64_BYTES ? 0 : hf_space_u32(space, address);
}

hf_arm64_instruction hf_arm64_decode(hf_address_space *space, uintptr_t address)
{
    hf_arm64_instruction found = {HF_ARM64_OTHER, HF_X_NONE, HF_X_NONE, HF_X_NONE};
    uint32_t word = hf_arm64_word(space, address);
    if (field(word, 26, 3) == 4)
        decode_with_constant(word, address, &found);
    else if (field(word, 26, 3) == 5)
        decode_control(word, address, &found);
    else if (field(word, 25, 3) == 5)
        decode_with_registers(word, &found);
    else if (field(word, 25, 3) == 7)
        decode_floating(word, &found);
    else if (field(word, 27, 1))
        decode_access(word, &found);
    return found;
}

/* That is how linkers avoid a fault of the Cortex-A53, which strikes just after an `adrp` at the end of a page. */
hf_arm64_instruction hf_arm64_decode_as_compiled(hf_address_space *space, uintptr_t address)
{
    hf_arm64_instruction jump = hf_arm64_decode(space, address);
    if (jump.kind != HF_ARM64_JUMP || !jump.target || address % HF_ARM64_PAGE_BYTES > 2 * (uintptr_t)HF_ARM64_BYTES)
        return jump;
    hf_arm64_instruction moved = hf_arm64_decode(space, jump.target);
    hf_arm64_instruction back = hf_arm64_decode(space, jump.target + HF_ARM64_BYTES);
    bool is_access = moved.kind == HF_ARM64_LOAD || moved.kind == HF_ARM64_STORE;
    return is_access && back.kind == HF_ARM64_JUMP && back.target == address + HF_ARM64_BYTES ? moved : jump;
}
