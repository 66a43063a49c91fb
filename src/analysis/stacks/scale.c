#include "analysis/stacks/scale.h"

#include <math.h>

#define NORMAL_95_PERCENT 1.96

hf_scale hf_scale_of(const hf_profile *profile, hf_measure measure)
{
    if (measure == HF_MEASURE_CPU)
        return (hf_scale){HF_UNIT_NANOSECONDS, (double)profile->cpu_period_ns, HF_MAX(profile->cpu_parts_per_sample, 1),
                          profile->cpu_parts_per_sample};
    if (measure == HF_MEASURE_CENSUS)
        return (hf_scale){HF_UNIT_BYTES, 1, 0, .bands = profile->census_bands};
    return hf_scale_of_rate(measure == HF_MEASURE_NATIVE ? profile->native_rate : profile->sample_rate,
                            profile->word_size);
}

/* Each word is sampled independently, so a count of allocation samples is binomial. */
hf_scale hf_scale_of_rate(double sample_rate, unsigned word_size)
{
    return (hf_scale){HF_UNIT_BYTES, sample_rate > 0 ? word_size / 8.0 / sample_rate : 0, HF_MAX(1 - sample_rate, 0)};
}

double hf_scale_error(hf_scale scale, uint64_t samples)
{
    return NORMAL_95_PERCENT * sqrt((double)samples * scale.variance);
}

hf_scale hf_scale_merge(hf_scale first, hf_scale second)
{
    hf_scale merged = {second.unit, fmin(first.per_sample, second.per_sample)};
    merged.parts = fmax(first.parts, second.parts);
    merged.bands = first.bands == second.bands ? first.bands : "band";
    merged.variance =
        fmax(first.variance * hf_scale_factor(first, merged), second.variance * hf_scale_factor(second, merged));
    merged.is_mixed = first.is_mixed || second.is_mixed || first.per_sample != second.per_sample;
    return merged;
}

void hf_scale_warn(hf_scale scale, hf_warnings *warnings)
{
    if (scale.is_mixed && scale.per_sample > 0)
        hf_warn(
            warnings,
            "the files have different rates: samples are counted at the finest, and errors are those of the coarsest");
    else if (scale.is_mixed)
        hf_warn(warnings, "not every file says how long a CPU sample is, so all samples count the same");
}
