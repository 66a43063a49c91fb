/* Text for a terminal. Everything that comes from an input goes through hf_text_append_name. */
#ifndef HF_RENDER_TEXT_H
#define HF_RENDER_TEXT_H

#include "base/buffer.h"

typedef enum {
    HF_STYLE_PLAIN,
    HF_STYLE_BOLD,
    HF_STYLE_DIM,
    HF_STYLE_RED,
    HF_STYLE_GREEN,
    HF_STYLE_YELLOW,
} hf_style;

enum {
    HF_PARAGRAPH_COLUMNS = 100
};

/* A report being built. Zeroed, it is plain text of any width. */
typedef struct {
    hf_buffer buffer;
    bool colour;
    unsigned columns; /* of the terminal; 0 if there is none */
    bool wraps;       /* a table that is too wide breaks its cells into lines, and no name or amount is split */
} hf_text;

/* Control characters, direction overrides and bytes that are not UTF-8 become visible escapes. */
void hf_text_append_name(hf_text *text, const char *name);

/* Formats, then escapes as above, but for the line ends in `format` itself. */
void hf_text_printf(hf_text *text, const char *format, ...) HF_PRINTF(2, 3);

/* Applies until the next call. Does nothing without colour. */
void hf_text_style(hf_text *text, hf_style style);

/* Escapes, and breaks into lines of HF_PARAGRAPH_COLUMNS or the terminal's. Overwrites the spaces in `words`. */
void hf_text_paragraph(hf_text *text, char *words);

/* A space and a command's argument, quoted so that it can be pasted. */
void hf_text_argument(hf_text *text, const char *argument);

/* A line in bold, after an empty one. */
void hf_text_heading(hf_text *text, const char *heading);

#endif
