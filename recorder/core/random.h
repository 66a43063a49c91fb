/* Random numbers for the samplers. They need no library, and a state is one word. */
#ifndef HF_RECORDER_CORE_RANDOM_H
#define HF_RECORDER_CORE_RANDOM_H

#include <stdint.h>

uint64_t hf_random_next(uint64_t *state);

/* The seed of another stream, which `number` tells from its siblings. */
uint64_t hf_random_mix(uint64_t seed, uint64_t number);

/* From 0 up to, but without, 1. */
double hf_random_fraction(uint64_t *state);

/* The words before the next sample. */
uintptr_t hf_random_gap(uint64_t *state, double rate);

/* What tells this program from the others that were given the same seed. Each `sampler` has its own count of them. It
 * takes the platform's lock. */
uint64_t hf_random_place_in_run(const char *sampler);

#endif
