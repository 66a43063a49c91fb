#include "render/sampled.h"

#include "render/figures.h"

static double collected(const hf_lifetime_row *row)
{
    return row->fates[HF_DIED_YOUNG] + row->fates[HF_DIED_OLD];
}

static void add_figures(hf_table *cells, hf_style style, const hf_lifetime_row *row)
{
    double parts[] = {row->fates[HF_DIED_YOUNG], row->fates[HF_DIED_OLD], row->fates[HF_NEVER_COLLECTED],
                      row->promoted};
    hf_table_cell(cells, style, "%s", hf_format_size(row->bytes).text);
    for (size_t index = 0; index < HF_COUNT(parts); index++)
        hf_table_cell(cells, style, "%.1f%%", 100 * parts[index] / row->bytes);
    double mean = collected(row) > 0 ? HF_MIN(row->collected_lifetimes / collected(row), 0x1p63) : 0;
    hf_table_cell(cells, style, "%s", collected(row) > 0 ? hf_format_duration((uint64_t)mean).text : "");
}

void hf_lifetimes_text(const hf_lifetimes *lifetimes, hf_text *text)
{
    if (lifetimes->total.bytes == 0) {
        hf_text_printf(text, "No samples.\n");
        return;
    }
    hf_text_printf(text, "What became of %s, as estimated from the samples of %s:\n\n",
                   hf_format_size(lifetimes->total.bytes).text, hf_format_files(lifetimes->file_count).text);

    const hf_column columns[] = {{"BYTES", true},
                                 {"DIED YOUNG", true},
                                 {"DIED OLD", true},
                                 {"NEVER DIED", true},
                                 {"PROMOTED", true},
                                 {"MEAN LIFE", true},
                                 {hf_grouping_heading(lifetimes->by)}};
    hf_table cells;
    hf_table_init(&cells, columns, HF_COUNT(columns));
    for (size_t index = 0; index < lifetimes->rows.count; index++) {
        add_figures(&cells, HF_STYLE_PLAIN, &lifetimes->rows.items[index]);
        hf_table_cell(&cells, HF_STYLE_BOLD, "%s", hf_source_spelling(lifetimes->rows.items[index].name));
    }
    if (lifetimes->rest_rows) {
        add_figures(&cells, HF_STYLE_PLAIN, &lifetimes->rest);
        hf_table_rest(&cells, lifetimes->rest_rows);
    }
    add_figures(&cells, HF_STYLE_BOLD, &lifetimes->total);
    hf_table_finish(&cells, text);
}

static json_t *with_fates(json_t *object, const double *fates)
{
    static const char *const keys[HF_FATE_COUNT] = {"died_young", "died_old", "never_collected"};
    for (size_t fate = 0; fate < HF_FATE_COUNT; fate++)
        object = hf_json_set(object, keys[fate], hf_json_rounded(fates[fate]));
    return object;
}

static json_t *row_json(const hf_lifetime_row *row, const char *name)
{
    /* Scaling to bytes can leave an exact half a hair short, and it must still round up. */
    double lifetimes_us = row->collected_lifetimes * (1 + 1e-14) / 1000;
    json_t *mean = collected(row) > 0 ? hf_json_rounded(lifetimes_us / collected(row)) : json_null();
    json_t *object = json_pack("{s:o, s:o, s:o, s:o}", "name", hf_json_name(name), "bytes", hf_json_rounded(row->bytes),
                               "promoted", hf_json_rounded(row->promoted), "mean_lifetime_us", mean);
    return with_fates(object, row->fates);
}

static bool is_empty(const double *fates)
{
    return fates[HF_DIED_YOUNG] + fates[HF_DIED_OLD] + fates[HF_NEVER_COLLECTED] == 0;
}

static json_t *buckets_json(const hf_lifetimes *lifetimes)
{
    size_t first = 0;
    size_t end = HF_LIFETIME_BUCKETS;
    while (first < end && is_empty(lifetimes->buckets[first]))
        first++;
    while (first < end && is_empty(lifetimes->buckets[end - 1]))
        end--;

    json_t *buckets = json_array();
    for (size_t bucket = first; bucket < end; bucket++) {
        json_t *range = json_pack("{s:I, s:I}", "from_us", (json_int_t)hf_lifetime_bucket_start_us(bucket), "to_us",
                                  (json_int_t)hf_lifetime_bucket_start_us(bucket + 1));
        buckets = hf_json_append(buckets, with_fates(range, lifetimes->buckets[bucket]));
    }
    return buckets;
}

json_t *hf_lifetimes_json(const hf_lifetimes *lifetimes)
{
    json_t *sites = json_array();
    for (size_t i = 0; i < lifetimes->rows.count; i++)
        sites = hf_json_append(sites, row_json(&lifetimes->rows.items[i], lifetimes->rows.items[i].name));

    char others[48];
    snprintf(others, sizeof others, "(%zu other%s)", lifetimes->rest_rows, lifetimes->rest_rows == 1 ? "" : "s");
    return json_pack("{s:I, s:o, s:o, s:o, s:o}", "end_us", (json_int_t)lifetimes->end_us, "total",
                     row_json(&lifetimes->total, HF_NAME_ALL), "buckets", buckets_json(lifetimes), "sites", sites,
                     "rest", lifetimes->rest_rows ? row_json(&lifetimes->rest, others) : json_null());
}
