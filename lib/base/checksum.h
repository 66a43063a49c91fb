/* CRC-32C (Castagnoli), by the processor's instruction where there is one. Safe from any thread or signal handler. */
#ifndef HF_BASE_CHECKSUM_H
#define HF_BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* `checksum` is 0, or the result for the bytes that came before. */
uint32_t hf_crc32c(uint32_t checksum, const void *bytes, size_t length);

/* The same value without special instructions. */
uint32_t hf_crc32c_portable(uint32_t checksum, const void *bytes, size_t length);

#endif
