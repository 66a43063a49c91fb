#include "base/crc.h"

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
