#include <inttypes.h>

#include "analysis/heap/names.h"
#include "render/explain/explain.h"
#include "render/figures.h"
#include "render/heap/reports.h"
#include "render/heap/words.h"
#include "render/process/process.h"
#include "render/sampled.h"

enum {
    COMMAND_BYTES = 60
};

#define NEXT "Next: "
#define BETWEEN_COMMANDS "  \xc2\xb7  "

/* The program without its directory, and the start of its arguments. */
static void add_command(hf_table *table, const hf_code *code, const hf_process *process)
{
    const char *line = hf_code_name(code, process->command_line);
    const char *arguments = line + strcspn(line, " ");
    size_t length = strlen(arguments);
    bool is_cut = length > COMMAND_BYTES;
    for (length = HF_MIN(length, (size_t)COMMAND_BYTES); is_cut && length > 0 && arguments[length] != ' ';)
        length--;
    hf_table_cell(table, HF_STYLE_PLAIN, "%s%.*s%s", hf_base_name(hf_code_name(code, process->executable)), (int)length,
                  arguments, is_cut ? " ..." : "");
}

static void add_process(hf_table *table, const hf_profile *profile, const hf_process_peak *peak)
{
    const hf_process *process = hf_profile_process(profile, peak->process);
    hf_table_cell(table, HF_STYLE_PLAIN, "%llu", (unsigned long long)process->pid);
    if (peak->largest || peak->peak_samples > 0) {
        uint64_t time = peak->largest ? peak->largest->time : peak->peak_time;
        hf_table_cell(table, HF_STYLE_PLAIN, "%s%s", peak->largest ? "" : "~", hf_format_size(peak->bytes).text);
        hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_format_duration(time).text);
    } else {
        hf_table_cell(table, HF_STYLE_DIM, "unknown");
        hf_table_cell(table, HF_STYLE_DIM, "%s", "");
    }
    add_command(table, &profile->code, process);
}

static void append_processes(const hf_explanation *explanation, hf_text *text)
{
    static const hf_column columns[] = {{"PID", true}, {"MOST LIVE", true}, {"AT", true}, {"PROCESS"}};
    const hf_process_peaks *peaks = &explanation->processes;
    if (peaks->count < 2)
        return;
    size_t shown = explanation->shown_processes;
    bool has_estimates = false;
    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    for (size_t index = 0; index < shown; index++) {
        add_process(&table, &explanation->source->profile, &peaks->items[index]);
        has_estimates |= !peaks->items[index].largest && peaks->items[index].peak_samples > 0;
    }
    hf_text_printf(text, "\n");
    hf_table_finish(&table, text);
    if (shown < peaks->count)
        hf_text_printf(text, "  (%s smaller; --limit all lists them)\n", hf_format_count(peaks->count - shown).text);
    hf_text_printf(text, "%s--process PID explains one of them.\n",
                   has_estimates ? "~ is from samples, with uncollected garbage. " : "");
}

static void start_command(const char *name, const char *path, hf_text *command)
{
    hf_text_printf(command, "holdfast %s", name);
    hf_text_argument(command, path);
}

static void append_snapshot_choice(const hf_explanation *explanation, hf_text *command)
{
    if (explanation->is_largest)
        return;
    hf_buffer moment = {0};
    hf_moment_append_spelling(&explanation->source->profile, &explanation->moment, &moment);
    hf_text_printf(command, " --at");
    hf_text_argument(command, hf_buffer_text(&moment));
    command->buffer.failed |= moment.failed;
    hf_buffer_deinit(&moment);
}

/* With the flags that select the same samples. */
static void append_sampled_step(const char *path, const hf_sampled_view *view, hf_text *command)
{
    start_command("tree", path, command);
    for (size_t index = 0; index < view->selection.settings.count; index++) {
        hf_setting setting = view->selection.settings.items[index];
        hf_text_printf(command, " --%s", setting.name);
        if (*setting.value)
            hf_text_argument(command, setting.value);
    }
}

static bool has_owner(const hf_explanation *explanation)
{
    return explanation->owners && explanation->owners->rows.count > 0 && !explanation->causes.dwarfs_snapshot;
}

static void append_owner_step(const char *name, const hf_explanation *explanation, hf_text *command)
{
    start_command(name, explanation->path, command);
    hf_text_argument(command, explanation->owners->rows.items[0].selector);
    append_snapshot_choice(explanation, command);
}

/* 0 unless the program still runs, and can be reached from here. */
static uint64_t pid_to_ask(const hf_explanation *explanation)
{
    const hf_process *running = hf_profile_running(&explanation->source->profile);
    return running ? running->local_pid : 0;
}

static bool is_standing_by(const hf_explanation *explanation)
{
    return pid_to_ask(explanation) && explanation->live.table.total.samples == 0 &&
           hf_profile_has_stood_by(&explanation->source->profile);
}

static void append_memory_step(const hf_explanation *explanation, hf_text *command)
{
    if (has_owner(explanation)) {
        append_owner_step("why", explanation, command);
    } else if (explanation->causes.dwarfs_snapshot) {
        start_command("heap", explanation->path, command);
        append_snapshot_choice(explanation, command);
    } else if (is_standing_by(explanation)) {
        hf_text_printf(command, "holdfast control %" PRIu64 " start", pid_to_ask(explanation));
    } else if (explanation->live.selection.source) {
        append_sampled_step(explanation->path, &explanation->live, command);
    } else if (explanation->source->profile.contents & HF_HAS_TIMELINE) {
        start_command("gc", explanation->path, command);
    }
}

/* The file does not say how the program's arguments were quoted. */
static void append_native_step(const hf_explanation *explanation, hf_text *command)
{
    const hf_profile *profile = &explanation->source->profile;
    const hf_process_parts *parts = &explanation->causes.size.parts;
    if (!hf_process_causes_have(&explanation->causes, HF_PART_C))
        return;
    if (!(profile->contents & HF_HAS_NATIVE)) {
        hf_text_printf(command, "holdfast run --native -- PROGRAM");
        return;
    }
    start_command("tree", explanation->path, command);
    hf_text_printf(command, " --heap native --at peak");
    if (profile->processes.count > 1) {
        hf_text_printf(command, " --process");
        hf_text_argument(command, hf_process_selector(profile, parts->process).text);
    }
}

/* A command is never broken, so that it can be pasted. */
static void append_next_steps(const hf_explanation *explanation, hf_text *text)
{
    const hf_heap *heap = explanation->report.files.heap;
    bool is_c_first = !heap || explanation->causes.size.parts.bytes[HF_PART_C] > heap->total.bytes;
    hf_text commands[6] = {0};
    append_native_step(explanation, &commands[is_c_first ? 0 : 3]);
    append_memory_step(explanation, &commands[1]);
    if (has_owner(explanation))
        append_owner_step("inspect", explanation, &commands[2]);
    else if (!heap && pid_to_ask(explanation))
        hf_text_printf(&commands[2], "holdfast snapshot --pid %" PRIu64, pid_to_ask(explanation));
    if (explanation->cpu.selection.source)
        append_sampled_step(explanation->path, &explanation->cpu, &commands[4]);
    start_command("view", explanation->path, &commands[5]);

    hf_text_printf(text, "\n" NEXT);
    size_t column = strlen(NEXT);
    for (hf_text *command = commands; command < commands + HF_COUNT(commands); command++) {
        hf_buffer *line = &command->buffer;
        if (line->length > 0 && column > strlen(NEXT)) {
            bool fits = column + strlen(BETWEEN_COMMANDS) + line->length <= text->columns;
            hf_text_printf(text, fits ? BETWEEN_COMMANDS : "\n      ");
            column = fits ? column + strlen(BETWEEN_COMMANDS) : strlen(NEXT);
        }
        if (line->length > 0)
            hf_buffer_append(&text->buffer, line->bytes, line->length);
        column += line->length;
        text->buffer.failed |= line->failed;
        hf_buffer_deinit(line);
    }
    hf_text_printf(text, "\n");
}

/* Gives the start of the next. */
static size_t append_sentence(hf_buffer *sentences, size_t start, hf_text *text)
{
    char *sentence = (char *)sentences->bytes + start;
    start += strlen(sentence) + 1;
    hf_text_paragraph(text, sentence);
    return start;
}

static void append_screen(const hf_explanation *explanation, hf_buffer *sentences, size_t opening, hf_text *text)
{
    const hf_sampled_view *cpu = &explanation->cpu;
    bool has_memory = explanation->owners || explanation->live.selection.source;
    size_t next = 0;
    for (size_t count = 0; count < opening; count++)
        next = append_sentence(sentences, next, text);
    if (explanation->causes.dwarfs_snapshot)
        hf_process_parts_text(&explanation->causes.size.parts, text);
    else if (explanation->leaves_out_outside)
        hf_heap_rows_text(&explanation->report, (hf_rows_layout){0}, text);
    else if (explanation->owners)
        hf_heap_tables_text(&explanation->report, (hf_rows_layout){0}, text);
    else
        hf_flat_table_text(has_memory ? &explanation->live.table : &cpu->table, text);
    if (next < sentences->length)
        hf_text_printf(text, "\n");
    while (next < sentences->length)
        next = append_sentence(sentences, next, text);

    if (has_memory && cpu->selection.source) {
        hf_text_printf(text, "\n");
        hf_selection_text(&cpu->selection, cpu->table.total.samples, text);
        hf_flat_table_text(&cpu->table, text);
    }
    append_processes(explanation, text);
    append_next_steps(explanation, text);
}

void hf_explanation_text(const hf_explanation *explanation, hf_text *text)
{
    text->columns = text->columns > 0 ? HF_MIN(text->columns, (unsigned)HF_PARAGRAPH_COLUMNS) : HF_PARAGRAPH_COLUMNS;
    text->wraps = true;
    hf_buffer sentences = {0};
    size_t opening = hf_explanation_sentences(explanation, &sentences);
    if (!sentences.failed)
        append_screen(explanation, &sentences, opening, text);
    text->buffer.failed |= sentences.failed;
    hf_buffer_deinit(&sentences);
}
