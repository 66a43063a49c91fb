/* The texts of --help, made from what the commands declare. */
#ifndef HF_CLI_HELP_H
#define HF_CLI_HELP_H

#include "cli/command.h"

#define HF_WHAT_IT_SHOWS "what occupies a program's heap, who allocated it and who keeps it alive"

extern const char hf_overview_examples[];

void hf_help_overview(hf_text *text);
void hf_help_command(const hf_command *command, hf_text *text);

#endif
