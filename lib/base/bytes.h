/* Unchecked little-endian and variable-length integers, for callers that have made sure of the room.
 *
 * A varint is unsigned LEB128. A signed one is zigzag-encoded first. */
#ifndef HF_BASE_BYTES_H
#define HF_BASE_BYTES_H

#include <stdint.h>

enum {
    HF_VARINT_MAX_BYTES = 10
};

static inline uint16_t hf_load_u16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline uint32_t hf_load_u32(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline uint64_t hf_load_u64(const uint8_t *bytes)
{
    return hf_load_u32(bytes) | (uint64_t)hf_load_u32(bytes + 4) << 32;
}

/* Each store returns the address after what it wrote. */
static inline uint8_t *hf_store_u16(uint8_t *bytes, uint16_t value)
{
    bytes[0] = (uint8_t)value;
    bytes[1] = (uint8_t)(value >> 8);
    return bytes + 2;
}

static inline uint8_t *hf_store_u32(uint8_t *bytes, uint32_t value)
{
    return hf_store_u16(hf_store_u16(bytes, (uint16_t)value), (uint16_t)(value >> 16));
}

static inline uint8_t *hf_store_u64(uint8_t *bytes, uint64_t value)
{
    return hf_store_u32(hf_store_u32(bytes, (uint32_t)value), (uint32_t)(value >> 32));
}

static inline uint8_t *hf_store_varint(uint8_t *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *bytes++ = (uint8_t)(value | 0x80);
    *bytes++ = (uint8_t)value;
    return bytes;
}

static inline uint64_t hf_zigzag(int64_t value)
{
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static inline int64_t hf_unzigzag(uint64_t value)
{
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

#endif
