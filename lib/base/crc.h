/* CRC-32C in plain C. arch/checksum.h gives the same results faster. */
#ifndef HF_BASE_CRC_H
#define HF_BASE_CRC_H

#include <stddef.h>
#include <stdint.h>

/* Continues `checksum`, which is 0 at first. */
uint32_t hf_crc32c_portable(uint32_t checksum, const void *bytes, size_t length);

#endif
