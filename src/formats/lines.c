#include "formats/lines.h"

#include <inttypes.h>

#include "base/utf8.h"

enum {
    BLOCK_BYTES = 256 * 1024,
    END_OF_TEXT = 0x1a, /* Ctrl-Z, which some Windows tools append */
    REPLACEMENT = 0xfffd,
};

/* Moves the cursor past a byte order mark. Without one, UTF-16 shows in the zero halves of its first characters. */
static hf_encoding detect_encoding(hf_cursor *start)
{
    const uint8_t *bytes = start->next;
    size_t length = hf_cursor_remaining(start);
    if (length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0) {
        start->next += 3;
        return HF_ENCODING_BYTES;
    }
    if (length >= 2 && (hf_load_u16(bytes) == 0xfeff || hf_load_u16(bytes) == 0xfffe)) {
        start->next += 2;
        return bytes[0] == 0xff ? HF_ENCODING_UTF16_LITTLE : HF_ENCODING_UTF16_BIG;
    }
    if (length >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3])
        return HF_ENCODING_UTF16_LITTLE;
    return length >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3] ? HF_ENCODING_UTF16_BIG : HF_ENCODING_BYTES;
}

static uint32_t read_unit(hf_cursor *cursor, hf_encoding encoding)
{
    if (encoding == HF_ENCODING_BYTES)
        return hf_cursor_u8(cursor);
    uint32_t unit = hf_cursor_u16(cursor);
    return encoding == HF_ENCODING_UTF16_LITTLE ? unit : (unit >> 8 | (unit & 0xff) << 8);
}

static uint32_t read_utf16(hf_cursor *cursor, hf_encoding encoding)
{
    uint32_t high = read_unit(cursor, encoding);
    if (high < 0xd800 || high > 0xdfff)
        return cursor->problem ? REPLACEMENT : high;

    hf_cursor ahead = *cursor;
    uint32_t low = read_unit(&ahead, encoding);
    if (high >= 0xdc00 || low < 0xdc00 || low > 0xdfff)
        return REPLACEMENT;
    *cursor = ahead;
    return 0x10000 + ((high - 0xd800) << 10 | (low - 0xdc00));
}

static void append_character(hf_buffer *buffer, uint32_t character)
{
    char bytes[4];
    hf_buffer_append(buffer, bytes, hf_utf8_encode(character, bytes));
}

/* Drops the lines that were read, and decodes another block behind the rest. */
static hf_error *decode_more(hf_lines *lines)
{
    hf_buffer *decoded = &lines->decoded;
    decoded->length -= lines->unread;
    if (lines->unread)
        memmove(decoded->bytes, decoded->bytes + lines->unread, decoded->length);
    lines->unread = 0;
    if (decoded->length > HF_MAX_LINE_BYTES)
        return hf_error_create(HF_ERROR_LIMIT, "line %" PRIu64 " is longer than 16 MiB", lines->number + 1);

    hf_cursor block;
    HF_TRY(hf_input_view(lines->input, lines->offset, BLOCK_BYTES, &lines->raw, &block));
    if (hf_cursor_remaining(&block) == 0)
        return hf_error_create(HF_ERROR_DAMAGED, "the file became shorter while it was read");
    if (lines->offset == 0)
        lines->encoding = detect_encoding(&block);

    /* A surrogate pair is not split between blocks. */
    size_t held_back = hf_cursor_remaining(&block) > 4 && block.end_offset < hf_input_size(lines->input) ? 3 : 0;
    if (lines->encoding == HF_ENCODING_BYTES) {
        hf_buffer_append(decoded, block.next, hf_cursor_remaining(&block));
        block.next = block.end;
    }
    while (hf_cursor_remaining(&block) > held_back)
        append_character(decoded, read_utf16(&block, lines->encoding));
    lines->offset = hf_cursor_offset(&block);
    return hf_buffer_error(decoded);
}

static uint32_t windows_1252(uint8_t byte)
{
    static const uint16_t from_0x80[32] = {
        0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
        0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178,
    };
    return byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
}

/* Also makes a no-break space a space, drops a byte order mark where files were joined, and replaces a NUL, which
 * would end a name early. */
static hf_error *mend_encoding(hf_lines *lines)
{
    lines->mended.length = 0;
    for (hf_slice rest = lines->line; rest.length;) {
        uint32_t character;
        size_t length = hf_utf8_decode(rest.text, rest.length, &character);
        if (length == 0)
            character = windows_1252((uint8_t)rest.text[0]);
        if (character == 0)
            character = REPLACEMENT;
        if (character != 0xfeff)
            append_character(&lines->mended, character == 0xa0 ? ' ' : character);
        rest = hf_slice_from(rest, HF_MAX(length, 1));
    }
    lines->line = (hf_slice){hf_buffer_text(&lines->mended), lines->mended.length};
    return hf_buffer_error(&lines->mended);
}

/* Finds the next line's end in `decoded`, with a CR's next byte in sight. `*seen` gets the top bit for a NUL or
 * a byte past ASCII. */
static hf_error *find_line_end(hf_lines *lines, size_t *length_out, unsigned *seen)
{
    size_t length = 0;
    for (;;) {
        size_t available = lines->decoded.length - lines->unread;
        for (; length < available; length++) {
            uint8_t byte = lines->decoded.bytes[lines->unread + length];
            if (byte <= '\r' && (byte == '\n' || byte == '\r'))
                break;
            *seen |= byte | (uint8_t)(byte - 1);
        }
        *length_out = length;
        if (length + 2 < available || lines->offset >= hf_input_size(lines->input))
            return NULL;
        HF_TRY(decode_more(lines));
    }
}

static size_t line_end_length(hf_slice rest)
{
    /* CR CR LF comes from translating CRLF once more. */
    if (hf_slice_starts_with(rest, "\r\r\n"))
        return 3;
    return hf_slice_starts_with(rest, "\r\n") ? 2 : HF_MIN(rest.length, 1);
}

static hf_error *visit_lines(hf_lines *lines, hf_error *(*visit)(void *context, const hf_lines *lines), void *context)
{
    for (;;) {
        size_t length;
        unsigned seen = 0;
        HF_TRY(find_line_end(lines, &length, &seen));
        if (lines->unread == lines->decoded.length)
            return NULL;

        hf_slice rest = {(const char *)lines->decoded.bytes + lines->unread, lines->decoded.length - lines->unread};
        size_t ending = line_end_length(hf_slice_from(rest, length));
        lines->unread += length + ending;
        lines->unterminated = ending == 0;
        lines->line = (hf_slice){rest.text, length - (ending == 0 && rest.text[length - 1] == END_OF_TEXT)};
        lines->number++;
        if (seen >= 0x80)
            HF_TRY(mend_encoding(lines));
        HF_TRY(visit(context, lines));
    }
}

hf_error *hf_lines_read(hf_input *input, hf_error *(*visit)(void *context, const hf_lines *lines), void *context)
{
    hf_lines lines = {.input = input};
    hf_error *error = visit_lines(&lines, visit, context);
    hf_buffer_deinit(&lines.raw);
    hf_buffer_deinit(&lines.decoded);
    hf_buffer_deinit(&lines.mended);
    return error;
}

bool hf_text_start_init(hf_text_start *start, hf_cursor bytes)
{
    hf_encoding encoding = detect_encoding(&bytes);
    start->length = 0;
    start->unread = 0;
    while (hf_cursor_remaining(&bytes) && start->length < sizeof start->text) {
        uint32_t unit = read_unit(&bytes, encoding);
        if (bytes.problem || unit == END_OF_TEXT)
            break;
        if (unit < '\t')
            return false;
        if (unit == 0xc2 && encoding == HF_ENCODING_BYTES && hf_cursor_remaining(&bytes) && *bytes.next == 0xa0)
            continue;
        if (unit == 0xa0)
            unit = ' ';
        start->text[start->length++] = (char)(unit < 0x80 ? unit : '?');
    }
    return true;
}

bool hf_text_start_next(hf_text_start *start, hf_slice *line_out, bool *whole_out)
{
    while (start->unread < start->length) {
        size_t end = start->unread;
        while (end < start->length && start->text[end] != '\n' && start->text[end] != '\r')
            end++;
        *line_out = hf_slice_trim((hf_slice){start->text + start->unread, end - start->unread});
        *whole_out = end < start->length;
        start->unread = end + 1;
        if (line_out->length)
            return true;
    }
    return false;
}
