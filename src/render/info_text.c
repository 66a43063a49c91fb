#include "render/info.h"

#include <inttypes.h>
#include <time.h>

#include "render/figures.h"
#include "render/shares.h"

typedef struct {
    const hf_source *source;
    const hf_profile *profile;
    const hf_process_set *processes;
    const hf_totals *totals;
    hf_text *text;
} info;

static const hf_column label_and_value[2];

static void add_heading(hf_text *text, const char *heading)
{
    hf_text_printf(text, "\n");
    hf_text_style(text, HF_STYLE_BOLD);
    hf_text_printf(text, "%s", heading);
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "\n");
}

/* Starts a row, and returns the table for its value. */
static hf_table *labelled(hf_table *table, const char *label)
{
    hf_table_cell(table, HF_STYLE_DIM, "%s", label);
    return table;
}

static void add_file(const info *state)
{
    const hf_profile *profile = state->profile;
    hf_text_printf(state->text, "%s: %s format", state->source->name, profile->format);
    if (profile->format_version)
        hf_text_printf(state->text, " %u", profile->format_version);

    time_t start = (time_t)(profile->start_unix_ns / 1000000000);
    const struct tm *parts = start ? gmtime(&start) : NULL;
    char date[64];
    if (parts && strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", parts))
        hf_text_printf(state->text, ", started %s UTC", date);
    if (profile->is_continued)
        hf_text_printf(state->text, ", where an earlier part ended");
    hf_text_printf(state->text, "\n");
}

static void add_name(const info *state, hf_table *table, const char *label, hf_string_id name)
{
    if (name)
        hf_table_cell(labelled(table, label), HF_STYLE_PLAIN, "%s", hf_code_name(&state->profile->code, name));
}

static void add_one_process(const info *state, const hf_process *process)
{
    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    if (process->pid)
        hf_table_cell(labelled(&table, "pid"), HF_STYLE_PLAIN, "%" PRIu64, process->pid);
    add_name(state, &table, "executable", process->executable);
    add_name(state, &table, "command", process->command_line);
    add_name(state, &table, "runtime", process->runtime);
    add_name(state, &table, "GC settings", process->gc_settings);
    add_name(state, &table, "host", process->host);
    add_name(state, &table, "context", process->context);
    if (table.cells.count)
        add_heading(state->text, "Process");
    hf_table_finish(&table, state->text);
}

static void add_process_row(const info *state, hf_table *table, const hf_process *process)
{
    const hf_code *code = &state->profile->code;
    hf_table_cell(table, HF_STYLE_PLAIN, "%" PRIu64, process->pid);
    hf_table_cell(table, HF_STYLE_PLAIN, "%" PRIu64, process->parent_pid);
    hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_format_duration(process->start_time).text);
    hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_code_name(code, process->runtime));
    hf_table_cell(table, HF_STYLE_PLAIN, "%s%s", process->replaced ? "(until exec) " : "",
                  hf_code_name(code, process->command_line ? process->command_line : process->executable));
}

static void add_processes(const info *state)
{
    static const hf_column columns[] = {{"PID", true}, {"PARENT", true}, {"STARTED", true}, {"RUNTIME"}, {"COMMAND"}};
    const hf_process *last = NULL;
    size_t count = 0;
    for (uint32_t index = 0; index < state->profile->processes.count; index++) {
        if (hf_process_set_has(state->processes, index)) {
            last = &state->profile->processes.items[index];
            count++;
        }
    }
    if (count == 1)
        add_one_process(state, last);
    if (count <= 1)
        return;

    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    for (uint32_t index = 0; index < state->profile->processes.count; index++) {
        if (hf_process_set_has(state->processes, index))
            add_process_row(state, &table, &state->profile->processes.items[index]);
    }
    add_heading(state->text, "Processes");
    hf_table_finish(&table, state->text);
}

static void add_estimate(hf_table *table, const char *label, hf_scale scale, uint64_t samples, const char *remark,
                         const char *time)
{
    hf_table_cell(labelled(table, label), HF_STYLE_PLAIN, "%s %s%s%s", hf_format_samples(scale, samples).text,
                  hf_format_error(scale, samples).text, remark, time);
}

static void add_allocations(const info *state)
{
    const hf_allocation_totals *totals = &state->totals->allocations;
    const uint64_t *by_heap = totals->samples_by_heap;
    hf_scale scale = hf_scale_of(state->profile, false);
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
                 state->profile->processes.count > 1 ? ", each process at its own end" : "", "");
    if (totals->peak_heap_bytes)
        hf_table_cell(labelled(&table, "largest heap"), HF_STYLE_PLAIN, "%s",
                      hf_format_size((double)totals->peak_heap_bytes).text);
    if (totals->peak_resident_bytes)
        hf_table_cell(labelled(&table, "largest RSS"), HF_STYLE_PLAIN, "%s",
                      hf_format_size((double)totals->peak_resident_bytes).text);
    hf_table_cell(labelled(&table, "samples"), HF_STYLE_PLAIN, "%s of %s each (rate %g, %u-bit words)",
                  hf_format_count(totals->total_samples).text, hf_format_samples(scale, 1).text,
                  state->profile->sample_rate, state->profile->word_size);
    hf_table_cell(labelled(&table, "events"), HF_STYLE_PLAIN, "%s allocations, %s promotions, %s collections",
                  hf_format_count(totals->alloc_events).text, hf_format_count(totals->promote_events).text,
                  hf_format_count(totals->collect_events).text);
    add_heading(state->text, "Allocations");
    hf_table_finish(&table, state->text);
}

static void add_census(const info *state)
{
    const hf_allocation_totals *totals = &state->totals->allocations;
    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    hf_table_cell(labelled(&table, "largest"), HF_STYLE_PLAIN, "%s at %s",
                  hf_format_size((double)totals->peak_live_samples).text, hf_format_duration(totals->peak.time).text);
    hf_table_cell(labelled(&table, "last"), HF_STYLE_PLAIN, "%s at %s",
                  hf_format_size((double)totals->live_samples_at_end).text, hf_format_duration(totals->duration).text);
    if (totals->peak_heap_bytes)
        hf_table_cell(labelled(&table, "largest heap"), HF_STYLE_PLAIN, "%s",
                      hf_format_size((double)totals->peak_heap_bytes).text);
    add_heading(state->text, "Censuses of the heap");
    hf_table_finish(&table, state->text);
}

static void add_cpu(const info *state)
{
    const hf_cpu_totals *totals = &state->totals->cpu;
    hf_scale scale = hf_scale_of(state->profile, true);
    hf_table table;
    hf_table_init(&table, label_and_value, HF_COUNT(label_and_value));
    if (scale.per_sample > 0)
        add_estimate(&table, "time", scale, totals->samples, "", "");
    hf_table_cell(labelled(&table, "samples"), HF_STYLE_PLAIN, "%s, %.1f%% with complete stacks",
                  hf_format_count(totals->samples).text, hf_percent(totals->complete_stacks, totals->samples));
    for (size_t index = 0; index < state->profile->threads.count; index++) {
        const hf_thread *thread = &state->profile->threads.items[index];
        if ((thread->id || thread->name) && hf_process_set_has(state->processes, thread->process))
            hf_table_cell(labelled(&table, "thread"), HF_STYLE_PLAIN, "%" PRIu64 "%s%s", thread->id,
                          thread->name ? " " : "", hf_code_name(&state->profile->code, thread->name));
    }
    add_heading(state->text, "CPU");
    hf_table_finish(&table, state->text);
}

static void add_timeline(const info *state)
{
    const hf_timeline_totals *totals = &state->totals->timeline;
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
    add_heading(state->text, "Timeline");
    hf_table_finish(&table, state->text);
}

static void add_moment_row(const info *state, hf_table *table, const hf_named_moment *named)
{
    const hf_profile *profile = state->profile;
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

static void add_moments(const info *state, hf_moment_kind kind, const char *heading, const hf_column *columns,
                        size_t column_count)
{
    hf_named_moments list = {0};
    if (hf_named_moments_list(state->profile, state->processes, &list))
        state->text->buffer.failed = true;

    hf_table table;
    bool is_started = false;
    for (size_t index = 0; index < list.count; index++) {
        if (list.items[index].moment.kind != kind)
            continue;
        if (!is_started)
            hf_table_init(&table, columns, column_count);
        is_started = true;
        add_moment_row(state, &table, &list.items[index]);
    }
    if (is_started) {
        add_heading(state->text, heading);
        hf_table_finish(&table, state->text);
    }
    hf_vector_deinit(&list);
}

static void add_marks(const info *state)
{
    static const hf_column columns[] = {{"TIME", true}, {"NAME"}, {""}};
    add_moments(state, HF_MOMENT_MARK, "Marks", columns, HF_COUNT(columns));
}

static void add_snapshots(const info *state)
{
    static const hf_column columns[] = {{"TIME", true}, {"NAME"}, {"BYTES", true}, {"BLOCKS", true}, {""}};
    add_moments(state, HF_MOMENT_SNAPSHOT, "Snapshots", columns, HF_COUNT(columns));
}

void hf_info_text(const hf_source *source, const hf_process_set *processes, const hf_totals *totals, hf_text *text)
{
    static const struct {
        unsigned needs; /* hf_contents bits */
        void (*add)(const info *state);
    } sections[] = {
        {0, add_file},
        {0, add_processes},
        {HF_HAS_ALLOCATIONS, add_allocations},
        {HF_HAS_CENSUS, add_census},
        {HF_HAS_CPU, add_cpu},
        {HF_HAS_TIMELINE, add_timeline},
        {0, add_marks},
        {0, add_snapshots},
    };
    info state = {source, &source->profile, processes, totals, text};
    for (size_t index = 0; index < HF_COUNT(sections); index++) {
        if ((hf_info_contents(&source->profile) & sections[index].needs) == sections[index].needs)
            sections[index].add(&state);
    }
}
