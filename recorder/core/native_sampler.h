/* What the sampler of C's memory offers the rest of the recorder. It is a library of its own, which only
 * `holdfast run --native` loads, so it is found by name. */
#ifndef HF_RECORDER_CORE_NATIVE_SAMPLER_H
#define HF_RECORDER_CORE_NATIVE_SAMPLER_H

#include "os/os.h"

typedef struct {
    uintptr_t address;
    uint64_t bytes;   /* as the program asked for them */
    uint64_t samples; /* it stands for samples / rate words */
    uint64_t id;      /* of its event in the native stream of this process, or of one that it is a fork of; from 1 */
} hf_native_block;

typedef struct {
    double rate; /* samples per word */

    /* Visits the sampled blocks that are live, in no order. It takes no lock and allocates nothing, so a copy of the
     * process can call it. Beside running threads it is safe too, but may miss or repeat blocks. */
    void (*each_block)(void (*visit)(void *context, const hf_native_block *block), void *context);

    /* The bytes in the sampler's own tables. It takes no lock. */
    uint64_t (*own_bytes)(void);

    /* Writes what is buffered, as before exec or _exit. */
    void (*flush)(void);
} hf_native_sampler;

/* NULL unless this process is being sampled. It asks the dynamic linker, so call it before a copy is made; the answer
 * stays good. */
static inline const hf_native_sampler *hf_native_sampler_find(void)
{
    hf_function find = hf_platform_find_function("holdfast_native_sampler");
    return find ? ((const hf_native_sampler *(*)(void))find)() : NULL;
}

#endif
