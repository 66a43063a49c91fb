/* Aligned columns. Cells are added row by row and escaped as names. On a terminal that is too narrow, the widest
 * left-aligned columns are shortened, or wrapped if the text `wraps`; a last one that has no room then goes under its
 * row. Failure sticks, and shows in the text's buffer.
 */
#ifndef HF_RENDER_TABLE_H
#define HF_RENDER_TABLE_H

#include "base/vector.h"
#include "render/text.h"

enum {
    HF_TABLE_MAX_COLUMNS = 100
};

typedef struct {
    const char *heading;
    bool right_aligned;
} hf_column;

typedef struct {
    size_t start;
    size_t length;
    hf_style style;
} hf_cell;

typedef struct {
    const hf_column *columns;
    size_t column_count;
    hf_text contents;
    hf_vector(hf_cell) cells;
} hf_table;

/* `columns` is borrowed. */
void hf_table_init(hf_table *table, const hf_column *columns, size_t column_count);
void hf_table_cell(hf_table *table, hf_style style, const char *format, ...) HF_PRINTF(3, 4);

/* Fills the rest of a started row with empty cells. */
void hf_table_end_row(hf_table *table);

/* Appends the table to `text`, indented by two spaces, and frees it. */
void hf_table_finish(hf_table *table, hf_text *text);

#endif
