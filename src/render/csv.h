/* The cells of a table as RFC 4180 has them. No cell is a formula to a spreadsheet. */
#ifndef HF_RENDER_CSV_H
#define HF_RENDER_CSV_H

#include "base/buffer.h"
#include "base/cursor.h"

/* What goes between a cell's quotes, for a name that hf_text_append_name has escaped. */
void hf_csv_adapt_name(hf_buffer *output, hf_slice name);

/* Any text as a cell, with its quotes. */
void hf_csv_append_text(hf_buffer *output, const char *text);

#endif
