/* What the exporters of stacks share: the sums of every input's samples or, with --retained, of its snapshot. */
#ifndef HF_CLI_STACK_EXPORT_H
#define HF_CLI_STACK_EXPORT_H

#include "analysis/stacks/stack_sums.h"
#include "cli/chosen_input.h"
#include "cli/exporter.h"

#define HF_STACK_EXPORT_SETTINGS "retained " HF_CHOICE_SETTINGS

typedef struct {
    hf_stack_form form;
    bool has_all_measures;
    bool orders_allocations; /* these two ask for tracks, which only a single input has */
    bool orders_cpu_samples;

    /* It has one of these. */
    hf_error *(*write)(const hf_stack_sums *sums, hf_file *output);
    hf_error *(*write_with_settings)(const hf_stack_sums *sums, const hf_settings *settings, hf_file *output);
} hf_stack_format;

hf_error *hf_export_stacks(hf_invocation *invocation, const hf_stack_format *format, hf_file *output) HF_MUST_USE;

#endif
