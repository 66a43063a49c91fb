/* The instruction for CRC-32C, for GCC and clang. */
#ifndef HF_ARCH_ARM64_CRC_H
#define HF_ARCH_ARM64_CRC_H

#include <stdbool.h>
#include <stdint.h>

#include "base/system.h"

#if !defined(__ARM_FEATURE_CRC32) && defined(HF_USES_LINUX)
#include <sys/auxv.h>
#endif

/* Goes before each function that does. */
#ifdef __clang__
#define HF_USES_CRC_INSTRUCTION __attribute__((target("crc")))
#else
#define HF_USES_CRC_INSTRUCTION __attribute__((target("+crc")))
#endif

static inline bool hf_has_crc_instruction(void)
{
#if defined(__ARM_FEATURE_CRC32)
    return true;
#elif defined(HF_USES_LINUX)
    const unsigned long crc_capability = 1 << 7;
    return getauxval(AT_HWCAP) & crc_capability;
#else
    return false;
#endif
}

HF_USES_CRC_INSTRUCTION static inline uint64_t hf_crc_word(uint64_t state, uint64_t word)
{
    __asm__("crc32cx %w0, %w0, %1" : "+r"(state) : "r"(word));
    return state;
}

#endif
