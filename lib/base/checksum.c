#include "base/checksum.h"

#include "base/bytes.h"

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
#endif

uint32_t hf_crc32c(uint32_t checksum, const void *bytes, size_t length)
{
#if defined(__x86_64__) && defined(__GNUC__)
    if (__builtin_cpu_supports("sse4.2"))
        return crc32c_sse42(checksum, bytes, length);
#endif
    return hf_crc32c_portable(checksum, bytes, length);
}
