#include "render/timeline/gc.h"

#include <inttypes.h>

#include "base/units.h"
#include "render/figures.h"

static const struct {
    const char *name;
    uint32_t millionths;
} percentiles[] = {
    {"p25", 250000}, {"p50", 500000}, {"p75", 750000},   {"p90", 900000},
    {"p95", 950000}, {"p99", 990000}, {"p99.9", 999000}, {"p99.99", 999900},
};

static double gc_percent(const hf_gc_lane *lane)
{
    return lane->elapsed ? 100.0 * (double)lane->gc_time / (double)lane->elapsed : 0;
}

static uint64_t mean_pause(const hf_gc_stats *stats)
{
    return stats->total.pauses ? stats->total.gc_time / stats->total.pauses : 0;
}

static void append_summary(const hf_gc_stats *stats, hf_text *text)
{
    hf_text_style(text, HF_STYLE_BOLD);
    hf_text_printf(text, "GC: %.1f%% of the domains' time", gc_percent(&stats->total));
    if (stats->is_sum)
        hf_text_printf(text, " in %s", hf_format_files(stats->file_count).text);
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, ": %s in %s pause%s, over %s (%s).\n", hf_format_duration(stats->total.gc_time).text,
                   hf_format_count(stats->total.pauses).text, stats->total.pauses == 1 ? "" : "s",
                   hf_format_duration(stats->duration).text, stats->total.gaps ? "some events were lost" : "exact");
    if (stats->total.helping_time)
        hf_text_printf(
            text, "Domains that were blocked or about to collect spent another %s in other domains' collections.\n",
            hf_format_duration(stats->total.helping_time).text);
    for (const hf_gc_lane *lane = stats->lanes.items; lane < stats->lanes.items + stats->lanes.count; lane++) {
        if (lane->is_collector)
            hf_text_printf(text, "The concurrent collector stopped them for another %s, in %s synchronisation%s.\n",
                           hf_format_duration(lane->gc_time).text, hf_format_count(lane->pauses).text,
                           lane->pauses == 1 ? "" : "s");
    }
    if (stats->allocated_bytes && !stats->knows_promoted)
        hf_text_printf(text, "The program allocated %s.\n", hf_format_size((double)stats->allocated_bytes).text);
    else if (stats->allocated_bytes)
        hf_text_printf(text, "The minor heap took %s, of which %s (%.1f%%) were promoted.\n",
                       hf_format_size((double)stats->allocated_bytes).text,
                       hf_format_size((double)stats->promoted_bytes).text,
                       100.0 * (double)stats->promoted_bytes / (double)stats->allocated_bytes);
}

static void append_percentiles(const hf_gc_stats *stats, hf_text *text)
{
    hf_column columns[HF_COUNT(percentiles) + 2] = {{"MEAN", true}};
    for (size_t index = 0; index < HF_COUNT(percentiles); index++)
        columns[index + 1] = (hf_column){percentiles[index].name, true};
    columns[HF_COUNT(columns) - 1] = (hf_column){"LONGEST", true};

    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    hf_table_cell(&table, HF_STYLE_PLAIN, "%s", hf_format_duration(mean_pause(stats)).text);
    for (size_t index = 0; index < HF_COUNT(percentiles); index++)
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s",
                      hf_format_duration(hf_gc_percentile(stats, percentiles[index].millionths)).text);
    hf_table_cell(&table, HF_STYLE_PLAIN, "%s", hf_format_duration(stats->total.longest).text);
    hf_text_printf(text, "\n");
    hf_table_finish(&table, text);
}

static void add_lane_cells(hf_table *table, hf_style style, const hf_gc_lane *lane)
{
    hf_table_cell(table, style, "%s", hf_format_duration(lane->elapsed).text);
    hf_table_cell(table, style, "%s", hf_format_duration(lane->gc_time).text);
    hf_table_cell(table, style, "%.1f%%", gc_percent(lane));
    hf_table_cell(table, style, "%s", hf_format_count(lane->pauses).text);
    hf_table_cell(table, style, "%s", hf_format_duration(lane->longest).text);
    hf_table_cell(table, HF_STYLE_YELLOW, "%s", lane->gaps ? "lost events" : "");
}

static void add_domain_cell(hf_table *table, const hf_gc_stats *stats, uint32_t number, uint64_t pid)
{
    if (stats->has_many_processes)
        hf_table_cell(table, HF_STYLE_PLAIN, "%" PRIu32 " of process %" PRIu64, number, pid);
    else
        hf_table_cell(table, HF_STYLE_PLAIN, "%" PRIu32, number);
}

static void append_lanes(const hf_gc_stats *stats, hf_text *text)
{
    static const hf_column columns[] = {{"DOMAIN", false}, {"ELAPSED", true}, {"IN GC", true}, {"%", true},
                                        {"PAUSES", true},  {"LONGEST", true}, {"", false}};
    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    for (const hf_gc_lane *lane = stats->lanes.items; lane < stats->lanes.items + stats->lanes.count; lane++) {
        if (lane->is_collector)
            continue;
        add_domain_cell(&table, stats, lane->number, lane->pid);
        add_lane_cells(&table, HF_STYLE_PLAIN, lane);
    }
    if (stats->lanes.count > 1) {
        hf_table_cell(&table, HF_STYLE_BOLD, "all");
        add_lane_cells(&table, HF_STYLE_BOLD, &stats->total);
    }
    hf_text_printf(text, "\n");
    hf_table_finish(&table, text);
}

static void append_phases(const hf_gc_stats *stats, hf_text *text)
{
    static const hf_column columns[] = {
        {"PHASE (they nest)", false}, {"COUNT", true}, {"TIME", true}, {"LONGEST", true}};
    size_t shown = HF_MIN(stats->phase_limit, stats->phases.count);
    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    for (const hf_gc_phase *phase = stats->phases.items; phase < stats->phases.items + shown; phase++) {
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", phase->name);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", hf_format_count(phase->count).text);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", hf_format_duration(phase->time).text);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", hf_format_duration(phase->longest).text);
    }
    if (shown < stats->phases.count)
        hf_table_cell(&table, HF_STYLE_DIM, "(%zu others)", stats->phases.count - shown);
    hf_text_printf(text, "\n");
    hf_table_finish(&table, text);
}

static void append_longest(const hf_gc_stats *stats, hf_text *text)
{
    static const hf_column columns[] = {
        {"LONGEST PAUSES", true}, {"AT", true}, {"DOMAIN", false}, {"PHASE", false}, {"", false}};
    if (stats->longest.count <= stats->pause_offset)
        return;
    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    for (size_t index = stats->pause_offset; index < stats->longest.count; index++) {
        const hf_gc_pause *pause = &stats->longest.items[index];
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", hf_format_duration(pause->length).text);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%.6fs", (double)pause->start / 1e9);
        add_domain_cell(&table, stats, pause->lane, pause->pid);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", pause->phase);
        hf_table_cell(&table, HF_STYLE_YELLOW, "%s", pause->is_own ? "caused by holdfast" : "");
    }
    hf_text_printf(text, "\n");
    hf_table_finish(&table, text);
}

void hf_gc_text(const hf_gc_stats *stats, hf_text *text)
{
    if (stats->phases.count == 0) {
        hf_text_printf(text, "No GC events in %s.\n", hf_format_duration(stats->duration).text);
        return;
    }
    append_summary(stats, text);
    append_percentiles(stats, text);
    append_lanes(stats, text);
    append_phases(stats, text);
    append_longest(stats, text);
    if (stats->own_stops)
        hf_text_printf(text, "\nholdfast held the program up for %s; --snapshot none --no-collect avoids that.\n",
                       hf_format_duration(stats->own_time).text);
}

static json_t *lane_json(const hf_gc_lane *lane)
{
    return json_pack("{sI sI sf sI sI sI sI}", "elapsed_ns", (json_int_t)lane->elapsed, "gc_ns",
                     (json_int_t)lane->gc_time, "gc_percent", gc_percent(lane), "pauses", (json_int_t)lane->pauses,
                     "longest_ns", (json_int_t)lane->longest, "gaps", (json_int_t)lane->gaps, "helping_ns",
                     (json_int_t)lane->helping_time);
}

static json_t *lanes_json(const hf_gc_stats *stats)
{
    json_t *lanes = json_array();
    for (size_t index = 0; index < stats->lanes.count; index++) {
        const hf_gc_lane *lane = &stats->lanes.items[index];
        json_t *object = hf_json_set(lane_json(lane), "domain", json_integer(lane->number));
        if (lane->is_collector)
            object = hf_json_set(object, "is_collector", json_true());
        if (!stats->is_sum)
            object = hf_json_set(object, "pid", json_integer((json_int_t)lane->pid));
        lanes = hf_json_append(lanes, object);
    }
    return lanes;
}

static json_t *phases_json(const hf_gc_stats *stats)
{
    json_t *phases = json_array();
    for (size_t index = 0; index < stats->phases.count; index++) {
        const hf_gc_phase *phase = &stats->phases.items[index];
        phases = hf_json_append(phases, json_pack("{so sI sI sI}", "name", hf_json_name(phase->name), "count",
                                                  (json_int_t)phase->count, "total_ns", (json_int_t)phase->time,
                                                  "longest_ns", (json_int_t)phase->longest));
    }
    return phases;
}

static json_t *longest_json(const hf_gc_stats *stats)
{
    json_t *pauses = json_array();
    for (size_t index = stats->pause_offset; index < stats->longest.count; index++) {
        const hf_gc_pause *pause = &stats->longest.items[index];
        pauses = hf_json_append(pauses, json_pack("{sI sI sI sI so sb}", "start_ns", (json_int_t)pause->start,
                                                  "duration_ns", (json_int_t)pause->length, "domain",
                                                  (json_int_t)pause->lane, "pid", (json_int_t)pause->pid, "phase",
                                                  hf_json_name(pause->phase), "by_holdfast", pause->is_own));
    }
    return pauses;
}

json_t *hf_gc_json(const hf_gc_stats *stats)
{
    json_t *pauses = json_pack("{sI}", "mean", (json_int_t)mean_pause(stats));
    for (size_t index = 0; index < HF_COUNT(percentiles); index++)
        pauses = hf_json_set(pauses, percentiles[index].name,
                             json_integer((json_int_t)hf_gc_percentile(stats, percentiles[index].millionths)));

    json_t *object = hf_json_set(lane_json(&stats->total), "duration_ns", json_integer((json_int_t)stats->duration));
    if (stats->is_sum)
        object = hf_json_set(object, "files", json_integer((json_int_t)stats->file_count));
    object = hf_json_set(object, "pause_ns", pauses);
    object = hf_json_set(object, "allocated_bytes", json_integer((json_int_t)stats->allocated_bytes));
    if (stats->knows_promoted)
        object = hf_json_set(object, "promoted_bytes", json_integer((json_int_t)stats->promoted_bytes));
    object = hf_json_set(object, "longest_pauses", longest_json(stats));
    object = hf_json_set(object, "holdfast_stops", json_integer((json_int_t)stats->own_stops));
    object = hf_json_set(object, "holdfast_ns", json_integer((json_int_t)stats->own_time));
    object = hf_json_set(object, "domains", lanes_json(stats));
    return hf_json_set(object, "phases", phases_json(stats));
}
