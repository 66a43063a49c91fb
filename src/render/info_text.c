#include "render/info.h"

#include <inttypes.h>
#include <time.h>

#include "render/figures.h"
#include "render/shares.h"

static const hf_column label_and_value[2];

/* Starts a row, and returns the table for its value. */
static hf_table *labelled(hf_table *table, const char *label)
{
    hf_table_cell(table, HF_STYLE_DIM, "%s", label);
    return table;
}

static void add_file(const hf_info *info, hf_text *text)
{
    const hf_profile *profile = &info->source->profile;
    hf_text_printf(text, "%s: %s format", info->source->name, profile->format);
    if (profile->format_version)
        hf_text_printf(text, " %u", profile->format_version);

    time_t start = (time_t)(profile->start_unix_ns / 1000000000);
    const struct tm *parts = start ? gmtime(&start) : NULL;
    char date[64];
    if (parts && strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", parts))
        hf_text_printf(text, ", started %s UTC", date);
    if (profile->is_continued)
        hf_text_printf(text, ", where an earlier part ended");
    if (profile->has_values)
        hf_text_printf(text, ", with contents");
    hf_text_printf(text, "\n");
}

static void add_name(const hf_info *info, hf_table *table, const char *label, hf_string_id name)
{
    if (name)
        hf_table_cell(labelled(table, label), HF_STYLE_PLAIN, "%s", hf_code_name(&info->source->profile.code, name));
}

static void add_one_process(const hf_info *info, const hf_process *process, hf_text *text)
{
    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    if (process->pid)
        hf_table_cell(labelled(&table, "pid"), HF_STYLE_PLAIN, "%" PRIu64, process->pid);
    add_name(info, &table, "executable", process->executable);
    add_name(info, &table, "command", process->command_line);
    add_name(info, &table, "runtime", process->runtime);
    add_name(info, &table, "GC settings", process->gc_settings);
    add_name(info, &table, "host", process->host);
    add_name(info, &table, "context", process->context);
    if (table.cells.count)
        hf_text_heading(text, "Process");
    hf_table_finish(&table, text);
}

static void add_process_row(const hf_info *info, hf_table *table, const hf_process *process)
{
    const hf_code *code = &info->source->profile.code;
    hf_table_cell(table, HF_STYLE_PLAIN, "%" PRIu64, process->pid);
    hf_table_cell(table, HF_STYLE_PLAIN, "%" PRIu64, process->parent_pid);
    hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_format_duration(process->start_time).text);
    hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_code_name(code, process->runtime));
    hf_table_cell(table, HF_STYLE_PLAIN, "%s%s", process->replaced ? "(until exec) " : "",
                  hf_code_name(code, process->command_line ? process->command_line : process->executable));
}

static void add_processes(const hf_info *info, hf_text *text)
{
    static const hf_column columns[] = {{"PID", true}, {"PARENT", true}, {"STARTED", true}, {"RUNTIME"}, {"COMMAND"}};
    const hf_profile *profile = &info->source->profile;
    for (uint32_t index = 0; info->process_count == 1 && index < profile->processes.count; index++) {
        if (hf_process_set_has(&info->processes, index))
            add_one_process(info, &profile->processes.items[index], text);
    }
    if (info->process_count <= 1)
        return;

    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    for (uint32_t index = 0; index < info->source->profile.processes.count; index++) {
        if (hf_process_set_has(&info->processes, index))
            add_process_row(info, &table, &info->source->profile.processes.items[index]);
    }
    hf_text_heading(text, "Processes");
    hf_table_finish(&table, text);
}

static void add_estimate(hf_table *table, const char *label, hf_scale scale, uint64_t samples, const char *remark,
                         const char *time)
{
    hf_table_cell(labelled(table, label), HF_STYLE_PLAIN, "%s %s%s%s", hf_format_samples(scale, samples).text,
                  hf_format_error(scale, samples).text, remark, time);
}

static void add_allocations(const hf_info *info, hf_text *text)
{
    const hf_allocation_totals *totals = &info->totals.allocations;
    const uint64_t *by_heap = totals->samples_by_heap;
    hf_scale scale = info->allocation_scale;
    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    add_estimate(&table, "allocated", scale, totals->total_samples, " in ", hf_format_duration(totals->duration).text);
    hf_table_cell(labelled(&table, ""), HF_STYLE_PLAIN, "%s minor, %s major, %s external",
                  hf_format_samples(scale, by_heap[HF_HEAP_MINOR]).text,
                  hf_format_samples(scale, by_heap[HF_HEAP_MAJOR]).text,
                  hf_format_samples(scale, by_heap[HF_HEAP_EXTERNAL]).text);
    add_estimate(&table, "live at the peak", scale, totals->peak_live_samples, " at ",
                 hf_format_duration(totals->peak.time).text);
    add_estimate(&table, "live at the end", scale, totals->live_samples_at_end,
                 info->source->profile.processes.count > 1 ? ", each process at its own end" : "", "");
    if (totals->peak_heap_bytes)
        hf_table_cell(labelled(&table, "largest heap"), HF_STYLE_PLAIN, "%s",
                      hf_format_size((double)totals->peak_heap_bytes).text);
    if (totals->peak_resident_bytes)
        hf_table_cell(labelled(&table, "largest RSS"), HF_STYLE_PLAIN, "%s",
                      hf_format_size((double)totals->peak_resident_bytes).text);
    hf_table_cell(labelled(&table, "samples"), HF_STYLE_PLAIN, "%s of %s each (rate %g, %u-bit words)",
                  hf_format_count(totals->total_samples).text, hf_format_samples(scale, 1).text,
                  info->source->profile.sample_rate, info->source->profile.word_size);
    hf_table_cell(labelled(&table, "events"), HF_STYLE_PLAIN, "%s allocations, %s promotions, %s collections",
                  hf_format_count(totals->alloc_events).text, hf_format_count(totals->promote_events).text,
                  hf_format_count(totals->collect_events).text);
    hf_text_heading(text, "Allocations");
    hf_table_finish(&table, text);
}

static void add_native(const hf_info *info, hf_text *text)
{
    const hf_allocation_totals *totals = &info->totals.native;
    hf_scale scale = info->native_scale;
    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    add_estimate(&table, "allocated", scale, totals->total_samples, "", "");
    add_estimate(&table, "live at its peak", scale, totals->peak_live_samples, " at ",
                 hf_format_duration(totals->peak.time).text);
    add_estimate(&table, "live at the end", scale, totals->live_samples_at_end,
                 info->source->profile.processes.count > 1 ? ", each process at its own end" : "", "");
    hf_text_heading(text, "C's memory (--heap native)");
    hf_table_finish(&table, text);
}

static void add_allocated_total(const hf_info *info, hf_text *text)
{
    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    hf_table_cell(labelled(&table, "allocated"), HF_STYLE_PLAIN, "%s; the file does not say what was live",
                  hf_format_samples(info->allocation_scale, info->totals.allocations.total_samples).text);
    hf_text_heading(text, "Allocations");
    hf_table_finish(&table, text);
}

static void add_census(const hf_info *info, hf_text *text)
{
    const hf_allocation_totals *totals = &info->census;
    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    hf_table_cell(labelled(&table, "largest"), HF_STYLE_PLAIN, "%s at %s",
                  hf_format_size((double)totals->peak_live_samples).text, hf_format_duration(totals->peak.time).text);
    hf_table_cell(labelled(&table, "last"), HF_STYLE_PLAIN, "%s at %s",
                  hf_format_size((double)totals->live_samples_at_end).text, hf_format_duration(totals->duration).text);
    if (totals->peak_heap_bytes)
        hf_table_cell(labelled(&table, "largest heap"), HF_STYLE_PLAIN, "%s",
                      hf_format_size((double)totals->peak_heap_bytes).text);
    hf_text_heading(text, "Censuses of the heap");
    hf_table_finish(&table, text);
}

static void add_cpu(const hf_info *info, hf_text *text)
{
    const hf_cpu_totals *totals = &info->totals.cpu;
    hf_scale scale = info->cpu_scale;
    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    if (scale.per_sample > 0)
        add_estimate(&table, "time", scale, totals->samples, "", "");
    hf_table_cell(labelled(&table, "samples"), HF_STYLE_PLAIN, "%s, %.1f%% with complete stacks",
                  hf_format_sample_count(scale, totals->samples).text,
                  hf_percent(totals->complete_stacks, totals->samples));
    for (size_t index = 0; index < info->source->profile.threads.count; index++) {
        const hf_thread *thread = &info->source->profile.threads.items[index];
        if ((thread->id || thread->name) && hf_process_set_has(&info->processes, thread->process))
            hf_table_cell(labelled(&table, "thread"), HF_STYLE_PLAIN, "%" PRIu64 "%s%s", thread->id,
                          thread->name ? " " : "", hf_code_name(&info->source->profile.code, thread->name));
    }
    hf_text_heading(text, "CPU");
    hf_table_finish(&table, text);
}

static void add_timeline(const hf_info *info, hf_text *text)
{
    const hf_timeline_totals *totals = &info->totals.timeline;
    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    hf_table_cell(labelled(&table, "events"), HF_STYLE_PLAIN, "%s in %s", hf_format_count(totals->events).text,
                  hf_format_duration(totals->duration).text);
    hf_table_cell(labelled(&table, "lanes"), HF_STYLE_PLAIN, "%s", hf_format_count(totals->lanes).text);
    if (totals->tasks)
        hf_table_cell(labelled(&table, "tasks"), HF_STYLE_PLAIN, "%s, with %s failed and %s unresolved",
                      hf_format_count(totals->tasks).text, hf_format_count(totals->failed).text,
                      hf_format_count(totals->unresolved).text);
    if (totals->gaps)
        hf_table_cell(labelled(&table, "gaps"), HF_STYLE_YELLOW, "%s, where events were lost",
                      hf_format_count(totals->gaps).text);
    hf_text_heading(text, "Timeline");
    hf_table_finish(&table, text);
}

static void add_moment_row(const hf_info *info, hf_table *table, const hf_named_moment *named)
{
    const hf_profile *profile = &info->source->profile;
    const char *name = hf_moment_name(profile, named->moment);
    hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_format_duration(named->moment.time).text);
    if (named->needs_number)
        hf_table_cell(table, HF_STYLE_PLAIN, "%s#%zu", name, named->repeat);
    else
        hf_table_cell(table, HF_STYLE_PLAIN, "%s", name);

    if (named->moment.kind == HF_MOMENT_SNAPSHOT) {
        const hf_snapshot_entry *snapshot = &profile->snapshots.items[named->moment.index];
        hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_format_size((double)snapshot->total_bytes).text);
        hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_format_count(snapshot->total_blocks).text);
    }
    uint32_t process = hf_moment_process(profile, named->moment);
    if (profile->processes.count > 1 && process < profile->processes.count)
        hf_table_cell(table, HF_STYLE_DIM, "pid %" PRIu64, profile->processes.items[process].pid);
    hf_table_end_row(table);
}

static void add_moments(const hf_info *info, hf_moment_kind kind, hf_text *text)
{
    static const hf_column columns[] = {{"TIME", true}, {"NAME"}, {"BYTES", true}, {"BLOCKS", true}, {""}};
    static const hf_column mark_columns[] = {{"TIME", true}, {"NAME"}, {""}};
    bool of_marks = kind == HF_MOMENT_MARK;
    hf_table table;
    hf_table_init(&table, of_marks ? mark_columns : columns, of_marks ? HF_COUNT(mark_columns) : HF_COUNT(columns));
    for (size_t index = 0; index < info->moments.count; index++) {
        if (info->moments.items[index].moment.kind == kind)
            add_moment_row(info, &table, &info->moments.items[index]);
    }
    hf_text_heading(text, of_marks ? "Marks" : "Snapshots");
    hf_table_finish(&table, text);
}

static void add_count(hf_table *table, const char *label, uint64_t count)
{
    hf_table_cell(labelled(table, label), HF_STYLE_PLAIN, "%s", hf_format_count(count).text);
}

static void add_sum(const hf_info *info, hf_text *text)
{
    const hf_totals *totals = &info->totals;
    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    add_count(&table, "processes", info->process_count);
    add_count(&table, "marks", info->mark_count);
    add_count(&table, "snapshots", info->snapshot_count);
    if (info->contents & HF_HAS_ALLOCATIONS) {
        add_estimate(&table, "allocated", info->allocation_scale, totals->allocations.total_samples, "", "");
    }
    if ((info->contents & HF_HAS_ALLOCATIONS) && !info->lacks_blocks) {
        hf_scale scale = info->allocation_scale;
        add_estimate(&table, "live at the peaks", scale, totals->allocations.peak_live_samples, "", "");
        add_estimate(&table, "live at the ends", scale, totals->allocations.live_samples_at_end, "", "");
    }
    if (info->contents & HF_HAS_NATIVE)
        add_estimate(&table, "allocated by C", info->native_scale, totals->native.total_samples, "", "");
    if (info->contents & HF_HAS_CENSUS) {
        hf_scale exact = {.per_sample = 1};
        add_estimate(&table, "largest censuses", exact, info->census.peak_live_samples, "", "");
        add_estimate(&table, "last censuses", exact, info->census.live_samples_at_end, "", "");
    }
    if (info->contents & HF_HAS_CPU)
        add_estimate(&table, "on the CPU", info->cpu_scale, totals->cpu.samples, "", "");
    if (info->contents & HF_HAS_TIMELINE) {
        add_count(&table, "timeline events", totals->timeline.events);
        add_count(&table, "tasks", totals->timeline.tasks);
        add_count(&table, "failed tasks", totals->timeline.failed);
        add_count(&table, "unresolved tasks", totals->timeline.unresolved);
    }
    hf_text_printf(text, "%s together: %s format\n\n", hf_format_files(info->file_count).text, info->format);
    hf_table_finish(&table, text);
}

void hf_info_text(const hf_info *info, hf_text *text)
{
    if (!info->source) {
        add_sum(info, text);
        return;
    }
    add_file(info, text);
    add_processes(info, text);
    if (info->lacks_blocks)
        add_allocated_total(info, text);
    else if (info->contents & HF_HAS_ALLOCATIONS)
        add_allocations(info, text);
    if (info->contents & HF_HAS_NATIVE)
        add_native(info, text);
    if (info->contents & HF_HAS_CENSUS)
        add_census(info, text);
    if (info->contents & HF_HAS_CPU)
        add_cpu(info, text);
    if (info->contents & HF_HAS_TIMELINE)
        add_timeline(info, text);
    if (info->mark_count)
        add_moments(info, HF_MOMENT_MARK, text);
    if (info->snapshot_count)
        add_moments(info, HF_MOMENT_SNAPSHOT, text);
}
