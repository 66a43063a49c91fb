/* CRC-32C (Castagnoli), by the processor's instruction where there is one. Safe from any thread or signal handler. */
#ifndef HF_ARCH_CHECKSUM_H
#define HF_ARCH_CHECKSUM_H

#include "base/crc.h"

/* `checksum` is 0, or the result for the bytes that came before. */
uint32_t hf_crc32c(uint32_t checksum, const void *bytes, size_t length);

/* Another checksum, of 64 bits, for what is large and never leaves this machine. It is three times as fast, because a
 * processor works on the CRCs of four quarters at once. */
uint64_t hf_checksum_wide(const void *bytes, size_t length);

#endif
