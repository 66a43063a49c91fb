#include "render/figures.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "render/shares.h"

#define LARGEST_WHOLE 9e18

enum {
    SECOND_CALLER_PERCENT = 10,
    LARGEST_WITH_FRACTION = 999,
};

static double amount_of(hf_scale scale, double samples)
{
    return scale.per_sample > 0 ? samples * scale.per_sample : samples / hf_scale_parts(scale);
}

const char *hf_scale_heading(hf_scale scale)
{
    if (!(scale.per_sample > 0))
        return "SAMPLES";
    return scale.unit == HF_UNIT_NANOSECONDS ? "TIME" : "BYTES";
}

const char *hf_grouping_heading(hf_grouping by)
{
    static const char *const headings[] = {"FUNCTION", "LINE", "MODULE", "FILE"};
    return headings[by];
}

hf_short_text hf_rows_heading(hf_scale scale, hf_grouping by)
{
    hf_short_text heading;
    (void)snprintf(heading.text, sizeof heading.text, "%s",
                   scale.bands && by == HF_BY_FUNCTION ? scale.bands : hf_grouping_heading(by));
    for (char *letter = heading.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return heading;
}

hf_short_text hf_format_sample_count(hf_scale scale, uint64_t samples)
{
    scale.per_sample = 0;
    return hf_format_samples(scale, samples);
}

hf_short_text hf_format_amount(hf_scale scale, double amount)
{
    uint64_t whole = (uint64_t)llround(HF_MIN(amount, LARGEST_WHOLE));
    if (!(scale.per_sample > 0) && scale.parts > 0 && amount < LARGEST_WITH_FRACTION) {
        hf_short_text count;
        (void)snprintf(count.text, sizeof count.text, amount < 0.001 && amount > 0 ? "<0.001" : "%.3g", amount);
        return count;
    }
    if (!(scale.per_sample > 0))
        return hf_format_count(whole);
    return scale.unit == HF_UNIT_NANOSECONDS ? hf_format_duration(whole) : hf_format_size(amount);
}

hf_short_text hf_format_samples(hf_scale scale, uint64_t samples)
{
    return hf_format_amount(scale, amount_of(scale, (double)samples));
}

hf_short_text hf_format_error(hf_scale scale, uint64_t samples)
{
    hf_short_text result = {"exact"};
    if (scale.variance > 0)
        (void)snprintf(result.text, sizeof result.text, HF_PLUS_MINUS "%.28s",
                       hf_format_amount(scale, amount_of(scale, hf_scale_error(scale, samples))).text);
    return result;
}

void hf_table_place(hf_table *table, hf_grouping by, hf_place place)
{
    if (by == HF_BY_FUNCTION && *place.file && place.line)
        hf_table_cell(table, HF_STYLE_DIM, "%s:%" PRIu32, place.file, place.line);
    else if (by == HF_BY_FUNCTION)
        hf_table_cell(table, HF_STYLE_DIM, "%s", place.file);
    else
        hf_table_cell(table, HF_STYLE_DIM, "%s",
                      by == HF_BY_LINE && *place.file ? hf_source_spelling(place.function) : "");
}

void hf_table_callers(hf_table *table, const hf_flat_row *row)
{
    hf_buffer list = {0};
    for (size_t index = 0; index < HF_MIN(row->caller_count, (size_t)2); index++) {
        const hf_flat_caller *caller = &row->callers[index];
        double percent = hf_percent(caller->samples, row->samples);
        if (index > 0 && percent < SECOND_CALLER_PERCENT)
            break;
        hf_buffer_printf(&list, "%s%s", index ? ", " : "", hf_source_spelling(caller->place.function));
        if (caller->samples < row->samples)
            hf_buffer_printf(&list, " %.0f%%", HF_MAX(HF_MIN(percent, 99), 1));
    }
    hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_buffer_text(&list));
    table->contents.buffer.failed |= list.failed;
    hf_buffer_deinit(&list);
}

void hf_table_rest(hf_table *table, size_t rows)
{
    hf_table_cell(table, HF_STYLE_DIM, "(%s other%s)", hf_format_count(rows).text, rows == 1 ? "" : "s");
    hf_table_end_row(table);
}

json_t *hf_json_set_total(json_t *object, hf_scale scale, uint64_t samples)
{
    object = hf_json_set(object, "exact", json_boolean(scale.variance == 0));
    return hf_json_set_error(hf_json_set_samples(object, "total_", scale, samples), "total_error_", scale, samples);
}

json_t *hf_json_rounded(double value)
{
    return json_integer(llround(HF_MAX(HF_MIN(value, LARGEST_WHOLE), -LARGEST_WHOLE)));
}

static json_t *set_prefixed(json_t *object, const char *prefix, const char *unit, json_t *value)
{
    char key[64];
    (void)snprintf(key, sizeof key, "%s%s", prefix, unit);
    return hf_json_set(object, key, value);
}

json_t *hf_json_set_amount(json_t *object, const char *prefix, hf_scale scale, double amount)
{
    const char *unit = scale.unit == HF_UNIT_NANOSECONDS ? "time_ns" : "bytes";
    if (scale.per_sample > 0)
        return set_prefixed(object, prefix, unit, hf_json_rounded(amount));
    return set_prefixed(object, prefix, "samples", scale.parts > 0 ? json_real(amount) : hf_json_rounded(amount));
}

json_t *hf_json_set_samples(json_t *object, const char *prefix, hf_scale scale, uint64_t samples)
{
    object = set_prefixed(object, prefix, "samples",
                          scale.parts > 0 ? json_real((double)samples / scale.parts)
                                          : json_integer((json_int_t)HF_MIN(samples, (uint64_t)INT64_MAX)));
    return scale.per_sample > 0 ? hf_json_set_amount(object, prefix, scale, amount_of(scale, (double)samples)) : object;
}

json_t *hf_json_set_error(json_t *object, const char *prefix, hf_scale scale, uint64_t samples)
{
    return hf_json_set_amount(object, prefix, scale, amount_of(scale, hf_scale_error(scale, samples)));
}

json_t *hf_json_set_place(json_t *object, hf_place place)
{
    if (*place.function)
        object = hf_json_set(object, "function", hf_json_name(place.function));
    if (*place.file)
        object = hf_json_set(object, "file", hf_json_name(place.file));
    return place.line ? hf_json_set(object, "line", json_integer(place.line)) : object;
}

json_t *hf_json_set_callers(json_t *object, hf_scale scale, const hf_flat_row *row)
{
    json_t *callers = json_array();
    for (size_t index = 0; index < row->caller_count; index++) {
        const hf_flat_caller *caller = &row->callers[index];
        json_t *entry = json_pack("{s:o}", "name", hf_json_name(caller->place.function));
        entry = hf_json_set_samples(entry, "", scale, caller->samples);
        callers = hf_json_append(callers, hf_json_set_place(entry, caller->place));
    }
    return hf_json_set(object, "callers", callers);
}

hf_short_text hf_format_files(size_t count)
{
    hf_short_text files;
    snprintf(files.text, sizeof files.text, "%.20s file%s", hf_format_count(count).text, count == 1 ? "" : "s");
    return files;
}
