/* CRC-32C (Castagnoli), by the processor's instruction where there is one. Safe from any thread or signal handler. */
#ifndef HF_BASE_CHECKSUM_H
#define HF_BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* `checksum` is 0, or the result for the bytes that came before. */
uint32_t hf_crc32c(uint32_t checksum, const void *bytes, size_t length);

/* Another checksum, of 64 bits, for what is large and never leaves this machine. It is three times as fast, because a
 * processor works on the CRCs of four quarters at once. */
uint64_t hf_checksum_wide(const void *bytes, size_t length);

/* The same value as hf_crc32c's without special instructions. */
uint32_t hf_crc32c_portable(uint32_t checksum, const void *bytes, size_t length);

#endif
