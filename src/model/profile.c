#include "model/profile.h"

void hf_profile_deinit(hf_profile *profile)
{
    hf_code_deinit(&profile->code);
    hf_vector_deinit(&profile->processes);
    hf_vector_deinit(&profile->threads);
    hf_vector_deinit(&profile->marks);
    hf_vector_deinit(&profile->snapshots);
}
