#include "cli/sampled_input.h"

#include "analysis/findings/info.h"
#include "render/sampled.h"

typedef struct {
    const hf_settings *settings;
    hf_stack_detail detail;
    hf_sampled_input *input;
} merging;

static hf_error *weigh_one(const hf_settings *settings, hf_stack_detail detail, hf_sampled_input *input)
{
    HF_TRY(hf_filter_parse(settings, input->samples.source, &input->filter));
    HF_TRY(hf_samples_bind(&input->samples, &input->filter, &input->bounds));
    return hf_samples_weigh_within(&input->samples, &input->filter, &input->bounds, detail, &input->weighted);
}

static void forget_samples(hf_sampled_input *input)
{
    hf_weighted_stacks_deinit(&input->weighted);
    hf_filter_deinit(&input->filter);
    hf_samples_deinit(&input->samples);
}

static hf_error *merge_file(void *context, const char *path, hf_source *source)
{
    (void)path;
    const merging *state = context;
    hf_sampled_input one = {.samples = {.source = source}};
    hf_error *error = weigh_one(state->settings, state->detail, &one);
    if (!error) {
        state->input->moment = one.filter.at.kind;
        state->input->is_filtered = one.filter.narrows;
        error = hf_merged_stacks_add(&state->input->merged, &one.weighted);
    }
    forget_samples(&one);
    return error;
}

hf_error *hf_sampled_input_weigh(hf_invocation *invocation, hf_stack_detail detail, hf_sampled_input *input)
{
    if (invocation->operand_count == 1) {
        HF_TRY(hf_invocation_open(invocation, invocation->operands[0], &input->samples.source));
        return weigh_one(&invocation->options, detail, input);
    }

    merging state = {&invocation->options, detail, input};
    HF_TRY(hf_frame_filter_parse(&invocation->options, &input->frames));
    HF_TRY(hf_invocation_visit_files(invocation, invocation->operand_count, merge_file, &state));
    hf_merged_scale_warn(&input->merged.scale, &invocation->warnings);
    return hf_merged_stacks_finish(&input->merged, &input->frames, &input->weighted);
}

void hf_sampled_input_close(hf_sampled_input *input)
{
    hf_source *source = input->samples.source;
    forget_samples(input);
    hf_source_close(source);
    hf_merged_stacks_deinit(&input->merged);
    hf_frame_filter_deinit(&input->frames);
}

const char *hf_sampled_input_name(const hf_sampled_input *input)
{
    return input->samples.source ? input->samples.source->name : "these files";
}

hf_text hf_sampled_input_text(const hf_invocation *invocation, const hf_sampled_input *input)
{
    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    uint64_t samples = hf_weighted_total(&input->weighted, 0);
    if (input->samples.source) {
        hf_selection_text(input->filter.profile, &input->bounds, input->weighted.scale, samples, &text);
        return text;
    }
    hf_merged_selection selection = {input->moment, hf_settings_get(&invocation->options, "at"), input->is_filtered};
    hf_merged_selection_text(selection, &input->merged.scale, samples, &text);
    return text;
}

hf_error *hf_sampled_input_print_json(hf_invocation *invocation, const hf_sampled_input *input, json_t *object)
{
    if (!input->samples.source)
        object = hf_json_set(object, "files", json_integer((json_int_t)input->merged.scale.file_count));
    return hf_invocation_print_json(invocation, object);
}
