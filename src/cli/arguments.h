/* Reads a command line against what a command declares. */
#ifndef HF_CLI_ARGUMENTS_H
#define HF_CLI_ARGUMENTS_H

#include "cli/command.h"

hf_error *hf_command_find(const char *name, const hf_command **command_out) HF_MUST_USE;

/* The command's flag after `previous`, in any group, or NULL. NULL gives the first. */
const hf_option *hf_command_next_option(const hf_command *command, const hf_option *previous);

/* Fills in the invocation's options and operands from `arguments`, which ends in NULL and is reordered. With --help,
 * `*wants_help_out` is set and the rest is not checked. */
hf_error *hf_arguments_parse(const hf_command *command, char **arguments, hf_invocation *invocation,
                             bool *wants_help_out) HF_MUST_USE;

#endif
