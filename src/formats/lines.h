/* The lines of a text input, as the bytes that it has. They end in LF, CRLF or CR. */
#ifndef HF_FORMATS_LINES_H
#define HF_FORMATS_LINES_H

#include "base/slice.h"
#include "formats/input.h"

enum {
    HF_MAX_LINE_BYTES = 16 << 20
};

typedef struct {
    hf_slice line;     /* without its end or a UTF-8 byte order mark; lasts until the next one is read */
    uint64_t number;   /* of `line`, from 1 */
    bool unterminated; /* `line` is the last and has no line end, so it may be cut */
} hf_lines;

/* Calls `visit` for each line of the input. A NUL, which would end a name early, comes as the byte 0xff. */
hf_error *hf_lines_read(hf_input *input, hf_error *(*visit)(void *context, const hf_lines *lines),
                        void *context) HF_MUST_USE;

/* For recognising a format: the part of an input's first bytes that has not been looked at. */
typedef hf_slice hf_text_start;

/* The offset of the first byte that no text has, or the length if there is none. */
size_t hf_first_binary_byte(hf_slice bytes);

/* False if the bytes are not text. */
bool hf_text_start_init(hf_text_start *start, hf_cursor bytes);

/* The next line that is not blank, trimmed; false at the end. `*whole_out` is false for a last line without an end. */
bool hf_text_start_next(hf_text_start *start, hf_slice *line_out, bool *whole_out);

#endif
