/* What `holdfast run` and `holdfast snapshot` print when they have recorded. */
#ifndef HF_CLI_SUMMARY_H
#define HF_CLI_SUMMARY_H

#include "cli/command.h"

/* Stores what the build files know of a recording that has just been made. A failure becomes a warning. */
void hf_summary_add_names(hf_invocation *invocation, const char *path);

/* Prints `holdfast explain PATH` on standard error. Warnings about the file are added to the invocation's. */
hf_error *hf_summary_print(hf_invocation *invocation, const char *path) HF_MUST_USE;

#endif
