#include "arch/checksum.h"

#include "arch/processor.h"
#include "base/bytes.h"
#include "base/map.h"

#if defined(HF_ARCH_X86_64) && defined(__GNUC__)
#include "arch/x86_64/crc.h"
#elif defined(HF_ARCH_ARM64) && defined(__GNUC__)
#include "arch/arm64/crc.h"
#endif

enum {
    QUARTERS = 4
};

#ifdef HF_USES_CRC_INSTRUCTION
HF_USES_CRC_INSTRUCTION static uint32_t crc32c_by_words(uint32_t checksum, const uint8_t *next, size_t length)
{
    uint64_t state = ~checksum;
    for (; length >= 8; next += 8, length -= 8)
        state = hf_crc_word(state, hf_load_u64(next));
    return hf_crc32c_portable(~(uint32_t)state, next, length);
}

/* Returns how much of each quarter it has taken in. */
HF_USES_CRC_INSTRUCTION static size_t quarters_by_words(const uint8_t *bytes, size_t length, uint32_t *checksums)
{
    uint64_t states[QUARTERS] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    size_t done = 0;
    for (; length - done >= 8; done += 8) {
        states[0] = hf_crc_word(states[0], hf_load_u64(bytes + done));
        states[1] = hf_crc_word(states[1], hf_load_u64(bytes + length + done));
        states[2] = hf_crc_word(states[2], hf_load_u64(bytes + 2 * length + done));
        states[3] = hf_crc_word(states[3], hf_load_u64(bytes + 3 * length + done));
    }
    for (size_t index = 0; index < QUARTERS; index++)
        checksums[index] = ~(uint32_t)states[index];
    return done;
}
#endif

uint32_t hf_crc32c(uint32_t checksum, const void *bytes, size_t length)
{
#ifdef HF_USES_CRC_INSTRUCTION
    if (hf_has_crc_instruction())
        return crc32c_by_words(checksum, bytes, length);
#endif
    return hf_crc32c_portable(checksum, bytes, length);
}

uint64_t hf_checksum_wide(const void *bytes, size_t length)
{
    size_t quarter = length / QUARTERS;
    size_t done = 0;
    uint32_t checksums[QUARTERS] = {0};
#ifdef HF_USES_CRC_INSTRUCTION
    if (hf_has_crc_instruction())
        done = quarters_by_words(bytes, quarter, checksums);
#endif
    uint64_t wide = length;
    for (size_t index = 0; index < QUARTERS; index++) {
        size_t start = index * quarter + done;
        size_t end = index + 1 < QUARTERS ? (index + 1) * quarter : length;
        wide = hf_hash_u64(wide) + hf_crc32c(checksums[index], (const uint8_t *)bytes + start, end - start);
    }
    return hf_hash_u64(wide);
}
