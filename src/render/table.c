#include "render/table.h"

#include <string.h>

#define UTF8PROC_STATIC
#include <utf8proc.h>

#include "base/utf8.h"

enum {
    GAP = 2,
    NARROWEST_SHORTENED = 20,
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

static void shorten(const hf_table *table, size_t room, size_t *widths)
{
    size_t total = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        widths[column] = HF_MIN(widths[column], room);
        total += GAP + widths[column];
    }
    for (; total > room; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < table->column_count; column++) {
            if (!table->columns[column].right_aligned && (!widest || widths[column] >= *widest))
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

static void append_rows(const hf_table *table, hf_text *text)
{
    size_t widths[HF_TABLE_MAX_COLUMNS] = {0};
    for (size_t index = 0; index < table->cells.count; index++) {
        size_t width;
        measure(table, &table->cells.items[index], SIZE_MAX, &width);
        widths[index % table->column_count] = HF_MAX(widths[index % table->column_count], width);
    }
    if (text->columns)
        shorten(table, HF_MAX(text->columns, (unsigned)NARROWEST_SHORTENED), widths);

    for (size_t first = 0; first < table->cells.count; first += table->column_count) {
        size_t spaces = 0;
        for (size_t column = 0; column < table->column_count; column++)
            append_cell(table, &table->cells.items[first + column], widths[column],
                        table->columns[column].right_aligned, &spaces, text);
        hf_buffer_u8(&text->buffer, '\n');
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
