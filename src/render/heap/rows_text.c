#include "render/heap/rows_text.h"

#include "render/heap/words.h"
#include "render/table.h"

enum {
    MAX_COLUMNS = 7
};

typedef struct {
    const hf_heap_table *table;
    hf_rows_layout layout;
    bool with_error;
    bool with_sites;
    size_t row_count; /* of those that are not empty in this layout */
    size_t shown_count;
    hf_amount rest;
    hf_column columns[MAX_COLUMNS];
    hf_table cells;
} printer;

static uint64_t bytes_of(const printer *state, hf_amount amount)
{
    return state->layout.outside ? amount.outside_bytes : amount.bytes;
}

static hf_main_site site_of(const printer *state, const hf_heap_row *row)
{
    return hf_row_main_site(row, state->layout.outside);
}

static void choose_rows(printer *state)
{
    const hf_heap_table *table = state->table;
    while (state->row_count < table->rows.count && bytes_of(state, table->rows.items[state->row_count].amount) > 0)
        state->row_count++;
    state->shown_count = HF_MIN(state->row_count, state->layout.limit);
    uint64_t least = state->layout.with_tiny_rows ? 0 : bytes_of(state, table->total) / 1000;
    while (state->shown_count > 1 && bytes_of(state, table->rows.items[state->shown_count - 1].amount) < least)
        state->shown_count--;
    state->rest = table->total;
    for (size_t index = 0; index < state->shown_count; index++) {
        hf_amount_subtract(&state->rest, table->rows.items[index].amount);
        state->with_sites |= table->by != HF_HEAP_BY_SITE && site_of(state, &table->rows.items[index]).site;
    }
    state->with_error = !table->exact && !state->layout.outside;
}

static void start_table(printer *state)
{
    size_t count = 0;
    state->columns[count++] = (hf_column){hf_heap_heading(state->table->by), false};
    state->columns[count++] = (hf_column){state->layout.outside ? "OUTSIDE" : "BYTES", true};
    if (state->with_error)
        state->columns[count++] = (hf_column){HF_PLUS_MINUS, true};
    state->columns[count++] = (hf_column){"%", true};
    if (state->table->by == HF_HEAP_BY_REF) {
        state->columns[count++] = (hf_column){"CELLS", true};
        state->columns[count++] = (hf_column){hf_heap_heading(HF_HEAP_BY_ROOT), false};
    } else if (state->layout.with_blocks) {
        state->columns[count++] = (hf_column){"BLOCKS", true};
    }
    if (state->with_sites)
        state->columns[count++] = (hf_column){hf_heap_heading(HF_HEAP_BY_SITE), false};
    hf_table_init(&state->cells, state->columns, count);
}

static void add_figures(printer *state, hf_style style, hf_amount amount, double error, unsigned tenths)
{
    hf_table *cells = &state->cells;
    hf_table_cell(cells, style, "%s", hf_size_text(bytes_of(state, amount)).text);
    if (state->with_error)
        hf_table_cell(cells, HF_STYLE_DIM, "%s", error > 0 ? hf_format_size(error).text : "");
    hf_table_cell(cells, style, "%s", hf_format_tenths(tenths).text);
    if (state->layout.with_blocks && state->table->by != HF_HEAP_BY_REF)
        hf_table_cell(cells, style, "%s", hf_format_count(amount.blocks).text);
}

static void add_site(hf_table *cells, hf_main_site main_site)
{
    if (hf_is_majority(main_site))
        hf_table_cell(cells, HF_STYLE_PLAIN, "%s", main_site.site->name);
    else if (main_site.site)
        hf_table_cell(cells, HF_STYLE_PLAIN, "%.0f%%: %s", hf_percent(main_site.samples, main_site.all_samples),
                      main_site.site->name);
}

static hf_error *add_holder(printer *state, hf_style style, hf_holder_id holder)
{
    hf_buffer label = {0};
    hf_holder_append_label(&state->table->heap->holders, holder, state->layout.limit == SIZE_MAX, &label);
    hf_table_cell(&state->cells, style, "%s", hf_buffer_text(&label));
    hf_error *error = hf_buffer_error(&label);
    hf_buffer_deinit(&label);
    return error;
}

static hf_error *add_row(printer *state, const hf_heap_row *row, unsigned tenths)
{
    hf_style style = tenths >= 250 ? HF_STYLE_BOLD : HF_STYLE_PLAIN;
    if (state->table->by == HF_HEAP_BY_ROOT)
        HF_TRY(add_holder(state, style, row->id));
    else
        hf_table_cell(&state->cells, style, "%s", row->name);
    add_figures(state, style, row->amount, row->error, tenths);

    if (state->table->by == HF_HEAP_BY_REF) {
        const hf_cell_set *set = &state->table->cells.sets.items[row->id];
        hf_table_cell(&state->cells, style, "%s", set->kind ? hf_format_count(set->count).text : "");
        HF_TRY(add_holder(state, HF_STYLE_PLAIN, set->holder));
    }
    if (state->with_sites)
        add_site(&state->cells, site_of(state, row));
    hf_table_end_row(&state->cells);
    return NULL;
}

static hf_error *add_rows(printer *state, uint64_t *bytes, unsigned *tenths)
{
    const hf_heap_table *table = state->table;
    if (!bytes || !tenths)
        return &hf_out_of_memory;
    for (size_t index = 0; index < state->shown_count; index++)
        bytes[index] = bytes_of(state, table->rows.items[index].amount);
    bytes[state->shown_count] = bytes_of(state, state->rest);
    HF_TRY(hf_shares_round(bytes, state->shown_count + 1, tenths));

    for (size_t index = 0; index < state->shown_count; index++)
        HF_TRY(add_row(state, &table->rows.items[index], tenths[index]));
    size_t rest_count = state->row_count - state->shown_count;
    if (rest_count > 0) {
        hf_table_cell(&state->cells, HF_STYLE_DIM, "%s", hf_others_text(rest_count).text);
        add_figures(state, HF_STYLE_DIM, state->rest, 0, tenths[state->shown_count]);
        hf_table_end_row(&state->cells);
    }
    hf_table_cell(&state->cells, HF_STYLE_PLAIN, "%s", "");
    add_figures(state, HF_STYLE_PLAIN, table->total, 0, 1000);
    return NULL;
}

hf_error *hf_heap_rows_text(const hf_heap_table *table, hf_rows_layout layout, hf_text *text)
{
    printer state = {.table = table, .layout = layout};
    choose_rows(&state);
    start_table(&state);
    uint64_t *bytes = hf_array_new(uint64_t, state.shown_count + 1);
    unsigned *tenths = hf_array_new(unsigned, state.shown_count + 1);
    hf_error *error = add_rows(&state, bytes, tenths);
    hf_free(bytes);
    hf_free(tenths);
    hf_table_finish(&state.cells, text);
    return error;
}
