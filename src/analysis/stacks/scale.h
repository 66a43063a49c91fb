/* What a count of samples stands for, also where it is the sum of files that were sampled at different rates. */
#ifndef HF_ANALYSIS_STACKS_SCALE_H
#define HF_ANALYSIS_STACKS_SCALE_H

#include "base/warnings.h"
#include "model/profile.h"

typedef enum {
    HF_UNIT_BYTES,
    HF_UNIT_NANOSECONDS, /* of CPU time */
    HF_UNIT_BLOCKS,
} hf_unit;

typedef struct {
    hf_unit unit;
    double per_sample; /* 0 where unknown */
    double variance;   /* of a count, per sample counted; 0 if counts are exact */
    double parts;      /* what is counted is this fraction of a sample; 0 for whole ones */
    const char *bands; /* as the profile's `census_bands` */
    bool is_mixed;     /* of files whose `per_sample` differ */
} hf_scale;

hf_scale hf_scale_of(const hf_profile *profile, hf_measure measure);

/* For allocations that were sampled at this rate, which may be 0. */
hf_scale hf_scale_of_rate(double sample_rate, unsigned word_size);

/* Half the width of the 95% confidence interval of a count, in samples. */
double hf_scale_error(hf_scale scale, uint64_t samples);

/* The scale for the sum of two files: the finer one, with the error of the coarser. */
hf_scale hf_scale_merge(hf_scale first, hf_scale second);

static inline double hf_scale_parts(hf_scale scale)
{
    return HF_MAX(scale.parts, 1);
}

/* What a count is multiplied by on its way to a merged scale. */
static inline double hf_scale_factor(hf_scale own, hf_scale merged)
{
    return merged.per_sample > 0 ? own.per_sample / merged.per_sample : hf_scale_parts(merged) / hf_scale_parts(own);
}

/* Warns, if the scale is mixed, of how the files' samples were counted. */
void hf_scale_warn(hf_scale scale, hf_warnings *warnings);

#endif
