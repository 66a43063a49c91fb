/* What `holdfast run` prints when the program has ended. */
#ifndef HF_CLI_SUMMARY_H
#define HF_CLI_SUMMARY_H

#include "cli/command.h"

/* Reads the recording at `path` and prints its summary on standard error: where the CPU time went, then who holds the
 * largest snapshot or, without one, what was live at the peak. Warnings about the file are added to the invocation's.
 */
hf_error *hf_summary_print(hf_invocation *invocation, const char *path) HF_MUST_USE;

#endif
