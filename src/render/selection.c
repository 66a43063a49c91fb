#include "render/sampled.h"

#include "render/figures.h"

static void describe_moment(const hf_profile *profile, const hf_bounds *bounds, hf_text *text)
{
    hf_moment at = bounds->filter->at;
    hf_short_text time = hf_format_duration(bounds->at.time);
    if (at.kind == HF_MOMENT_NONE)
        hf_text_printf(text, "%s", bounds->filter->measure == HF_MEASURE_CPU ? "On the CPU" : "Allocated");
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
                       hf_format_sample_count(scale, samples).text, samples == 1 ? "" : "s");
    else
        hf_text_printf(text, " %s samples.\n", hf_format_error(scale, samples).text);
}

void hf_selection_text(const hf_selection *selection, uint64_t samples, hf_text *text)
{
    describe_moment(selection->filter.profile, &selection->bounds, text);
    hf_text_printf(text, "%s", selection->filter.measure == HF_MEASURE_NATIVE ? ", in C's memory" : "");
    append_total(selection->filter.narrows, selection->scale, samples, text);
}

/* The peak is the largest snapshot, which samples overestimate. */
static void append_true_peak(const hf_selection *selection, hf_text *text)
{
    const hf_profile *profile = selection->filter.profile;
    size_t largest = hf_largest_snapshot(profile, &selection->filter.processes);
    if (selection->filter.at.kind != HF_MOMENT_PEAK || largest == SIZE_MAX ||
        selection->filter.measure == HF_MEASURE_NATIVE)
        return;
    hf_text_printf(text, "Samples count garbage until it is collected. Without it, the largest snapshot has %s.\n",
                   hf_format_size((double)profile->snapshots.items[largest].total_bytes).text);
}

void hf_selection_sum_text(const hf_selection_sum *sum, hf_text *text)
{
    uint64_t samples = hf_column_total(&sum->column, 0);
    if (!sum->is_of_many) {
        hf_selection_text(&sum->selection, samples, text);
        append_true_peak(&sum->selection, text);
        return;
    }

    hf_scale scale = sum->column.scale;
    hf_short_text files = hf_format_files(sum->table.added_tables);
    if (sum->moment == HF_MOMENT_NONE)
        hf_text_printf(text, "%s in %s", scale.unit == HF_UNIT_NANOSECONDS ? "On the CPU" : "Allocated", files.text);
    else if (sum->moment == HF_MOMENT_PEAK || sum->moment == HF_MOMENT_END)
        hf_text_printf(text, "Live at the %s of each of %s", sum->moment == HF_MOMENT_END ? "end" : "peak", files.text);
    else
        hf_text_printf(text, "Live at %s in each of %s", sum->at, files.text);
    hf_text_printf(text, "%s", sum->is_native ? ", in C's memory" : "");
    append_total(sum->narrows, scale, samples, text);
}

json_t *hf_json_set_files(json_t *object, const hf_selection_sum *sum)
{
    return sum->is_of_many ? hf_json_set(object, "files", json_integer((json_int_t)sum->table.added_tables)) : object;
}
