/* The instruction for CRC-32C, for GCC and clang. */
#ifndef HF_ARCH_X86_64_CRC_H
#define HF_ARCH_X86_64_CRC_H

#include <stdbool.h>
#include <stdint.h>

/* Goes before each function that does. */
#define HF_USES_CRC_INSTRUCTION __attribute__((target("sse4.2")))

static inline bool hf_has_crc_instruction(void)
{
    return __builtin_cpu_supports("sse4.2");
}

HF_USES_CRC_INSTRUCTION static inline uint64_t hf_crc_word(uint64_t state, uint64_t word)
{
    return __builtin_ia32_crc32di(state, word);
}

#endif
