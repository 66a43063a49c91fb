/* The chances of sampling, without the maths library, which the recorder does not link. */
#ifndef HF_BASE_CHANCE_H
#define HF_BASE_CHANCE_H

#include <stdint.h>

/* That at least one of this many units is sampled, if each is with the probability `rate`. */
static inline double hf_chance_of_sample(double rate, uint64_t units)
{
    double missed = 1;
    for (double power = 1 - rate; units > 0; units /= 2) {
        missed *= units % 2 ? power : 1;
        power *= power;
    }
    return 1 - missed;
}

#endif
