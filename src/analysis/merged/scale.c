#include "analysis/merged/scale.h"

#include <math.h>

/* Leaves room to add up many. */
#define MAX_COUNT 9007199254740992.0

void hf_merged_scale_add(hf_merged_scale *merged, hf_scale added, hf_rescaling *earlier_out, hf_rescaling *added_out)
{
    hf_scale earlier = merged->file_count++ ? merged->scale : added;
    double finest = fmin(earlier.per_sample, added.per_sample);
    *earlier_out = (hf_rescaling){finest > 0 ? earlier.per_sample / finest : 1, 0.5};
    *added_out = (hf_rescaling){finest > 0 ? added.per_sample / finest : 1, 0.5};

    double variance = fmax(earlier.variance * earlier_out->factor, added.variance * added_out->factor);
    merged->scale = (hf_scale){added.cpu, finest, variance};
    merged->is_mixed |= earlier.per_sample != added.per_sample;
}

uint64_t hf_rescale(hf_rescaling *rescaling, uint64_t count)
{
    if (rescaling->factor == 1 || count == 0)
        return count;
    double scaled = fmin(rescaling->owed + (double)count * rescaling->factor, MAX_COUNT);
    rescaling->owed = scaled - floor(scaled);
    return (uint64_t)scaled;
}
