/* The input of a command that reports on the filtered samples of one file. */
#ifndef HF_CLI_SAMPLED_INPUT_H
#define HF_CLI_SAMPLED_INPUT_H

#include "analysis/samples.h"
#include "cli/filter_options.h"

typedef struct {
    hf_samples samples;
    hf_filter filter;
    hf_bounds bounds;
} hf_sampled_input;

/* Opens the first operand into a zeroed input, which the caller closes also after a failure. */
hf_error *hf_sampled_input_open(hf_invocation *invocation, hf_sampled_input *input) HF_MUST_USE;
void hf_sampled_input_close(hf_sampled_input *input);

/* A text for standard output that starts with the line on what was counted. */
hf_text hf_sampled_input_text(const hf_invocation *invocation, const hf_sampled_input *input, uint64_t samples);

#endif
