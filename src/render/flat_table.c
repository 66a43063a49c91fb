#include "render/sampled.h"

#include "render/figures.h"
#include "render/shares.h"

/* For each row and then the rest; NULL when memory runs out. */
static unsigned *round_shares(const hf_flat_table *table)
{
    size_t count = table->rows.count + 1;
    uint64_t *samples = hf_array_new(uint64_t, count);
    unsigned *tenths = hf_array_new(unsigned, count);
    for (size_t index = 0; samples && index < count; index++)
        samples[index] = index < table->rows.count ? table->rows.items[index].samples : table->rest.samples;

    bool failed = !samples || !tenths || hf_shares_round(samples, count, tenths);
    hf_free(samples);
    if (!failed)
        return tenths;
    hf_free(tenths);
    return NULL;
}

static void add_figures(hf_table *cells, const hf_flat_table *table, hf_style style, uint64_t samples, unsigned tenths)
{
    hf_table_cell(cells, style, "%s", hf_format_samples(table->scale, samples).text);
    if (table->scale.variance > 0)
        hf_table_cell(cells, HF_STYLE_DIM, "%s", samples ? hf_format_error(table->scale, samples).text : "");
    hf_table_cell(cells, style, "%s", hf_format_tenths(tenths).text);
}

static size_t choose_columns(const hf_flat_table *table, const char *rows_heading, hf_column *columns)
{
    bool has_callers = false;
    bool has_places = false;
    for (size_t index = 0; index < table->rows.count; index++) {
        has_callers |= table->rows.items[index].caller_count > 0;
        has_places |= table->rows.items[index].place.file[0] != 0;
    }

    hf_grouping by = table->query.by;
    const char *place_heading = by == HF_BY_LINE ? "FUNCTION" : "MOSTLY AT";
    size_t count = 0;
    columns[count++] = (hf_column){hf_scale_heading(table->scale), true};
    if (table->scale.variance > 0)
        columns[count++] = (hf_column){"ERROR", true};
    columns[count++] = (hf_column){"%", true};
    if (table->query.inclusive)
        columns[count++] = (hf_column){"INCLUSIVE", true};
    columns[count++] = (hf_column){rows_heading};
    if (by == HF_BY_FUNCTION || by == HF_BY_LINE)
        columns[count++] = (hf_column){has_places ? place_heading : ""};
    columns[count++] = (hf_column){has_callers ? "CALLED FROM" : ""};
    return count;
}

static void add_row(hf_table *cells, const hf_flat_table *table, const hf_flat_row *row, unsigned tenths)
{
    add_figures(cells, table, HF_STYLE_PLAIN, row->samples, tenths);
    if (table->query.inclusive)
        hf_table_cell(cells, HF_STYLE_PLAIN, "%s", hf_format_samples(table->scale, row->inclusive_samples).text);
    hf_table_cell(cells, HF_STYLE_BOLD, "%s", hf_source_spelling(row->name));
    if (table->query.by == HF_BY_FUNCTION || table->query.by == HF_BY_LINE)
        hf_table_place(cells, table->query.by, row->place);
    hf_table_callers(cells, row);
}

void hf_flat_table_text(const hf_flat_table *table, hf_text *text)
{
    if (table->total.samples == 0)
        return;
    unsigned *tenths = round_shares(table);
    if (!tenths) {
        text->buffer.failed = true;
        return;
    }

    hf_column columns[HF_TABLE_MAX_COLUMNS];
    hf_table cells;
    hf_short_text heading = hf_rows_heading(table->scale, table->query.by);
    hf_table_init(&cells, columns, choose_columns(table, heading.text, columns));
    for (size_t index = 0; index < table->rows.count; index++)
        add_row(&cells, table, &table->rows.items[index], tenths[index]);
    if (table->rest_rows) {
        add_figures(&cells, table, HF_STYLE_PLAIN, table->rest.samples, tenths[table->rows.count]);
        if (table->query.inclusive)
            hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", "");
        hf_table_rest(&cells, table->rest_rows);
    }
    add_figures(&cells, table, HF_STYLE_BOLD, table->total.samples, 1000);
    hf_text_printf(text, "\n");
    hf_table_finish(&cells, text);
    hf_free(tenths);
}

static json_t *set_figures(json_t *object, const hf_flat_table *table, uint64_t samples)
{
    object = hf_json_set_samples(object, "", table->scale, samples);
    object = hf_json_set(object, "percent", json_real(hf_percent(samples, table->total.samples)));
    return hf_json_set_error(object, "error_", table->scale, samples);
}

static json_t *row_json(const hf_flat_table *table, const hf_flat_row *row)
{
    json_t *object = set_figures(json_pack("{s:o}", "name", hf_json_name(row->name)), table, row->samples);
    if (table->query.inclusive)
        object = hf_json_set_samples(object, "inclusive_", table->scale, row->inclusive_samples);
    return hf_json_set_callers(hf_json_set_place(object, row->place), table->scale, row);
}

json_t *hf_flat_table_json(const hf_flat_table *table)
{
    json_t *rows = json_array();
    for (size_t index = 0; rows && index < table->rows.count; index++)
        rows = hf_json_append(rows, row_json(table, &table->rows.items[index]));

    json_t *object = json_pack("{s:s}", "by", hf_grouping_names[table->query.by]);
    object = hf_json_set_total(object, table->scale, table->total.samples);
    object = hf_json_set(object, "rows", rows);
    json_t *rest = json_pack("{s:I}", "count", (json_int_t)table->rest_rows);
    return hf_json_set(object, "rest", set_figures(rest, table, table->rest.samples));
}
