/* The lines of a text input, as UTF-8, however it was saved.
 *
 * Lines end in LF, CRLF or CR. The text is UTF-8 or UTF-16, with or without a byte order mark; in a line that is not
 * valid UTF-8, the stray bytes are read as Windows-1252. */
#ifndef HF_FORMATS_LINES_H
#define HF_FORMATS_LINES_H

#include "formats/input.h"

enum {
    HF_MAX_LINE_BYTES = 16 << 20
};

typedef enum {
    HF_ENCODING_BYTES,
    HF_ENCODING_UTF16_LITTLE,
    HF_ENCODING_UTF16_BIG,
} hf_encoding;

typedef struct {
    hf_slice line;     /* without its end; lasts until the next one is read */
    uint64_t number;   /* of `line`, from 1 */
    bool unterminated; /* `line` is the last and has no line end, so it may be cut */

    hf_input *input;
    hf_encoding encoding;
    uint64_t offset; /* of the first byte that is not yet decoded */
    hf_buffer raw;
    hf_buffer decoded;
    size_t unread; /* where the next line starts in `decoded` */
    hf_buffer mended;
} hf_lines;

/* Calls `visit` for each line of the input. */
hf_error *hf_lines_read(hf_input *input, hf_error *(*visit)(void *context, const hf_lines *lines),
                        void *context) HF_MUST_USE;

/* For recognising a format: the first lines of an input, with characters past ASCII as question marks. */
typedef struct {
    char text[4096];
    size_t length;
    size_t unread;
} hf_text_start;

/* False if the bytes are not text. */
bool hf_text_start_init(hf_text_start *start, hf_cursor bytes);

/* The next line that is not blank, trimmed; false at the end. `*whole_out` is false for a last line without an end. */
bool hf_text_start_next(hf_text_start *start, hf_slice *line_out, bool *whole_out);

#endif
