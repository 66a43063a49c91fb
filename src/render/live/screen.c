#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "render/figures.h"
#include "render/live/watch.h"

enum {
    LABEL_COLUMNS = 21, /* "Resident     412 MB  " */
    SCALE_COLUMNS = 13, /* "  max 412 MB" */
    WIDEST = 120,
    BAR_STEPS = 8,
    LEAST_TABLE_LINES = 3,
    MAX_TROUBLE_LINES = 3,
};

hf_short_text hf_format_size_change(double bytes)
{
    hf_short_text change = {"0"};
    if (bytes != 0)
        snprintf(change.text, sizeof change.text, "%c%.20s", bytes > 0 ? '+' : '-', hf_format_size(fabs(bytes)).text);
    return change;
}

hf_short_text hf_format_clock(uint64_t nanoseconds)
{
    hf_short_text clock;
    uint64_t seconds = nanoseconds / 1000000000;
    unsigned minutes = (unsigned)(seconds / 60 % 60);
    if (seconds < 3600)
        snprintf(clock.text, sizeof clock.text, "%u:%02u", minutes, (unsigned)(seconds % 60));
    else
        snprintf(clock.text, sizeof clock.text, "%" PRIu64 ":%02u:%02u", seconds / 3600, minutes,
                 (unsigned)(seconds % 60));
    return clock;
}

/* A line that is shortened to fit, as a table's cell is. */
static void append_line(hf_text *text, hf_style style, const char *format, ...) HF_PRINTF(3, 4);

static void append_line(hf_text *text, hf_style style, const char *format, ...)
{
    static const hf_column column[1];
    hf_buffer line = {0};
    va_list values;
    va_start(values, format);
    hf_buffer_vprintf(&line, format, values);
    va_end(values);

    hf_table table;
    hf_table_init(&table, column, 1);
    hf_table_cell(&table, style, "%s", hf_buffer_text(&line));
    hf_table_finish(&table, text);
    text->buffer.failed |= line.failed;
    hf_buffer_deinit(&line);
}

static void append_title(const hf_watch_view *view, hf_text *text)
{
    char who[48];
    if (view->running_count > 1)
        snprintf(who, sizeof who, "%zu processes", view->running_count);
    else
        snprintf(who, sizeof who, "pid %" PRIu64, view->pid);
    append_line(text, HF_STYLE_BOLD, "%s, %s, %s; %s", view->program, who,
                !view->is_running          ? "has ended"
                : view->trends.is_sampling ? "running"
                                           : "running without samples",
                view->path);
}

/* `line` counts from the bottom. */
static void append_bars(const hf_vitals *vitals, hf_vital vital, unsigned line, unsigned height, unsigned width,
                        hf_text *text)
{
    const hf_level *level = &vitals->levels[vital];
    double most = (double)HF_MAX(hf_level_between(level, 0, vitals->clock).bytes, 1);
    double step = (double)(vitals->clock - vitals->start) / width;
    hf_text_style(text, HF_STYLE_GREEN);
    for (unsigned column = 0; column < width; column++) {
        hf_level_point point = hf_level_between(level, vitals->start + (uint64_t)(column * step),
                                                vitals->start + (uint64_t)((column + 1) * step));
        long steps = point.is_known ? HF_MAX(lround((double)point.bytes / most * BAR_STEPS * height), 1) : 0;
        steps -= (long)line * BAR_STEPS;
        if (steps > 0)
            hf_buffer_printf(&text->buffer, "\xe2\x96%c", 0x80 + (int)HF_MIN(steps, BAR_STEPS));
        else
            hf_buffer_u8(&text->buffer, ' ');
    }
    hf_text_style(text, HF_STYLE_PLAIN);
}

static void append_chart(const hf_watch_view *view, hf_vital vital, unsigned height, unsigned width, hf_text *text)
{
    static const char *const labels[HF_VITAL_COUNT] = {"Resident", "Live", "From C"};
    hf_level_point now = hf_watch_level(view, vital);
    hf_level_point most = hf_level_between(&view->vitals->levels[vital], 0, view->vitals->clock);
    bool is_partial = vital == HF_VITAL_LIVE && now.is_known && view->trends.has_stood_by;
    for (unsigned line = height; line-- > 0;) {
        if (line > 0)
            hf_text_printf(text, "%*s", LABEL_COLUMNS, "");
        else
            hf_text_printf(text, "  %-8s%c%8s  ", labels[vital], is_partial ? '>' : ' ',
                           now.is_known ? hf_format_size((double)now.bytes).text : "unknown");
        append_bars(view->vitals, vital, line, height, width, text);
        hf_text_style(text, HF_STYLE_DIM);
        if (line + 1 == height && most.is_known)
            hf_text_printf(text, "  max %s", hf_format_size((double)most.bytes).text);
        hf_text_style(text, HF_STYLE_PLAIN);
        hf_text_printf(text, "\n");
    }
}

static void append_charts(const hf_watch_view *view, unsigned rows, hf_text *text)
{
    const hf_vitals *vitals = view->vitals;
    int width = HF_MAX(HF_MIN((int)text->columns, WIDEST) - LABEL_COLUMNS - SCALE_COLUMNS, 1);
    for (hf_vital vital = 0; vital < HF_VITAL_COUNT; vital++) {
        if (vital != HF_VITAL_OF_C || hf_level_between(&vitals->levels[vital], 0, vitals->clock).is_known)
            append_chart(view, vital, rows >= 44 ? 3 : rows >= 32 ? 2 : 1, (unsigned)width, text);
    }
    hf_text_style(text, HF_STYLE_DIM);
    hf_text_printf(text, "%*s0:00%*s", LABEL_COLUMNS, "", HF_MAX(width - 4, 0),
                   hf_format_clock(vitals->clock - vitals->start).text);
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "\n");
}

static void append_rates(const hf_watch_view *view, hf_text *text)
{
    const hf_vital_trends *trends = &view->trends;
    char rate[48] = "unknown";
    char share[48] = "unknown";
    if (trends->allocated_per_second >= 0)
        snprintf(rate, sizeof rate, "%s/s", hf_format_size(trends->allocated_per_second).text);
    if (trends->gc_percent >= 0)
        snprintf(share, sizeof share, "%.1f%%", trends->gc_percent);
    bool has_timeline = view->vitals->source->profile.contents & HF_HAS_TIMELINE;
    append_line(text, HF_STYLE_PLAIN, "Allocation %s    GC share %s%s", rate, share,
                has_timeline ? "" : " (record with --timeline)");
}

static bool misses_c(const hf_vitals *vitals)
{
    return !hf_profile_has(&vitals->source->profile, HF_MEASURE_NATIVE) &&
           vitals->levels[HF_VITAL_OF_C].now.bytes > vitals->levels[HF_VITAL_RESIDENT].now.bytes / 4;
}

static void append_sites(const hf_watch_view *view, size_t limit, hf_text *text)
{
    const hf_vital_trends *trends = &view->trends;
    if (!trends->is_sampling && view->is_running && view->vitals->ledgers[0].scale.per_sample > 0)
        append_line(text, HF_STYLE_BOLD, "Sites that grow: unknown until `holdfast control %" PRIu64 " start`",
                    view->pid);
    else if (!trends->is_sampling)
        append_line(text, HF_STYLE_BOLD, "Sites that grow: unknown, as allocations are not sampled");
    else if (trends->growth_span == 0)
        append_line(text, HF_STYLE_BOLD, "Sites that grow: too soon to tell");
    else
        append_line(text, HF_STYLE_BOLD, "Sites that grow, over the last %s%s%s",
                    hf_format_duration(trends->growth_span).text, trends->site_count ? "" : ": none",
                    misses_c(view->vitals) ? " (record with --native for C's)" : "");
    if (trends->site_count == 0)
        return;

    static const hf_column columns[] = {{"SITE"}, {"LIVE", true}, {"GROWTH", true}, {"ERROR", true}, {"RATE", true}};
    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    for (const hf_growing_site *site = trends->sites; site < trends->sites + HF_MIN(trends->site_count, limit);
         site++) {
        const char *function = hf_source_spelling(site->place.function);
        const char *whose = site->is_of_c ? " (from C)" : "";
        if (site->place.file[0])
            hf_table_cell(&table, HF_STYLE_PLAIN, "%s  %s:%u%s", function, hf_base_name(site->place.file),
                          (unsigned)site->place.line, whose);
        else
            hf_table_cell(&table, HF_STYLE_PLAIN, "%s%s", function, whose);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", hf_format_size(site->bytes).text);
        hf_table_cell(&table, HF_STYLE_RED, "%s", hf_format_size_change(site->growth).text);
        hf_table_cell(&table, HF_STYLE_DIM, HF_PLUS_MINUS "%s", hf_format_size(site->error).text);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s/s", hf_format_size(site->bytes_per_second).text);
    }
    hf_table_finish(&table, text);
}

static void append_owners_heading(const hf_watch_view *view, hf_text *text)
{
    const hf_watched_owners *owners = view->owners;
    if (!owners->snapshot) {
        append_line(text, HF_STYLE_BOLD, "Owners: unknown until there is a snapshot");
        return;
    }
    char whose[32] = "";
    char change[96] = "";
    if (view->running_count > 1 || owners->pid != view->pid)
        snprintf(whose, sizeof whose, " of pid %" PRIu64, owners->pid);
    if (owners->earlier_time)
        snprintf(change, sizeof change, ", %s in %s", hf_format_size_change(owners->change).text,
                 hf_format_duration(owners->time - HF_MIN(owners->time, owners->earlier_time)).text);
    uint64_t start = view->vitals->start;
    append_line(text, HF_STYLE_BOLD, "Owners%s %s %s (snapshot %s): %s%s", whose,
                owners->time < start ? "before" : "at",
                hf_format_clock(owners->time - HF_MIN(owners->time, start)).text, owners->snapshot,
                hf_format_size((double)owners->bytes).text, change);
}

static void append_change(hf_table *table, const hf_watched_owners *owners, double change)
{
    if (!owners->earlier_time || isnan(change))
        hf_table_cell(table, HF_STYLE_DIM, "?");
    else
        hf_table_cell(table,
                      change > 0   ? HF_STYLE_RED
                      : change < 0 ? HF_STYLE_GREEN
                                   : HF_STYLE_PLAIN,
                      "%s", hf_format_size_change(change).text);
}

static bool is_notable(const hf_watched_owners *owners, const hf_watched_owner *owner)
{
    return owner->bytes >= owners->bytes / 100 || fabs(owner->change) > fabs(owners->change) / 100;
}

static void append_owners(const hf_watch_view *view, size_t limit, hf_text *text)
{
    const hf_watched_owners *owners = view->owners;
    append_owners_heading(view, text);
    if (owners->rows.count == 0)
        return;

    static const hf_column columns[] = {{"OWNER"}, {"BYTES", true}, {"CHANGE", true}, {"WHAT"}};
    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    hf_watched_owner rest = {.bytes = owners->bytes, .change = owners->change};
    size_t count = 0;
    limit -= owners->all_count > limit && limit > 1;

    for (const hf_watched_owner *owner = owners->rows.items;
         count < limit && owner < owners->rows.items + owners->rows.count; owner++) {
        if (count > 0 && !is_notable(owners, owner))
            continue;
        count++;
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", owner->label);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", hf_format_size((double)owner->bytes).text);
        append_change(&table, owners, owner->change);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", owner->what);
        rest.bytes -= owner->bytes;
        rest.change -= owner->change;
    }
    if (count < owners->all_count) {
        hf_table_cell(&table, HF_STYLE_DIM, "(%s other%s)", hf_format_count(owners->all_count - count).text,
                      owners->all_count - count > 1 ? "s" : "");
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", hf_format_size((double)rest.bytes).text);
        append_change(&table, owners, rest.change);
    }
    hf_table_finish(&table, text);
}

static size_t count_lines(const hf_text *text, size_t start)
{
    size_t count = 0;
    for (size_t position = start; position < text->buffer.length; position++)
        count += text->buffer.bytes[position] == '\n';
    return count;
}

static void keep_lines(hf_text *text, size_t start, size_t count)
{
    size_t end = start;
    for (; count > 0 && end < text->buffer.length; end++)
        count -= text->buffer.bytes[end] == '\n';
    text->buffer.length = end;
}

/* Each table has an empty line, a heading and the names of its columns above its rows. */
static void append_tables(const hf_watch_view *view, size_t room, hf_text *text)
{
    size_t start = text->buffer.length;
    size_t rows = HF_MAX(room, 2 * LEAST_TABLE_LINES + 2) - 2 * LEAST_TABLE_LINES;
    hf_text_printf(text, "\n");
    append_sites(view, view->owners->rows.count ? rows / 2 : rows + 1, text);
    hf_text_printf(text, "\n");
    size_t used = count_lines(text, start) + LEAST_TABLE_LINES - 1;
    append_owners(view, HF_MAX(room, used + 1) - used, text);
}

/* The title has named the file already. */
static void append_trouble(const hf_watch_view *view, hf_text *text)
{
    hf_buffer words = {0};
    size_t length = strlen(view->path);
    bool names_file = strncmp(view->status, view->path, length) == 0 && strncmp(view->status + length, ": ", 2) == 0;
    hf_buffer_append_text(&words, view->status + (names_file ? length + 2 : 0));
    hf_buffer_text(&words);
    hf_text_style(text, HF_STYLE_YELLOW);
    if (!words.failed)
        hf_text_paragraph(text, (char *)words.bytes);
    keep_lines(text, 0, MAX_TROUBLE_LINES);
    hf_text_style(text, HF_STYLE_PLAIN);
    text->buffer.failed |= words.failed;
    hf_buffer_deinit(&words);
}

static void append_foot(const hf_watch_view *view, hf_text *text)
{
    if (view->is_status_bad)
        append_trouble(view, text);
    const char *keys = !view->has_keys ? "" : view->is_running ? "s snapshot   q quit    " : "q quit    ";
    if (view->has_keys || view->status[0])
        append_line(text, HF_STYLE_DIM, "%s%s", keys, view->is_status_bad ? "" : view->status);
}

void hf_watch_screen(const hf_watch_view *view, unsigned rows, hf_text *text)
{
    size_t start = text->buffer.length;
    hf_text foot = {.colour = text->colour, .columns = text->columns};
    append_foot(view, &foot);
    size_t room = rows - HF_MIN(rows, count_lines(&foot, 0));
    append_title(view, text);
    hf_text_printf(text, "\n");
    append_charts(view, rows, text);
    append_rates(view, text);
    append_tables(view, room - HF_MIN(room, count_lines(text, start)), text);
    keep_lines(text, start, room);
    for (size_t count = count_lines(text, start); room < rows && count < room; count++)
        hf_text_printf(text, "\n");

    hf_buffer_append(&text->buffer, foot.buffer.bytes, foot.buffer.length);
    text->buffer.failed |= foot.buffer.failed;
    hf_buffer_deinit(&foot.buffer);
    keep_lines(text, start, rows);
    text->buffer.length -= text->buffer.length > start;
}
