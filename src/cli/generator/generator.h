/* The man page, the shells' completions and the viewer's types, made from what the commands and the questions declare.
 * The build runs this program, which is not installed. */
#ifndef HF_CLI_GENERATOR_GENERATOR_H
#define HF_CLI_GENERATOR_GENERATOR_H

#include "cli/arguments.h"
#include "cli/help.h"

/* `date` is YYYY-MM-DD. */
void hf_generate_man_page(const char *date, hf_buffer *page);

void hf_generate_bash(hf_buffer *script);
void hf_generate_zsh(hf_buffer *script);
void hf_generate_fish(hf_buffer *script);

/* A TypeScript module. */
void hf_generate_api_types(hf_buffer *module);

#endif
