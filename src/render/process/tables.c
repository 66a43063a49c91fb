#include <math.h>
#include <stdio.h>

#include "render/heap/json_parts.h"
#include "render/heap/words.h"
#include "render/process/process.h"

enum {
    SHOWN_PARTS = 100, /* a table leaves out those below one part in so many of the largest */
    NOTABLE_C_BYTES = 1000000,
};

static const char *const figure_keys[] = {"measured", "estimated", "at_most"};

const char *hf_process_part_name(hf_process_part part)
{
    static const char *const names[HF_PART_COUNT] = {
        [HF_PART_LIVE] = "live blocks",
        [HF_PART_GARBAGE] = "uncollected garbage",
        [HF_PART_OUTSIDE] = "outside the heap, for live values",
        [HF_PART_DEAD_OUTSIDE] = "outside the heap, for dead values",
        [HF_PART_PINNED] = "unused in pinned blocks",
        [HF_PART_DROPPED_STACKS] = "stacks of dropped continuations",
        [HF_PART_USED_HEAP] = "live blocks and garbage",
        [HF_PART_ANY_OUTSIDE] = "outside the heap, for values",
        [HF_PART_FREE_HEAP] = "free heap",
        [HF_PART_MINOR_HEAPS] = "minor heaps",
        [HF_PART_STACKS] = "stacks",
        [HF_PART_C] = "allocated by C",
        [HF_PART_C_FREE] = "freed, but kept by malloc",
        [HF_PART_MAPPED_FILES] = "code and mapped files",
        [HF_PART_STATIC_DATA] = "static data",
        [HF_PART_RECORDER] = "the recorder",
        [HF_PART_OTHER] = "other",
    };
    return names[part];
}

hf_short_text hf_format_rate(double growth, uint64_t duration)
{
    hf_short_text rate = {""};
    if (growth != 0 && duration > 0)
        snprintf(rate.text, sizeof rate.text, "%s%.24s/s", growth > 0 ? "+" : "",
                 hf_format_size(hf_bytes_a_second(growth, duration)).text);
    return rate;
}

static void add_size(hf_table *cells, const hf_process_parts *parts, hf_process_part part)
{
    static const char *const marks[] = {"", "~", "at most "};
    hf_table_cell(cells, HF_STYLE_PLAIN, "%s%s", parts->bytes[part] > 0 ? marks[parts->kinds[part]] : "",
                  hf_size_text(parts->bytes[part]).text);
}

static double growth_of(const hf_process_change *change, hf_process_part part)
{
    return (double)change->sides[HF_NEW].bytes[part] - (double)change->sides[HF_OLD].bytes[part];
}

static void add_growth(hf_table *cells, const hf_process_change *change, uint64_t old, uint64_t new)
{
    double growth = (double)new - (double)old;
    hf_style style = growth > 0 ? HF_STYLE_RED : HF_STYLE_GREEN;
    hf_table_cell(cells, growth != 0 ? style : HF_STYLE_DIM, "%s%s", growth > 0 ? "+" : "",
                  hf_format_size(growth).text);
    if (change->duration > 0)
        hf_table_cell(cells, HF_STYLE_PLAIN, "%s", hf_format_rate(growth, change->duration).text);
}

static void add_sum(hf_table *cells, const hf_process_change *change, const char *name, uint64_t old, uint64_t new)
{
    hf_table_cell(cells, HF_STYLE_PLAIN, "%s", name);
    hf_table_cell(cells, HF_STYLE_PLAIN, "%s", hf_size_text(old).text);
    hf_table_cell(cells, HF_STYLE_PLAIN, "%s", hf_size_text(new).text);
    add_growth(cells, change, old, new);
}

/* From most grown to most shrunk. Gives their number. */
static size_t choose_changes(const hf_process_change *change, hf_process_part *shown)
{
    double largest = 0;
    for (hf_process_part part = 0; part < HF_PART_COUNT; part++)
        largest = fmax(largest, fabs(growth_of(change, part)));
    size_t count = 0;
    for (hf_process_part part = 0; part < HF_PART_COUNT; part++) {
        if (fabs(growth_of(change, part)) <= largest / SHOWN_PARTS)
            continue;
        size_t place = count++;
        for (; place > 0 && growth_of(change, shown[place - 1]) < growth_of(change, part); place--)
            shown[place] = shown[place - 1];
        shown[place] = part;
    }
    return count;
}

void hf_process_parts_text(const hf_process_parts *parts, hf_text *text)
{
    static const hf_column columns[] = {{"PROCESS MEMORY"}, {"BYTES", true}};
    hf_process_part shown[HF_PART_COUNT];
    size_t count = choose_changes(&(hf_process_change){.sides[HF_NEW] = *parts}, shown);
    uint64_t rest = parts->resident;
    hf_table cells;
    hf_table_init(&cells, columns, HF_COUNT(columns));
    for (const hf_process_part *part = shown; part < shown + count; part++) {
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", hf_process_part_name(*part));
        add_size(&cells, parts, *part);
        rest -= parts->bytes[*part];
    }
    if (rest > 0) {
        hf_table_cell(&cells, HF_STYLE_DIM, "(smaller parts)");
        hf_table_cell(&cells, HF_STYLE_DIM, "%s", hf_size_text(rest).text);
    }
    hf_table_cell(&cells, HF_STYLE_BOLD, "resident");
    hf_table_cell(&cells, HF_STYLE_BOLD, "%s", hf_size_text(parts->resident).text);
    hf_text_printf(text, "\n");
    hf_table_finish(&cells, text);
}

static void append_c_sites(const hf_process_change *change, hf_text *text)
{
    static const hf_column columns[] = {
        {"ALLOCATED BY C, FROM SAMPLES"}, {"OLD", true}, {"NEW", true}, {"GROWTH", true}, {"RATE", true}};
    hf_table cells;
    hf_table_init(&cells, columns, HF_COUNT(columns) - (change->duration == 0));
    for (const hf_c_site *site = change->c_sites.items; site < change->c_sites.items + change->c_sites.count; site++) {
        hf_buffer name = {0};
        hf_append_c_site(site, false, &name);
        add_sum(&cells, change, hf_buffer_text(&name), (uint64_t)site->old_bytes, (uint64_t)site->bytes);
        text->buffer.failed |= name.failed;
        hf_buffer_deinit(&name);
    }
    hf_text_printf(text, "\n");
    hf_table_finish(&cells, text);
}

void hf_process_change_text(const hf_process_change *change, hf_text *text)
{
    static const hf_column columns[] = {
        {"PROCESS MEMORY"}, {"OLD", true}, {"NEW", true}, {"GROWTH", true}, {"RATE", true}};
    if (!change->is_known)
        return;
    const hf_process_parts *old = &change->sides[HF_OLD];
    const hf_process_parts *new = &change->sides[HF_NEW];
    uint64_t old_rest = old->resident;
    uint64_t new_rest = new->resident;
    hf_process_part shown[HF_PART_COUNT];
    size_t count = choose_changes(change, shown);

    hf_table cells;
    hf_table_init(&cells, columns, HF_COUNT(columns) - (change->duration == 0));
    for (const hf_process_part *part = shown; part < shown + count; part++) {
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", hf_process_part_name(*part));
        add_size(&cells, old, *part);
        add_size(&cells, new, *part);
        add_growth(&cells, change, old->bytes[*part], new->bytes[*part]);
        old_rest -= old->bytes[*part];
        new_rest -= new->bytes[*part];
    }
    if (old_rest + new_rest > 0)
        add_sum(&cells, change, "(parts that changed less)", old_rest, new_rest);
    add_sum(&cells, change, "resident", old->resident, new->resident);
    hf_text_printf(text, "\n");
    hf_table_finish(&cells, text);
    if (!new->is_of_snapshot)
        hf_text_printf(text, "The process was measured at %s and at %s.\n", hf_format_duration(old->time).text,
                       hf_format_duration(new->time).text);

    if (change->c_sites.count > 0)
        append_c_sites(change, text);
    double by_c = growth_of(change, HF_PART_C);
    if (!change->has_native && by_c >= NOTABLE_C_BYTES && by_c >= ((double)new->resident - (double)old->resident) / 10)
        hf_text_printf(text, "To see which functions allocated C's %s, record with holdfast run --native.\n",
                       hf_format_size(by_c).text);
}

static json_t *part_json(hf_process_part part)
{
    return json_pack("{ss ss}", "key", hf_process_part_key(part), "name", hf_process_part_name(part));
}

json_t *hf_process_parts_json(const hf_process_parts *parts)
{
    if (parts->resident == 0)
        return json_null();
    json_t *rows = json_array();
    for (hf_process_part part = 0; part < HF_PART_COUNT; part++) {
        if (parts->bytes[part] == 0)
            continue;
        json_t *row = hf_json_set(part_json(part), "bytes", hf_heap_json_count(parts->bytes[part]));
        rows = hf_json_append(rows, hf_json_set(row, "figure", json_string(figure_keys[parts->kinds[part]])));
    }
    return json_pack("{so so so}", "resident_bytes", hf_heap_json_count(parts->resident), "time_us",
                     hf_heap_json_count(parts->time / 1000), "parts", rows);
}

json_t *hf_resident_peak_json(const hf_profile *profile, const hf_resident_peak *peak)
{
    if (peak->parts.resident == 0)
        return json_null();
    json_t *object = hf_process_parts_json(&peak->parts);
    object = hf_json_set(object, "pid", hf_heap_json_count(hf_profile_process(profile, peak->parts.process)->pid));
    object = hf_json_set(object, "high_water_mark", json_boolean(peak->is_high_water_mark));
    return hf_json_set(object, "unseen_bytes", hf_heap_json_count(peak->unseen));
}

static json_t *set_growth(json_t *object, const hf_process_change *change, uint64_t old, uint64_t new)
{
    double growth = (double)new - (double)old;
    object = hf_json_set(object, "old_bytes", hf_heap_json_count(old));
    object = hf_json_set(object, "new_bytes", hf_heap_json_count(new));
    object = hf_json_set(object, "delta_bytes", hf_json_rounded(growth));
    return hf_json_set(object, "bytes_per_second",
                       change->duration ? hf_json_rounded(hf_bytes_a_second(growth, change->duration)) : json_null());
}

static json_t *c_site_json(const hf_c_site *site)
{
    return json_pack("{so so}", "allocator", hf_json_name(hf_code_name(site->code, site->allocator.function)), "caller",
                     site->caller.function ? hf_json_name(hf_code_name(site->code, site->caller.function))
                                           : json_null());
}

json_t *hf_c_sites_json(const hf_c_sites *sites)
{
    json_t *list = json_array();
    for (const hf_c_site *site = sites->items; site < sites->items + sites->count; site++)
        list = hf_json_append(list, hf_json_set(c_site_json(site), "bytes", hf_json_rounded(site->bytes)));
    return list;
}

json_t *hf_process_change_json(const hf_process_change *change)
{
    if (!change->is_known)
        return json_null();
    const hf_process_parts *old = &change->sides[HF_OLD];
    const hf_process_parts *new = &change->sides[HF_NEW];
    json_t *rows = json_array();
    for (hf_process_part part = 0; part < HF_PART_COUNT; part++) {
        if (old->bytes[part] + new->bytes[part] == 0)
            continue;
        json_t *figure = json_string(figure_keys[HF_MAX(old->kinds[part], new->kinds[part])]);
        json_t *row = hf_json_set(part_json(part), "figure", figure);
        rows = hf_json_append(rows, set_growth(row, change, old->bytes[part], new->bytes[part]));
    }
    json_t *sites = json_array();
    for (const hf_c_site *site = change->c_sites.items; site < change->c_sites.items + change->c_sites.count; site++)
        sites = hf_json_append(sites,
                               set_growth(c_site_json(site), change, (uint64_t)site->old_bytes, (uint64_t)site->bytes));
    json_t *object = json_pack("{so so so so}", "old_time_us", hf_heap_json_count(old->time / 1000), "new_time_us",
                               hf_heap_json_count(new->time / 1000), "parts", rows, "c_sites", sites);
    return set_growth(object, change, old->resident, new->resident);
}

static json_t *column_json(const hf_process_series *series, hf_process_part part, uint64_t *most_out)
{
    json_t *values = json_array();
    for (size_t index = 0; index < series->points.count; index++) {
        *most_out = HF_MAX(*most_out, series->points.items[index].bytes[part]);
        values = hf_json_append(values, hf_heap_json_count(series->points.items[index].bytes[part]));
    }
    return values;
}

json_t *hf_process_series_json(const hf_process_series *series)
{
    json_t *times = json_array();
    for (size_t index = 0; index < series->points.count; index++)
        times = hf_json_append(times, hf_heap_json_count(series->points.items[index].time / 1000));
    json_t *parts = json_array();
    for (hf_process_part part = 0; part < HF_PART_COUNT; part++) {
        uint64_t most = 0;
        json_t *row = hf_json_set(part_json(part), "bytes", column_json(series, part, &most));
        if (most > 0 || !row)
            parts = hf_json_append(parts, row);
        else
            json_decref(row);
    }
    json_t *pid = series->points.count > 0
                      ? hf_heap_json_count(hf_profile_process(series->profile, series->points.items->process)->pid)
                      : json_null();
    return json_pack("{so so so so}", "pid", pid, "times_us", times, "parts", parts, "change",
                     hf_process_change_json(&series->change));
}
