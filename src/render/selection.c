#include "render/sampled.h"

#include "render/figures.h"

enum {
    SUMMARY_ROWS = 8,
    CPU_SUMMARY_ROWS = 10,
    FEW_SAMPLES = 100,
};

static void describe_moment(const hf_profile *profile, const hf_bounds *bounds, hf_text *text)
{
    hf_moment at = bounds->filter->at;
    hf_short_text time = hf_format_duration(bounds->at.time);
    if (at.kind == HF_MOMENT_NONE)
        hf_text_printf(text, "%s", bounds->filter->cpu ? "On the CPU" : "Allocated");
    else if (at.kind == HF_MOMENT_PEAK)
        hf_text_printf(text, "Live at the peak (%s)", time.text);
    else if (at.kind == HF_MOMENT_END)
        hf_text_printf(text, "Live at the end%s", profile->processes.count > 1 ? " of each process" : "");
    else if (at.kind == HF_MOMENT_TIME)
        hf_text_printf(text, "Live at %s", time.text);
    else
        hf_text_printf(text, "Live at \"%s\" (%s)", hf_moment_name(profile, at), time.text);
}

static void append_total(bool is_filtered, hf_scale scale, uint64_t samples, hf_text *text)
{
    hf_text_printf(text, "%s: ", is_filtered ? ", filtered" : "");
    hf_text_style(text, HF_STYLE_BOLD);
    hf_text_printf(text, "%s", samples ? hf_format_samples(scale, samples).text : "no samples");
    hf_text_style(text, HF_STYLE_PLAIN);

    if (samples == 0)
        hf_text_printf(text, ".\n");
    else if (scale.variance == 0)
        hf_text_printf(text, ", exact.\n");
    else if (scale.per_sample > 0)
        hf_text_printf(text, " %s, from %s sample%s.\n", hf_format_error(scale, samples).text,
                       hf_format_count(samples).text, samples == 1 ? "" : "s");
    else
        hf_text_printf(text, " %s samples.\n", hf_format_error(scale, samples).text);
}

void hf_selection_text(const hf_profile *profile, const hf_bounds *bounds, hf_scale scale, uint64_t samples,
                       hf_text *text)
{
    describe_moment(profile, bounds, text);
    append_total(bounds->filter->narrows, scale, samples, text);
}

void hf_merged_selection_text(hf_merged_selection selection, const hf_merged_scale *scale, uint64_t samples,
                              hf_text *text)
{
    hf_short_text files = hf_format_files(scale->file_count);
    if (selection.moment == HF_MOMENT_NONE)
        hf_text_printf(text, "%s in %s", scale->scale.cpu ? "On the CPU" : "Allocated", files.text);
    else if (selection.moment == HF_MOMENT_PEAK || selection.moment == HF_MOMENT_END)
        hf_text_printf(text, "Live at the %s of each of %s", selection.moment == HF_MOMENT_END ? "end" : "peak",
                       files.text);
    else
        hf_text_printf(text, "Live at %s in each of %s", selection.spelling, files.text);
    append_total(selection.is_filtered, scale->scale, samples, text);
}

static hf_error *add_summary(hf_samples *samples, bool cpu, hf_filter *filter, hf_flat_table *table, hf_text *text)
{
    hf_setting setting = cpu ? (hf_setting){"cpu", ""} : (hf_setting){"at", "peak"};
    hf_flat_query query = {.limit = cpu ? CPU_SUMMARY_ROWS : SUMMARY_ROWS};
    hf_bounds bounds;
    HF_TRY(hf_filter_parse(&(hf_settings){&setting, 1, 1}, samples->source, filter));
    HF_TRY(hf_samples_bind(samples, filter, &bounds));
    HF_TRY(hf_samples_table_within(samples, filter, &bounds, &query, table));

    hf_selection_text(filter->profile, &bounds, table->scale, table->total_samples, text);
    hf_flat_table_text(table, text);
    if (!cpu && table->total_samples < FEW_SAMPLES && table->scale.variance > 0)
        hf_text_printf(text, "%sSo few samples give a rough picture: a higher --rate sharpens it.\n",
                       table->total_samples ? "  " : "");
    return NULL;
}

static hf_error *summarise(hf_source *source, bool cpu, hf_text *text)
{
    hf_samples samples = {.source = source};
    hf_filter filter = {0};
    hf_flat_table table = {0};
    hf_error *error = add_summary(&samples, cpu, &filter, &table, text);
    hf_flat_table_deinit(&table);
    hf_filter_deinit(&filter);
    hf_samples_deinit(&samples);
    return error;
}

hf_error *hf_sampled_summary_text(hf_source *source, hf_text *text)
{
    return summarise(source, false, text);
}

hf_error *hf_cpu_summary_text(hf_source *source, hf_text *text)
{
    HF_TRY(summarise(source, true, text));
    hf_text_printf(text, "\nNext: holdfast tree %s --cpu\n", source->name);
    return NULL;
}
