/* The text and the JSON are made from one list of figures. */
#include "render/figures.h"
#include "render/merged/merged.h"

typedef struct {
    const char *section;
    const char *label;  /* in the text; NULL to leave it out */
    const char *key;    /* with a scale, the prefix of `samples` and `bytes` */
    const char *suffix; /* of those keys */
    uint64_t value;
    const hf_scale *scale;
} figure;

typedef hf_vector(figure) figures;

static const hf_scale in_bytes = {.per_sample = 1};

static hf_error *add_all(figures *list, size_t file_count, const figure *added, size_t count)
{
    for (size_t index = 0; file_count > 0 && index < count; index++)
        HF_TRY(hf_vector_push(list, added[index]));
    return NULL;
}

static hf_error *list_figures(const hf_merged_totals *merged, figures *list)
{
    const hf_totals *totals = &merged->totals;
    const hf_scale *scale = &merged->allocation_scale.scale;
    const figure allocations[] = {
        {"allocations", "allocated", "total_", "", totals->allocations.total_samples, scale},
        {"allocations", "live at the peaks", "peak_live_", "", totals->allocations.peak_live_samples, scale},
        {"allocations", "live at the ends", "live_", "_at_end", totals->allocations.live_samples_at_end, scale},
        {"allocations", NULL, "alloc_events", "", totals->allocations.alloc_events},
        {"allocations", NULL, "promote_events", "", totals->allocations.promote_events},
        {"allocations", NULL, "collect_events", "", totals->allocations.collect_events},
        {"allocations", NULL, "duration_us", "", totals->allocations.duration / 1000},
    };
    const figure census[] = {
        {"census", "largest censuses", "peak_", "", merged->census.peak_live_samples, &in_bytes},
        {"census", "last censuses", "", "_at_end", merged->census.live_samples_at_end, &in_bytes},
    };
    const figure cpu[] = {
        {"cpu", "on the CPU", "", "", totals->cpu.samples, &merged->cpu_scale.scale},
        {"cpu", NULL, "complete_stacks", "", totals->cpu.complete_stacks},
        {"cpu", NULL, "duration_us", "", totals->cpu.duration / 1000},
    };
    const figure timeline[] = {
        {"timeline", "timeline events", "events", "", totals->timeline.events},
        {"timeline", "tasks", "tasks", "", totals->timeline.tasks},
        {"timeline", "failed tasks", "failed", "", totals->timeline.failed},
        {"timeline", "unresolved tasks", "unresolved", "", totals->timeline.unresolved},
        {"timeline", NULL, "lanes", "", totals->timeline.lanes},
        {"timeline", NULL, "gaps", "", totals->timeline.gaps},
        {"timeline", NULL, "duration_ns", "", totals->timeline.duration},
    };
    HF_TRY(add_all(list, merged->allocation_scale.file_count, allocations, HF_COUNT(allocations)));
    HF_TRY(add_all(list, merged->census_files, census, HF_COUNT(census)));
    HF_TRY(add_all(list, merged->cpu_scale.file_count, cpu, HF_COUNT(cpu)));
    return add_all(list, merged->timeline_files, timeline, HF_COUNT(timeline));
}

static void add_row(hf_table *table, const figure *shown)
{
    hf_table_cell(table, HF_STYLE_DIM, "%s", shown->label);
    if (shown->scale)
        hf_table_cell(table, HF_STYLE_PLAIN, "%s %s", hf_format_samples(*shown->scale, shown->value).text,
                      hf_format_error(*shown->scale, shown->value).text);
    else
        hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_format_count(shown->value).text);
}

void hf_merged_info_text(const hf_merged_totals *merged, hf_text *text)
{
    static const hf_column label_and_value[2];
    figures list = {0};
    text->buffer.failed |= list_figures(merged, &list) != NULL;
    hf_text_printf(text, "%s together: %s format\n\n", hf_format_files(merged->file_count).text, merged->format);

    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    add_row(&table, &(figure){.label = "processes", .value = merged->processes});
    add_row(&table, &(figure){.label = "marks", .value = merged->marks});
    add_row(&table, &(figure){.label = "snapshots", .value = merged->snapshots});
    for (size_t index = 0; index < list.count; index++) {
        if (list.items[index].label)
            add_row(&table, &list.items[index]);
    }
    hf_table_finish(&table, text);
    hf_vector_deinit(&list);
}

static json_t *set_figure(json_t *section, const figure *shown, const char *unit, double value)
{
    char key[64];
    snprintf(key, sizeof key, "%s%s%s", shown->key, unit, shown->suffix);
    return hf_json_set(section, key, hf_json_rounded(value));
}

static json_t *add_figure(json_t *object, const figure *shown)
{
    json_t *section = json_incref(json_object_get(object, shown->section));
    section = section ? section : json_object();
    if (shown->scale != &in_bytes)
        section = set_figure(section, shown, shown->scale ? "samples" : "", (double)shown->value);
    if (shown->scale && shown->scale->per_sample > 0)
        section = set_figure(section, shown, shown->scale->cpu ? "time_ns" : "bytes",
                             (double)shown->value * shown->scale->per_sample);
    return hf_json_set(object, shown->section, section);
}

json_t *hf_merged_info_json(const hf_merged_totals *merged)
{
    figures list = {0};
    json_t *object = NULL;
    if (!list_figures(merged, &list))
        object =
            json_pack("{ss sI sI sI sI s[] s[]}", "format", merged->format, "files", (json_int_t)merged->file_count,
                      "process_count", (json_int_t)merged->processes, "mark_count", (json_int_t)merged->marks,
                      "snapshot_count", (json_int_t)merged->snapshots, "marks", "snapshots");
    for (size_t index = 0; object && index < list.count; index++)
        object = add_figure(object, &list.items[index]);
    hf_vector_deinit(&list);
    return object;
}
