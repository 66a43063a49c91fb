#include "render/text.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/utf8.h"

static bool is_unprintable(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) || character == 0x61c || character == 0x200e ||
           character == 0x200f || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void hf_text_append_name(hf_text *text, const char *name)
{
    const char *end = name + strlen(name);
    const char *unwritten = name;
    while (name < end) {
        uint32_t character;
        size_t length = hf_utf8_decode(name, (size_t)(end - name), &character);
        if (length && !is_unprintable(character)) {
            name += length;
            continue;
        }
        hf_buffer_append(&text->buffer, unwritten, (size_t)(name - unwritten));
        if (length > 1)
            hf_buffer_printf(&text->buffer, "\\u%04x", (unsigned)character);
        else
            hf_buffer_printf(&text->buffer, "\\x%02x", (unsigned)(uint8_t)*name);
        name += HF_MAX(length, 1);
        unwritten = name;
    }
    hf_buffer_append(&text->buffer, unwritten, (size_t)(end - unwritten));
}

/* The length of what the first `length` bytes of `format` give. Arguments left over do no harm. */
static size_t formatted_length(char *format, size_t length, va_list values)
{
    va_list copy;
    va_copy(copy, values);
    char kept = format[length];
    format[length] = 0;
    int result = vsnprintf(NULL, 0, format, copy);
    format[length] = kept;
    va_end(copy);
    return result < 0 ? 0 : (size_t)result;
}

/* A line end of the format's own lies where the part of the format before it ends. */
static void append_lines(hf_text *text, char *format, va_list values, char *formatted)
{
    const char *line = formatted;
    for (const char *end = strchr(format, '\n'); end; end = strchr(end + 1, '\n')) {
        char *line_end = formatted + formatted_length(format, (size_t)(end - format), values);
        *line_end = 0;
        hf_text_append_name(text, line);
        hf_buffer_u8(&text->buffer, '\n');
        line = line_end + 1;
    }
    hf_text_append_name(text, line);
}

void hf_text_printf(hf_text *text, const char *format, ...)
{
    hf_buffer formatted = {0};
    va_list values;
    va_start(values, format);
    hf_buffer_vprintf(&formatted, format, values);
    va_end(values);

    char *format_copy = hf_duplicate(format, strlen(format));
    if (formatted.failed || !format_copy) {
        text->buffer.failed = true;
    } else {
        va_start(values, format);
        append_lines(text, format_copy, values, (char *)formatted.bytes);
        va_end(values);
    }
    hf_free(format_copy);
    hf_buffer_deinit(&formatted);
}

void hf_text_style(hf_text *text, hf_style style)
{
    static const char *const codes[] = {"0", "0;1", "0;2", "0;31", "0;32", "0;33"};
    if (text->colour)
        hf_buffer_printf(&text->buffer, "\033[%sm", codes[style]);
}

/* Of the first word and, if it is a figure, perhaps of the unit after it. */
static size_t unbroken_length(const char *words, bool keeps_units)
{
    size_t length = strcspn(words, " ");
    bool is_figure = words[length] == ' ' && length > 0 && strspn(words, "(0123456789.,") == length;
    return keeps_units && is_figure ? length + 1 + strcspn(words + length + 1, " ") : length;
}

void hf_text_paragraph(hf_text *text, char *words)
{
    size_t width = text->columns > 0 ? HF_MIN(text->columns, (unsigned)HF_PARAGRAPH_COLUMNS) : HF_PARAGRAPH_COLUMNS;
    size_t column = 0;
    for (bool more = true; more; words++) {
        size_t length = unbroken_length(words, text->wraps);
        more = words[length] != '\0';
        words[length] = '\0';
        if (column > 0) {
            bool fits = column + 1 + length <= width;
            hf_buffer_u8(&text->buffer, fits ? ' ' : '\n');
            column = fits ? column + 1 : 0;
        }
        hf_text_append_name(text, words);
        column += length;
        words += length;
    }
    hf_text_printf(text, "\n");
}

/* The characters that a shell acts on between double quotes. A path on Windows is full of backslashes. */
#ifdef _WIN32
#define ACTIVE_IN_DOUBLE_QUOTES "\"`$!"
#else
#define ACTIVE_IN_DOUBLE_QUOTES "\"`$!\\"
#endif

/* Double quotes where they will do, as Windows knows no others. */
void hf_text_argument(hf_text *text, const char *argument)
{
    if (!strpbrk(argument, ACTIVE_IN_DOUBLE_QUOTES)) {
        hf_text_printf(text, *argument && !strpbrk(argument, " \t'&|;<>()[]{}*?#~^") ? " %s" : " \"%s\"", argument);
        return;
    }
    hf_text_printf(text, " '");
    for (const char *quote; (quote = strchr(argument, '\'')); argument = quote + 1)
        hf_text_printf(text, "%.*s'\\''", (int)(quote - argument), argument);
    hf_text_printf(text, "%s'", argument);
}

void hf_text_heading(hf_text *text, const char *heading)
{
    hf_text_printf(text, "\n");
    hf_text_style(text, HF_STYLE_BOLD);
    hf_text_printf(text, "%s", heading);
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "\n");
}
