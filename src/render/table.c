#include "render/table.h"

#include <string.h>

#define UTF8PROC_STATIC
#include <utf8proc.h>

#include "base/utf8.h"

enum {
    GAP = 2,
    NARROWEST_SHORTENED = 20,
    NARROWEST_WRAPPED = 30,
    HANGING_INDENT = 4,
};

void hf_table_init(hf_table *table, const hf_column *columns, size_t column_count)
{
    *table = (hf_table){.columns = columns, .column_count = HF_MIN(column_count, (size_t)HF_TABLE_MAX_COLUMNS)};
    bool has_headings = false;
    for (size_t column = 0; column < table->column_count; column++)
        has_headings |= columns[column].heading && *columns[column].heading;
    for (size_t column = 0; has_headings && column < table->column_count; column++)
        hf_table_cell(table, HF_STYLE_DIM, "%s", columns[column].heading ? columns[column].heading : "");
}

void hf_table_cell(hf_table *table, hf_style style, const char *format, ...)
{
    hf_buffer raw = {0};
    va_list values;
    va_start(values, format);
    hf_buffer_vprintf(&raw, format, values);
    va_end(values);

    hf_buffer *contents = &table->contents.buffer;
    size_t start = contents->length;
    hf_text_append_name(&table->contents, hf_buffer_text(&raw));
    if (raw.failed || hf_vector_push(&table->cells, (hf_cell){start, contents->length - start, style}))
        contents->failed = true;
    hf_buffer_deinit(&raw);
}

void hf_table_end_row(hf_table *table)
{
    while (table->cells.count % table->column_count && !table->contents.buffer.failed)
        hf_table_cell(table, HF_STYLE_PLAIN, "%s", "");
}

/* The bytes of the longest start of a cell that fits in `room` columns. */
static size_t measure(const hf_table *table, const hf_cell *cell, size_t room, size_t *width_out)
{
    const char *text = (const char *)table->contents.buffer.bytes + cell->start;
    size_t length = 0;
    *width_out = 0;
    while (length < cell->length) {
        uint32_t character;
        size_t step = hf_utf8_decode(text + length, cell->length - length, &character);
        size_t width = (size_t)utf8proc_charwidth((utf8proc_int32_t)character);
        if (*width_out + width > room)
            break;
        *width_out += width;
        length += HF_MAX(step, 1);
    }
    return length;
}

/* Takes a cell's first words: as many as fit in `room` columns, but at least one. */
static hf_cell take_words(const hf_table *table, hf_cell *rest, size_t room, size_t *width_out)
{
    const uint8_t *text = table->contents.buffer.bytes + rest->start;
    size_t fitting = measure(table, rest, room, width_out);
    size_t end = fitting;
    while (end > 0 && end < rest->length && text[end] != ' ')
        end--;
    if (end == 0) {
        const uint8_t *space = memchr(text + fitting, ' ', rest->length - fitting);
        end = space ? (size_t)(space - text) : rest->length;
    }
    hf_cell words = {rest->start, end, rest->style};
    while (words.length > 0 && text[words.length - 1] == ' ')
        words.length--;
    while (end < rest->length && text[end] == ' ')
        end++;
    rest->start += end;
    rest->length -= end;
    measure(table, &words, SIZE_MAX, width_out);
    return words;
}

static size_t longest_word(const hf_table *table, hf_cell cell)
{
    size_t longest = 0;
    while (cell.length > 0) {
        size_t width;
        take_words(table, &cell, 0, &width);
        longest = HF_MAX(longest, width);
    }
    return longest;
}

/* Narrows the widest left-aligned columns, but none below its entry in `least`. */
static void shorten(const hf_table *table, size_t room, const size_t *least, size_t *widths)
{
    size_t total = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        widths[column] = HF_MIN(widths[column], room);
        total += GAP + widths[column];
    }
    for (; total > room; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < table->column_count; column++) {
            bool can_narrow = !table->columns[column].right_aligned && widths[column] > least[column];
            if (can_narrow && (!widest || widths[column] >= *widest))
                widest = &widths[column];
        }
        if (!widest || *widest <= NARROWEST_SHORTENED)
            return;
        (*widest)--;
    }
}

/* `*spaces` holds padding that is written only if something follows it on the line. */
static void append_cell(const hf_table *table, const hf_cell *cell, size_t room, bool right_aligned, size_t *spaces,
                        hf_text *text)
{
    size_t width;
    size_t length = measure(table, cell, room, &width);
    bool cut = length < cell->length;
    if (cut) {
        length = measure(table, cell, room - 1, &width);
        width++;
    }
    *spaces += GAP + (right_aligned ? room - width : 0);
    if (cell->length) {
        hf_buffer_printf(&text->buffer, "%*s", (int)*spaces, "");
        *spaces = 0;
        if (cell->style != HF_STYLE_PLAIN)
            hf_text_style(text, cell->style);
        hf_buffer_append(&text->buffer, table->contents.buffer.bytes + cell->start, length);
        hf_buffer_append_text(&text->buffer, cut ? "\xe2\x80\xa6" : "");
        if (cell->style != HF_STYLE_PLAIN)
            hf_text_style(text, HF_STYLE_PLAIN);
    }
    *spaces += right_aligned ? 0 : room - width;
}

/* Takes one line from what is left of a row's cells, and returns whether more is left. A word that is too long for its
 * column ends the line, and has one to itself, further to the left, if it would pass the last column. */
static bool append_wrapped_line(const hf_table *table, hf_cell *rest, const size_t *widths, hf_text *text)
{
    size_t spaces = 0;
    size_t position = 0;
    for (size_t column = 0; column < table->column_count; position += GAP + widths[column++]) {
        bool is_figure = table->columns[column].right_aligned;
        hf_cell left = rest[column];
        size_t width;
        hf_cell words = take_words(table, &left, widths[column], &width);
        size_t end = position + GAP + width;
        size_t excess = width > widths[column] && end > text->columns ? end - text->columns : 0;
        if (excess > 0 && spaces < position)
            break;
        spaces -= HF_MIN(excess, spaces);
        append_cell(table, &words, HF_MAX(width, widths[column]), is_figure, &spaces, text);
        rest[column] = left;
        if (width > widths[column])
            break;
    }
    hf_buffer_u8(&text->buffer, '\n');

    bool has_more = false;
    for (size_t column = 0; column < table->column_count; column++)
        has_more |= rest[column].length > 0;
    return has_more;
}

static void append_row(const hf_table *table, hf_cell *cells, const size_t *widths, hf_text *text)
{
    if (text->wraps && text->columns) {
        while (append_wrapped_line(table, cells, widths, text))
            continue;
        return;
    }
    size_t spaces = 0;
    for (size_t column = 0; column < table->column_count; column++)
        append_cell(table, &cells[column], widths[column], table->columns[column].right_aligned, &spaces, text);
    hf_buffer_u8(&text->buffer, '\n');
}

/* Whether the last column would be left too narrow to read, even if the others kept only their longest words. */
static bool hangs_last_column(const hf_table *table, const size_t *widths, const size_t *words, const hf_text *text)
{
    size_t last = table->column_count - 1;
    size_t needed = GAP + HF_MIN(widths[last], HF_MAX(words[last], (size_t)NARROWEST_WRAPPED));
    for (size_t column = 0; column < last; column++)
        needed += GAP + (table->columns[column].right_aligned ? widths[column] : words[column]);
    return text->wraps && text->columns > 2 * NARROWEST_WRAPPED && last > 0 && !table->columns[last].right_aligned &&
           needed > text->columns;
}

static void append_hanging(const hf_table *table, hf_cell rest, hf_text *text)
{
    while (rest.length > 0) {
        size_t width;
        size_t spaces = HANGING_INDENT;
        hf_cell words = take_words(table, &rest, text->columns - HANGING_INDENT - GAP, &width);
        spaces = HF_MIN(spaces, text->columns - HF_MIN((size_t)text->columns, width + GAP));
        append_cell(table, &words, width, false, &spaces, text);
        hf_buffer_u8(&text->buffer, '\n');
    }
}

static void append_rows(hf_table *table, hf_text *text)
{
    static const size_t no_least[HF_TABLE_MAX_COLUMNS];
    size_t widths[HF_TABLE_MAX_COLUMNS] = {0};
    size_t words[HF_TABLE_MAX_COLUMNS] = {0};
    for (size_t index = 0; index < table->cells.count; index++) {
        size_t column = index % table->column_count;
        size_t width;
        measure(table, &table->cells.items[index], SIZE_MAX, &width);
        widths[column] = HF_MAX(widths[column], width);
        if (text->wraps)
            words[column] = HF_MAX(words[column], longest_word(table, table->cells.items[index]));
    }
    size_t last = table->column_count - 1;
    bool hangs = hangs_last_column(table, widths, words, text);
    widths[last] = hangs ? 0 : widths[last];
    if (text->columns) {
        size_t room = HF_MAX(text->columns, (unsigned)NARROWEST_SHORTENED) + (hangs ? GAP : 0);
        size_t first_word[HF_TABLE_MAX_COLUMNS] = {words[0]};
        shorten(table, room, words, widths);
        shorten(table, room, first_word, widths);
        shorten(table, room, no_least, widths);
    }
    for (size_t first = 0; first < table->cells.count; first += table->column_count) {
        hf_cell *cells = &table->cells.items[first];
        hf_cell hanging = cells[last];
        cells[last].length = hangs ? 0 : cells[last].length;
        append_row(table, cells, widths, text);
        if (hangs)
            append_hanging(table, hanging, text);
    }
}

void hf_table_finish(hf_table *table, hf_text *text)
{
    hf_table_end_row(table);
    if (table->contents.buffer.failed)
        text->buffer.failed = true;
    else
        append_rows(table, text);
    hf_buffer_deinit(&table->contents.buffer);
    hf_vector_deinit(&table->cells);
}
