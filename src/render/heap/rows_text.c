#include "render/heap/owners.h"
#include "render/heap/reports.h"
#include "render/heap/words.h"
#include "render/table.h"

typedef struct {
    const hf_heap_report *report;
    const hf_heap_table *table;
    const hf_heap_row *rows;
    hf_rows_layout layout;
    bool is_sum;
    bool with_error;
    bool with_outside;
    bool with_sites;
    bool with_sharing;
    size_t shown_count;
    size_t rest_count;
    hf_amount rest;
    hf_column columns[HF_TABLE_MAX_COLUMNS];
    hf_table cells;
} printer;

static uint64_t bytes_of(const printer *state, hf_amount amount)
{
    return state->layout.outside ? amount.outside_bytes : amount.bytes;
}

/* One file's rows that are only outside the heap are in a table of their own. */
static void choose_rows(printer *state)
{
    const hf_heap_table *table = state->table;
    const hf_heap_ranking *ranking = state->layout.outside ? &state->report->outside : &state->report->blocks;
    size_t row_count = 0;
    for (size_t index = 0; index < table->rows.count; index++)
        row_count += state->is_sum || bytes_of(state, table->rows.items[index].amount) > 0;
    state->rows = ranking->rows.items;
    state->shown_count = HF_MIN(row_count, ranking->rows.count);
    uint64_t least = state->layout.with_tiny_rows ? 0 : bytes_of(state, table->total) / 1000;
    while (state->shown_count > 1 && bytes_of(state, state->rows[state->shown_count - 1].amount) < least)
        state->shown_count--;

    state->rest_count = row_count - state->shown_count;
    state->rest = table->total;
    for (size_t index = 0; index < state->shown_count; index++) {
        hf_amount_subtract(&state->rest, state->rows[index].amount);
        state->with_sites |= table->by != HF_HEAP_BY_SITE && !state->with_sharing &&
                             hf_row_main_site(&state->rows[index], state->layout.outside).site;
    }
}

static void start_table(printer *state)
{
    size_t count = 0;
    state->columns[count++] = (hf_column){hf_heap_heading(state->table->by), false};
    state->columns[count++] = (hf_column){state->layout.outside ? "OUTSIDE" : "BYTES", true};
    if (state->with_error)
        state->columns[count++] = (hf_column){HF_PLUS_MINUS, true};
    state->columns[count++] = (hf_column){"%", true};
    if (state->with_outside)
        state->columns[count++] = (hf_column){"OUTSIDE", true};
    if (state->is_sum) {
        state->columns[count++] = (hf_column){"FILES", true};
        state->columns[count++] = (hf_column){"MOST", false};
    } else if (state->table->by == HF_HEAP_BY_REF) {
        state->columns[count++] = (hf_column){"CELLS", true};
        state->columns[count++] = (hf_column){hf_heap_heading(HF_HEAP_BY_ROOT), false};
    } else if (state->with_sharing) {
        state->columns[count++] = (hf_column){"ALONE", true};
        if (state->layout.with_blocks)
            state->columns[count++] = (hf_column){"REACHES", true};
        state->columns[count++] =
            (hf_column){hf_what_heading(state->table->heap, state->rows, state->shown_count), false};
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
    if (state->with_outside)
        hf_table_cell(cells, style, "%s", hf_size_text(amount.outside_bytes).text);
    if (state->layout.with_blocks && state->table->by != HF_HEAP_BY_REF && !state->with_sharing)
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

static void add_sharing(printer *state, hf_style style, const hf_heap_row *row)
{
    const hf_owner *owner = &state->table->heap->owners.list.items[row->id];
    hf_table_cell(&state->cells, style, "%s", hf_size_text(bytes_of(state, owner->exclusive)).text);
    if (state->layout.with_blocks)
        hf_table_cell(&state->cells, style, "%s", hf_size_text(bytes_of(state, owner->reachable)).text);
    hf_table_what(&state->cells, state->table->heap, row->id);
}

static void add_row(printer *state, const hf_heap_row *row, unsigned tenths)
{
    const hf_heap_table *table = state->table;
    bool in_full = state->report->limit == SIZE_MAX;
    hf_style style = tenths >= 250 && !state->is_sum ? HF_STYLE_BOLD : HF_STYLE_PLAIN;
    if (table->by == HF_HEAP_BY_OWNER && !state->is_sum)
        hf_table_owner(&state->cells, style, &table->heap->owners.list.items[row->id]);
    else if (table->by != HF_HEAP_BY_ROOT)
        hf_table_cell(&state->cells, style, "%s", row->name);
    else if (state->is_sum)
        hf_table_cell(&state->cells, style, "%s (%s)", row->name, row->kind);
    else
        hf_table_holder(&state->cells, style, &table->heap->holders, row->id, in_full);
    add_figures(state, style, row->amount, row->error, tenths);

    if (state->is_sum) {
        hf_table_cell(&state->cells, style, "%s", hf_format_count(row->spread.file_count).text);
        hf_table_cell(&state->cells, style, "%s in %s", hf_size_text(row->spread.most).text, row->spread.most_in);
    } else if (state->with_sharing) {
        add_sharing(state, style, row);
    } else if (table->by == HF_HEAP_BY_REF) {
        const hf_cell_set *set = &table->cells.sets.items[row->id];
        hf_table_cell(&state->cells, style, "%s", set->kind ? hf_format_count(set->count).text : "");
        hf_table_holder(&state->cells, HF_STYLE_PLAIN, &table->heap->holders, set->holder, in_full);
    }
    if (state->with_sites)
        add_site(&state->cells, hf_row_main_site(row, state->layout.outside));
    hf_table_end_row(&state->cells);
}

static hf_error *add_rows(printer *state, uint64_t *bytes, unsigned *tenths)
{
    if (!bytes || !tenths)
        return &hf_out_of_memory;
    for (size_t index = 0; index < state->shown_count; index++)
        bytes[index] = bytes_of(state, state->rows[index].amount);
    bytes[state->shown_count] = bytes_of(state, state->rest);
    HF_TRY(hf_shares_round(bytes, state->shown_count + 1, tenths));

    for (size_t index = 0; index < state->shown_count; index++)
        add_row(state, &state->rows[index], tenths[index]);
    if (state->rest_count > 0) {
        hf_table_cell(&state->cells, HF_STYLE_DIM, "%s", hf_others_text(state->rest_count).text);
        add_figures(state, state->is_sum ? HF_STYLE_PLAIN : HF_STYLE_DIM, state->rest, 0, tenths[state->shown_count]);
        hf_table_end_row(&state->cells);
    }
    hf_table_cell(&state->cells, HF_STYLE_PLAIN, "%s", "");
    add_figures(state, HF_STYLE_PLAIN, state->table->total, 0, bytes_of(state, state->table->total) > 0 ? 1000 : 0);
    return NULL;
}

void hf_heap_rows_text(const hf_heap_report *report, hf_rows_layout layout, hf_text *text)
{
    printer state = {report, &report->table, .layout = layout, .is_sum = report->files.is_sum};
    state.with_error = !report->table.exact && !layout.outside;
    state.with_outside = state.is_sum && hf_has_notable_outside(report->table.total);
    state.with_sharing = report->table.by == HF_HEAP_BY_OWNER && !state.is_sum;
    choose_rows(&state);
    start_table(&state);
    uint64_t *bytes = hf_array_new(uint64_t, state.shown_count + 1);
    unsigned *tenths = hf_array_new(unsigned, state.shown_count + 1);
    text->buffer.failed |= hf_has_failed(add_rows(&state, bytes, tenths));
    hf_free(bytes);
    hf_free(tenths);
    hf_text_printf(text, "\n");
    hf_table_finish(&state.cells, text);
}
