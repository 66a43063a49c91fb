/* GHC's .prof reports, from +RTS -p or -P: totals, a flat table, and then a tree of cost centres, indented by depth.
 *
 * With -P a row has its ticks and bytes. With -p it has only percentages with one decimal, so a sample is a thousandth
 * of the total, and what the rounding has lost gets a row of its own. */
#include "formats/format.h"

#include <inttypes.h>
#include <math.h>

#include "formats/cost_centres.h"
#include "formats/text_frames.h"

enum {
    WHOLE = 1000,   /* in tenths of a percent */
    WORD_BYTES = 4, /* on a 64-bit machine, sizes are multiples of it too */
};

typedef struct {
    uint64_t ticks;
    uint64_t bytes;
} costs;

typedef struct {
    hf_source *source;
    const hf_sink *sink;
    bool awaits_command;
    uint64_t tick_ns;
    costs total;
    bool has_total_bytes;
    bool in_tree;
    bool is_exact;
    costs counted; /* in samples */
    uint64_t rows;
    hf_u32_vector stack;
    hf_buffer name;
    hf_skipped_lines skipped;
} reading;

static bool contains(hf_slice text, const char *part)
{
    for (size_t start = 0; start < text.length; start++) {
        if (hf_slice_starts_with(hf_slice_from(text, start), part))
            return true;
    }
    return false;
}

static bool is_title(hf_slice line)
{
    return contains(line, "Time and Allocation Profiling Report");
}

static bool recognise(hf_cursor bytes)
{
    hf_text_start start;
    hf_slice line;
    bool whole;
    return hf_text_start_init(&start, bytes) && hf_text_start_next(&start, &line, &whole) && is_title(line);
}

/* Passes over the separators in "31,475,344", and reads "99.8" as tenths, with either decimal sign. */
static bool parse_digits(hf_slice word, uint64_t *number_out)
{
    bool has_digit = false;
    *number_out = 0;
    for (size_t index = 0; index < word.length; index++) {
        char character = word.text[index];
        if (character == ',' || character == '.' || character == '(')
            continue;
        if (character < '0' || character > '9' || *number_out > HF_MAX_TEXT_SAMPLES / 10)
            return false;
        *number_out = *number_out * 10 + (uint64_t)(character - '0');
        has_digit = true;
    }
    return has_digit;
}

/* The number in the word before `unit`. */
static bool find_number(hf_slice line, const char *unit, uint64_t *number_out)
{
    hf_slice before = {"", 0};
    for (hf_slice word; (word = hf_slice_take_word(&line)).length; before = word) {
        if (hf_slice_starts_with(word, unit))
            return parse_digits(before, number_out);
    }
    return false;
}

static hf_error *read_heading(reading *read, hf_slice line, const hf_lines *lines)
{
    hf_profile *profile = &read->source->profile;
    hf_process *process = &profile->processes.items[0];
    uint64_t tick_us;
    if (read->awaits_command) {
        read->awaits_command = false;
        HF_TRY(hf_code_intern_name(&profile->code, line, &process->command_line));
        return hf_code_intern_name(&profile->code, hf_slice_take_word(&line), &process->executable);
    }
    read->awaits_command = is_title(line);
    if (hf_slice_starts_with(line, "total time") && find_number(line, "ticks", &read->total.ticks) &&
        find_number(line, "us", &tick_us) && tick_us < UINT32_MAX)
        read->tick_ns = tick_us * 1000;
    if (hf_slice_starts_with(line, "total alloc"))
        read->has_total_bytes = find_number(line, "bytes", &read->total.bytes);
    if (!hf_slice_starts_with(line, "COST CENTRE") || !contains(line, " entries "))
        return NULL;

    if (!read->tick_ns || !read->has_total_bytes)
        return hf_error_create(HF_ERROR_DAMAGED, "the totals of time and allocation are missing before line %" PRIu64,
                               lines->number);
    read->in_tree = true;
    read->is_exact = hf_slice_ends_with(line, "bytes");
    return NULL;
}

static hf_error *deliver(reading *read, costs samples)
{
    const hf_sink *sink = read->sink;
    hf_stack stack = {read->stack.items, (uint32_t)read->stack.count, 0};
    if (samples.ticks > HF_MAX_TEXT_SAMPLES - read->counted.ticks ||
        samples.bytes > HF_MAX_TEXT_SAMPLES - read->counted.bytes)
        return hf_error_create(HF_ERROR_LIMIT, "its ticks or bytes add up to over 2^53");
    read->counted.ticks += samples.ticks;
    read->counted.bytes += samples.bytes;
    if (samples.ticks && sink->cpu_sample)
        HF_TRY(sink->cpu_sample(sink->context,
                                &(hf_cpu_sample){.samples = samples.ticks, .complete = true, .stack = stack}));
    if (!samples.bytes || !sink->allocation)
        return NULL;
    return sink->allocation(sink->context,
                            &(hf_allocation){.id = read->rows, .samples = samples.bytes, .stack = stack});
}

/* Takes a row's figures from its end: number, entries, two percentages of its own and two inherited, ticks, bytes. */
static bool take_costs(const reading *read, hf_slice *row, costs *samples_out)
{
    uint64_t figures[8];
    size_t count = read->is_exact ? 8 : 6;
    for (size_t index = count; index-- > 0;) {
        hf_slice word = hf_slice_take_last_word(row);
        bool is_percentage = index >= 2 && index < 6;
        if (!parse_digits(word, &figures[index]) ||
            (is_percentage && (word.length < 3 || !strchr(".,", word.text[word.length - 2]) || figures[index] > WHOLE)))
            return false;
    }
    if (read->is_exact)
        *samples_out = (costs){figures[6], figures[7] / WORD_BYTES};
    else
        *samples_out = (costs){(uint64_t)llround((double)read->total.ticks * (double)figures[2] / WHOLE), figures[3]};
    return true;
}

static hf_error *read_row(reading *read, hf_slice row, const hf_lines *lines)
{
    size_t depth = (size_t)(row.text - lines->line.text);
    costs samples;
    if (is_title(row))
        return hf_error_create(HF_ERROR_DAMAGED, "a second report starts at line %" PRIu64 "; give each its own file",
                               lines->number);
    if (!take_costs(read, &row, &samples)) {
        hf_skipped_lines_add(&read->skipped, lines);
        return NULL;
    }
    if (depth > read->stack.count || (depth == 0) != (read->rows == 0))
        return hf_error_create(HF_ERROR_DAMAGED, "the indentation of line %" PRIu64 " does not fit the tree above it",
                               lines->number);

    hf_slice label = hf_slice_take_word(&row);
    read->name.length = 0;
    hf_ghc_append_qualified(&read->name, hf_slice_take_word(&row), label);
    hf_slice name = hf_slice_of(hf_buffer_text(&read->name));
    hf_location_id location;
    HF_TRY(hf_buffer_error(&read->name));
    HF_TRY(hf_ghc_intern_location(&read->source->profile.code, name, hf_slice_trim(row), &location));
    read->stack.count = depth;
    read->rows++;
    HF_TRY(hf_text_stack_push(&read->stack, location, lines));
    return deliver(read, samples);
}

static hf_error *read_line(void *context, const hf_lines *lines)
{
    reading *read = context;
    hf_slice line = hf_slice_trim(lines->line);
    if (line.length == 0)
        return NULL;
    return read->in_tree ? read_row(read, line, lines) : read_heading(read, line, lines);
}

static hf_error *deliver_rest(reading *read)
{
    costs whole = {read->total.ticks, read->is_exact ? read->total.bytes / WORD_BYTES : WHOLE};
    if (read->is_exact && (read->counted.ticks < whole.ticks || read->counted.bytes < whole.bytes))
        hf_warn(read->source->warnings, "%s: its rows add up to less than its totals, so it may be cut short",
                read->source->name);
    read->stack.count = 1;
    read->rows++;
    HF_TRY(hf_code_intern_function(&read->source->profile.code, hf_slice_of("<not in the report's rows>"),
                                   read->stack.items));
    return deliver(read, (costs){whole.ticks - HF_MIN(whole.ticks, read->counted.ticks),
                                 whole.bytes - HF_MIN(whole.bytes, read->counted.bytes)});
}

static hf_error *read_report(reading *read)
{
    hf_profile *profile = &read->source->profile;
    HF_TRY(hf_lines_read(read->source->state, read_line, read));
    if (read->rows == 0)
        return hf_error_create(HF_ERROR_DAMAGED, "the report ends before its tree of cost centres");
    hf_skipped_lines_warn(&read->skipped, read->source, "a cost centre and its figures");
    if (!read->is_exact)
        hf_warn(read->source->warnings, "%s: its shares are rounded to 0.1%%; +RTS -P writes exact figures",
                read->source->name);

    profile->cpu_period_ns = read->tick_ns;
    profile->word_size = 8 * WORD_BYTES;
    profile->sample_rate =
        read->is_exact ? 1 : HF_MIN(1, (double)WHOLE * WORD_BYTES / (double)HF_MAX(read->total.bytes, 1));
    return deliver_rest(read);
}

static hf_error *read_samples(hf_source *source, const hf_sink *sink)
{
    reading read = {source, sink};
    hf_error *error = read_report(&read);
    hf_vector_deinit(&read.stack);
    hf_buffer_deinit(&read.name);
    return error;
}

static hf_error *open_report(hf_source *source, hf_input *input)
{
    source->state = input;
    source->read = read_samples;
    source->profile.code.dotted_modules = true;
    source->profile.contents = HF_HAS_CPU | HF_HAS_ALLOCATIONS;
    source->profile.lacks_blocks = true;
    HF_TRY(hf_vector_push(&source->profile.processes, (hf_process){0}));
    HF_TRY(hf_vector_push(&source->profile.threads, (hf_thread){0}));
    return read_samples(source, &(hf_sink){0});
}

const hf_format hf_format_prof = {
    .name = "prof",
    .description = "GHC's .prof reports",
    .recognise = recognise,
    .open = open_report,
};
