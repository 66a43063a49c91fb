/* What the three shells' scripts have in common. */
#ifndef HF_CLI_GENERATOR_COMPLETION_H
#define HF_CLI_GENERATOR_COMPLETION_H

#include "cli/generator/generator.h"

typedef enum {
    HF_OFFER_NOTHING,
    HF_OFFER_WORDS,
    HF_OFFER_FILES,
    HF_OFFER_DIRECTORIES,
    HF_OFFER_PROGRAMS,
} hf_offer;

/* For an option that takes a value. */
hf_offer hf_offer_for_value(const hf_option *option);
hf_offer hf_offer_for_operands(const hf_command *command);

/* Those of HF_OFFER_WORDS, with spaces between them. They need no quoting. */
void hf_append_offered_words(hf_buffer *script, const hf_option *option);

/* For the inside of single quotes: `quote` stands for one, and each character of `special` gets a backslash. */
void hf_append_quoted(hf_buffer *script, const char *text, const char *quote, const char *special);

#endif
