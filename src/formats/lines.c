#include "formats/lines.h"

#include <inttypes.h>

enum {
    BLOCK_BYTES = 256 * 1024,
    LONGEST_LINE_END = 3,
};

/* Takes the first line and its end from `rest`, and returns whether it had one. */
static bool take_line(hf_slice *rest, hf_slice *line_out)
{
    size_t length = 0;
    while (length < rest->length && rest->text[length] != '\n' && rest->text[length] != '\r')
        length++;
    hf_slice line = {rest->text, length};
    hf_slice end = hf_slice_from(*rest, length);

    /* CR CR LF comes from translating CRLF once more. Some Windows tools end a file in Ctrl-Z. */
    size_t end_length = hf_slice_starts_with(end, "\r\n") ? 2 : HF_MIN(end.length, 1);
    *rest = hf_slice_from(end, hf_slice_starts_with(end, "\r\r\n") ? LONGEST_LINE_END : end_length);
    line.length -= end_length == 0 && hf_slice_ends_with(line, "\x1a");
    *line_out = hf_slice_starts_with(line, "\xef\xbb\xbf") ? hf_slice_from(line, 3) : line;
    return end_length > 0;
}

typedef struct {
    hf_input *input;
    uint64_t offset; /* of the first byte that is not yet in `text` */
    hf_buffer block;
    hf_buffer text;
    hf_slice unread; /* the end of `text` */
    hf_lines lines;
} reader;

/* Drops the lines that were read, and appends another block to the rest. */
static hf_error *read_more(reader *state)
{
    size_t kept = state->unread.length;
    if (kept > HF_MAX_LINE_BYTES)
        return hf_error_create(HF_ERROR_LIMIT, "line %" PRIu64 " is longer than 16 MiB", state->lines.number + 1);
    hf_cursor block;
    HF_TRY(hf_input_view(state->input, state->offset, BLOCK_BYTES, &state->block, &block));
    if (hf_cursor_remaining(&block) == 0)
        return hf_error_create(HF_ERROR_DAMAGED, "the file became shorter while it was read");
    state->offset = block.end_offset;

    if (kept > 0)
        memmove(state->text.bytes, state->unread.text, kept);
    state->text.length = kept;
    hf_buffer_append(&state->text, block.next, hf_cursor_remaining(&block));
    HF_TRY(hf_buffer_error(&state->text));
    uint8_t *end = state->text.bytes + state->text.length;
    for (uint8_t *nul = state->text.bytes + kept; (nul = memchr(nul, 0, (size_t)(end - nul)));)
        *nul = 0xff;
    state->unread = (hf_slice){(const char *)state->text.bytes, state->text.length};
    return NULL;
}

static hf_error *visit_lines(reader *state, hf_error *(*visit)(void *context, const hf_lines *lines), void *context)
{
    for (;;) {
        hf_slice rest = state->unread;
        state->lines.unterminated = !take_line(&rest, &state->lines.line);
        if (rest.length < LONGEST_LINE_END && state->offset < hf_input_size(state->input)) {
            HF_TRY(read_more(state));
            continue;
        }
        if (state->unread.length == 0)
            return NULL;
        state->unread = rest;
        state->lines.number++;
        HF_TRY(visit(context, &state->lines));
    }
}

hf_error *hf_lines_read(hf_input *input, hf_error *(*visit)(void *context, const hf_lines *lines), void *context)
{
    reader state = {.input = input, .unread = {"", 0}};
    hf_error *error = visit_lines(&state, visit, context);
    hf_buffer_deinit(&state.block);
    hf_buffer_deinit(&state.text);
    return error;
}

size_t hf_first_binary_byte(hf_slice bytes)
{
    size_t offset = 0;
    while (offset < bytes.length && (uint8_t)bytes.text[offset] >= '\t')
        offset++;
    return offset;
}

bool hf_text_start_init(hf_text_start *start, hf_cursor bytes)
{
    *start = (hf_slice){(const char *)bytes.next, hf_cursor_remaining(&bytes)};
    return hf_first_binary_byte(*start) == start->length;
}

bool hf_text_start_next(hf_text_start *start, hf_slice *line_out, bool *whole_out)
{
    while (start->length > 0) {
        *whole_out = take_line(start, line_out);
        *line_out = hf_slice_trim(*line_out);
        if (line_out->length > 0)
            return true;
    }
    return false;
}
