#include "base/checksum.h"

#include "base/bytes.h"
#include "base/map.h"

enum {
    QUARTERS = 4
};

/* The remainder of each half-byte, worked out by the compiler from the reflected polynomial. */
#define STEP(value) (((value) >> 1) ^ (((value)&1U) * 0x82f63b78U))
#define NIBBLE(value) STEP(STEP(STEP(STEP(value))))
#define FOUR(first) NIBBLE(first), NIBBLE((first) + 1), NIBBLE((first) + 2), NIBBLE((first) + 3)

static const uint32_t remainders[16] = {FOUR(0U), FOUR(4U), FOUR(8U), FOUR(12U)};

uint32_t hf_crc32c_portable(uint32_t checksum, const void *bytes, size_t length)
{
    const uint8_t *next = bytes;
    uint32_t state = ~checksum;
    for (size_t index = 0; index < length; index++) {
        state ^= next[index];
        state = (state >> 4) ^ remainders[state & 15];
        state = (state >> 4) ^ remainders[state & 15];
    }
    return ~state;
}

#if defined(__x86_64__) && defined(__GNUC__)
__attribute__((target("sse4.2"))) static uint32_t crc32c_sse42(uint32_t checksum, const uint8_t *next, size_t length)
{
    uint64_t state = ~checksum;
    for (; length >= 8; next += 8, length -= 8)
        state = __builtin_ia32_crc32di(state, hf_load_u64(next));
    return hf_crc32c_portable(~(uint32_t)state, next, length);
}

/* Returns how much of each quarter it has taken in. */
__attribute__((target("sse4.2"))) static size_t quarters_sse42(const uint8_t *bytes, size_t length, uint32_t *checksums)
{
    uint64_t states[QUARTERS] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    size_t done = 0;
    for (; length - done >= 8; done += 8) {
        states[0] = __builtin_ia32_crc32di(states[0], hf_load_u64(bytes + done));
        states[1] = __builtin_ia32_crc32di(states[1], hf_load_u64(bytes + length + done));
        states[2] = __builtin_ia32_crc32di(states[2], hf_load_u64(bytes + 2 * length + done));
        states[3] = __builtin_ia32_crc32di(states[3], hf_load_u64(bytes + 3 * length + done));
    }
    for (size_t index = 0; index < QUARTERS; index++)
        checksums[index] = ~(uint32_t)states[index];
    return done;
}
#endif

uint32_t hf_crc32c(uint32_t checksum, const void *bytes, size_t length)
{
#if defined(__x86_64__) && defined(__GNUC__)
    if (__builtin_cpu_supports("sse4.2"))
        return crc32c_sse42(checksum, bytes, length);
#endif
    return hf_crc32c_portable(checksum, bytes, length);
}

uint64_t hf_checksum_wide(const void *bytes, size_t length)
{
    size_t quarter = length / QUARTERS;
    size_t done = 0;
    uint32_t checksums[QUARTERS] = {0};
#if defined(__x86_64__) && defined(__GNUC__)
    if (__builtin_cpu_supports("sse4.2"))
        done = quarters_sse42(bytes, quarter, checksums);
#endif
    uint64_t wide = length;
    for (size_t index = 0; index < QUARTERS; index++) {
        size_t start = index * quarter + done;
        size_t end = index + 1 < QUARTERS ? (index + 1) * quarter : length;
        wide = hf_hash_u64(wide) + hf_crc32c(checksums[index], (const uint8_t *)bytes + start, end - start);
    }
    return hf_hash_u64(wide);
}
