#include "model/profile.h"

void hf_profile_deinit(hf_profile *profile)
{
    hf_code_deinit(&profile->code);
    hf_vector_deinit(&profile->processes);
    hf_vector_deinit(&profile->threads);
    hf_vector_deinit(&profile->marks);
    hf_vector_deinit(&profile->snapshots);
}

const hf_process *hf_profile_process(const hf_profile *profile, uint32_t index)
{
    static const hf_process unknown;
    return index < profile->processes.count ? &profile->processes.items[index] : &unknown;
}

bool hf_profile_has_stood_by(const hf_profile *profile)
{
    for (size_t index = 0; index < profile->processes.count; index++) {
        if (profile->processes.items[index].has_stood_by)
            return true;
    }
    return false;
}

const hf_process *hf_profile_running(const hf_profile *profile)
{
    for (size_t index = 0; index < profile->processes.count; index++) {
        if (profile->processes.items[index].is_running)
            return &profile->processes.items[index];
    }
    return NULL;
}

const hf_thread *hf_profile_thread(const hf_profile *profile, uint32_t index)
{
    static const hf_thread unknown;
    return index < profile->threads.count ? &profile->threads.items[index] : &unknown;
}

hf_error *hf_profile_count_samples(const hf_profile *profile, uint64_t samples, uint64_t *total)
{
    double bytes_per_sample = profile->contents & HF_HAS_CENSUS ? 1 : hf_profile_bytes_per_sample(profile);
    return hf_count_samples_of(bytes_per_sample, samples, total);
}

hf_error *hf_count_samples_of(double bytes_per_sample, uint64_t samples, uint64_t *total)
{
    if (((double)*total + (double)samples) * bytes_per_sample > 0x1p62)
        return hf_error_create(HF_ERROR_LIMIT, "its sizes add up to over 2^62 bytes");
    *total += samples;
    return NULL;
}
