/* Numbers, characters and strings, as OCaml's toplevel writes them. The text is valid UTF-8 without control bytes. */
#ifndef HF_ANALYSIS_INSPECT_LITERALS_H
#define HF_ANALYSIS_INSPECT_LITERALS_H

#include "base/buffer.h"
#include "base/slice.h"

void hf_append_float(hf_buffer *text, double number);
void hf_append_character(hf_buffer *text, uint8_t character);

typedef enum {
    HF_WHOLE_TEXT,
    HF_START_OF_TEXT, /* it may end inside a character, which is then left out */
    HF_PLAIN_BYTES,   /* all but ASCII is escaped */
} hf_string_kind;

/* In quotes, as many of the bytes as take at most `width` between them. Returns how many those are. */
size_t hf_append_string_literal(hf_buffer *text, hf_slice bytes, hf_string_kind kind, size_t width);

#endif
