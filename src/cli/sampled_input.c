#include "cli/sampled_input.h"

#include "report/sampled.h"

hf_error *hf_sampled_input_open(hf_invocation *invocation, hf_sampled_input *input)
{
    HF_TRY(hf_invocation_open(invocation, invocation->operands[0], &input->samples.source));
    HF_TRY(hf_filter_parse(&invocation->options, input->samples.source, &input->filter));
    return hf_samples_bind(&input->samples, &input->filter, &input->bounds);
}

void hf_sampled_input_close(hf_sampled_input *input)
{
    hf_filter_deinit(&input->filter);
    hf_samples_deinit(&input->samples);
    hf_source_close(input->samples.source);
}

hf_text hf_sampled_input_text(const hf_invocation *invocation, const hf_sampled_input *input, uint64_t samples)
{
    const hf_profile *profile = input->filter.profile;
    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    hf_selection_text(profile, &input->bounds, hf_scale_of(profile, input->filter.cpu), samples, &text);
    return text;
}
