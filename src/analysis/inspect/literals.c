#include "analysis/inspect/literals.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"
#include "base/utf8.h"

enum {
    LONGEST_CHARACTER = 4
};

void hf_append_float(hf_buffer *text, double number)
{
    if (!isfinite(number)) {
        hf_buffer_append_text(text, isnan(number) ? "nan" : number < 0 ? "neg_infinity" : "infinity");
        return;
    }
    hf_short_text digits;
    for (int precision = 12; precision <= 18; precision += 3) {
        (void)snprintf(digits.text, sizeof digits.text, "%.*g", precision, number);
        if (strtod(digits.text, NULL) == number)
            break;
    }
    hf_buffer_printf(text, "%s%s", digits.text, strpbrk(digits.text, ".e") ? "" : ".");
}

static hf_short_text escape(uint8_t byte, uint8_t quote)
{
    static const char special[] = "\n\t\r\b\\";
    const char *known = byte != 0 ? strchr(special, byte) : NULL;
    hf_short_text escaped = {{(char)byte}};
    if (known || byte == quote)
        (void)snprintf(escaped.text, sizeof escaped.text, "\\%c", known ? "ntrb\\"[known - special] : (char)quote);
    else if (byte < ' ' || byte > '~')
        (void)snprintf(escaped.text, sizeof escaped.text, "\\%03u", (unsigned)byte);
    return escaped;
}

void hf_append_character(hf_buffer *text, uint8_t character)
{
    hf_buffer_printf(text, "'%s'", escape(character, '\'').text);
}

size_t hf_append_string_literal(hf_buffer *text, hf_slice bytes, hf_string_kind kind, size_t width)
{
    size_t taken = 0;
    hf_buffer_append_text(text, "\"");
    while (taken < bytes.length) {
        uint32_t character;
        size_t length = hf_utf8_decode(bytes.text + taken, bytes.length - taken, &character);
        if (length == 0 && kind == HF_START_OF_TEXT && bytes.length - taken < LONGEST_CHARACTER)
            break;
        bool is_text = kind != HF_PLAIN_BYTES && length > 1 && character >= 0xa0;
        hf_short_text escaped = escape((uint8_t)bytes.text[taken], '"');
        hf_slice piece = is_text ? (hf_slice){bytes.text + taken, length} : hf_slice_of(escaped.text);
        if (piece.length > width)
            break;
        hf_buffer_append(text, piece.text, piece.length);
        width -= piece.length;
        taken += is_text ? length : 1;
    }
    hf_buffer_append_text(text, "\"");
    return taken;
}
