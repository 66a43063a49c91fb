/* The samples that a command's filters choose, for commands that go through them one by one. */
#ifndef HF_CLI_CHOSEN_INPUT_H
#define HF_CLI_CHOSEN_INPUT_H

#include "analysis/stacks/chosen_events.h"

/* The names of all the settings that it reads. */
#define HF_CHOICE_SETTINGS "cpu at " HF_FILTER_SETTINGS

typedef hf_error *hf_choice_visitor(void *context, const hf_choice *choice);

/* The choice lasts for the call of `visit`. */
hf_error *hf_with_choice(const hf_settings *settings, hf_source *source, hf_choice_visitor *visit,
                         void *context) HF_MUST_USE;

/* For those that have no meaning for a census, which `what` names. */
hf_error *hf_refuse_census(const hf_choice *choice, const char *what) HF_MUST_USE;

#endif
