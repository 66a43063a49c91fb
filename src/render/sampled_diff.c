#include "render/sampled.h"

#include <math.h>

#include "render/figures.h"

/* The unit of a diff's amounts. */
static hf_scale unit_of(const hf_sampled_diff *diff)
{
    hf_scale old = diff->sides[HF_OLD].scale;
    hf_scale new = diff->sides[HF_NEW].scale;
    return (hf_scale){new.unit, old.per_sample > 0 && new.per_sample > 0, HF_MAX(old.variance, new.variance),
                      .bands = hf_scale_merge(old, new).bands};
}

static hf_style style_of(const hf_growth *growth)
{
    if (growth->within_error || hf_growth_amount(growth) == 0)
        return HF_STYLE_DIM;
    return hf_growth_amount(growth) > 0 ? HF_STYLE_RED : HF_STYLE_GREEN;
}

static void add_figures(hf_table *cells, hf_scale unit, const hf_growth *growth)
{
    double amount = hf_growth_amount(growth);
    const char *sign = amount > 0 ? "+" : "-";
    hf_table_cell(cells, style_of(growth), "%s%s%s", growth->within_error ? "~ " : "", amount == 0 ? "" : sign,
                  hf_format_amount(unit, fabs(amount)).text);
    if (unit.variance > 0)
        hf_table_cell(cells, HF_STYLE_DIM, HF_PLUS_MINUS "%s", hf_format_amount(unit, growth->error).text);
    hf_table_cell(cells, HF_STYLE_PLAIN, "%s", hf_format_amount(unit, growth->old_amount).text);
    hf_table_cell(cells, HF_STYLE_PLAIN, "%s", hf_format_amount(unit, growth->new_amount).text);
}

static void add_table(const hf_sampled_diff *diff, hf_text *text)
{
    hf_scale unit = unit_of(diff);
    bool has_callers = false;
    for (size_t index = 0; index < diff->rows.count; index++)
        has_callers |= diff->rows.items[index].row->caller_count > 0;

    hf_column columns[HF_TABLE_MAX_COLUMNS];
    size_t count = 0;
    columns[count++] = (hf_column){"GROWTH", true};
    if (unit.variance > 0)
        columns[count++] = (hf_column){"ERROR", true};
    columns[count++] = (hf_column){"OLD", true};
    columns[count++] = (hf_column){"NEW", true};
    hf_short_text heading = hf_rows_heading(unit, diff->by);
    columns[count++] = (hf_column){heading.text};
    columns[count++] = (hf_column){""};
    columns[count++] = (hf_column){has_callers ? "CALLED FROM" : ""};

    hf_table cells;
    hf_table_init(&cells, columns, count);
    for (size_t index = 0; index < diff->rows.count; index++) {
        const hf_growth *row = &diff->rows.items[index];
        add_figures(&cells, unit, row);
        hf_table_cell(&cells, row->within_error ? HF_STYLE_DIM : HF_STYLE_BOLD, "%s",
                      hf_source_spelling(row->row->name));
        hf_table_place(&cells, diff->by, row->row->place);
        hf_table_callers(&cells, row->row);
    }
    if (diff->rest_rows) {
        add_figures(&cells, unit, &diff->rest);
        hf_table_rest(&cells, diff->rest_rows);
    }
    add_figures(&cells, unit, &diff->total);
    hf_table_finish(&cells, text);
}

void hf_sampled_diff_text(const hf_sampled_diff *diff, hf_text *text)
{
    hf_text_printf(text, "Old: ");
    hf_selection_text(&diff->sides[HF_OLD], diff->total.old_samples, text);
    hf_text_printf(text, "New: ");
    hf_selection_text(&diff->sides[HF_NEW], diff->total.new_samples, text);
    if (diff->rows.count + diff->rest_rows == 0)
        return;

    hf_text_printf(text, "\n");
    add_table(diff, text);
    bool has_noise = diff->total.within_error || diff->rest.within_error;
    for (size_t index = 0; index < diff->rows.count; index++)
        has_noise |= diff->rows.items[index].within_error;
    if (has_noise)
        hf_text_printf(text, "\n~ is within the sampling error: it may be no change at all.\n");
}

static json_t *set_growth(json_t *object, const hf_sampled_diff *diff, const hf_growth *growth)
{
    hf_scale unit = unit_of(diff);
    object = hf_json_set_samples(object, "old_", diff->sides[HF_OLD].scale, growth->old_samples);
    object = hf_json_set_samples(object, "new_", diff->sides[HF_NEW].scale, growth->new_samples);
    object = hf_json_set_amount(object, "delta_", unit, round(growth->new_amount) - round(growth->old_amount));
    object = hf_json_set_amount(object, "error_", unit, growth->error);
    return hf_json_set(object, "within_error", json_boolean(growth->within_error));
}

static json_t *row_json(const hf_sampled_diff *diff, const hf_growth *row)
{
    json_t *object = set_growth(json_pack("{s:o}", "name", hf_json_name(row->row->name)), diff, row);
    hf_scale scale = diff->sides[row->is_from_old ? HF_OLD : HF_NEW].scale;
    return hf_json_set_callers(hf_json_set_place(object, row->row->place), scale, row->row);
}

json_t *hf_sampled_diff_json(const hf_sampled_diff *diff)
{
    json_t *rows = json_array();
    for (size_t index = 0; rows && index < diff->rows.count; index++)
        rows = hf_json_append(rows, row_json(diff, &diff->rows.items[index]));

    json_t *object = json_pack("{s:s, s:s, s:b}", "kind", "samples", "by", hf_grouping_names[diff->by], "exact",
                               unit_of(diff).variance == 0);
    object = hf_json_set(set_growth(object, diff, &diff->total), "rows", rows);
    json_t *rest = json_pack("{s:I}", "count", (json_int_t)diff->rest_rows);
    return hf_json_set(object, "rest", set_growth(rest, diff, &diff->rest));
}
