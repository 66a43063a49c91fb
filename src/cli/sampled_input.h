/* The input of a command that reports on the filtered samples of its operands. Each of several files is filtered by
 * itself, so a moment is that file's own. */
#ifndef HF_CLI_SAMPLED_INPUT_H
#define HF_CLI_SAMPLED_INPUT_H

#include "analysis/merged/stacks.h"
#include "analysis/stacks/samples.h"
#include "cli/command.h"

typedef struct {
    hf_weighted_stacks weighted;

    /* For one file. */
    hf_samples samples;
    hf_filter filter;
    hf_bounds bounds;

    /* For several. */
    hf_merged_stacks merged;
    hf_frame_filter frames;
    hf_moment_kind moment;
    bool is_filtered;
} hf_sampled_input;

/* Fills in `weighted` of a zeroed input, which the caller closes also after a failure. */
hf_error *hf_sampled_input_weigh(hf_invocation *invocation, hf_stack_detail detail,
                                 hf_sampled_input *input) HF_MUST_USE;
void hf_sampled_input_close(hf_sampled_input *input);

/* For messages. */
const char *hf_sampled_input_name(const hf_sampled_input *input);

/* A text for standard output that starts with the line on what was counted. */
hf_text hf_sampled_input_text(const hf_invocation *invocation, const hf_sampled_input *input);

/* Takes over a report's object, and prints it with the number of files. */
hf_error *hf_sampled_input_print_json(hf_invocation *invocation, const hf_sampled_input *input,
                                      json_t *object) HF_MUST_USE;

#endif
