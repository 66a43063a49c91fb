/* Folded stacks: a line is frames from the outermost, joined by semicolons, then a blank and a count of samples. */
#include "formats/format.h"

#include <inttypes.h>

#include "formats/text_frames.h"

enum {
    MILLION = 1000000,
};

typedef struct {
    uint64_t whole;
    uint64_t millionths;
    size_t decimals; /* as written */
} count;

typedef struct {
    hf_input *input;
    bool has_plain_fraction; /* one that cannot be thousands, which tells what the point in "12.000" is */
} stacks_file;

typedef struct {
    hf_source *source;
    const hf_sink *sink;
    hf_text_frames frames;
    hf_u32_vector stack;
    hf_buffer name;
    hf_skipped_lines skipped;
    double total_samples;
    uint64_t parts; /* of a sample, such that every count so far is a whole number of them */
    uint64_t stack_count;
    uint64_t stacks_ending_in_numbers;
} reading;

/* "12" or "12.5". Digits past the sixth decimal are dropped. */
static bool parse_count(hf_slice word, count *count_out)
{
    hf_slice whole = word;
    hf_slice fraction = {"", 0};
    *count_out = (count){0};
    if (hf_slice_split_last(word, '.', &whole, &fraction) && fraction.length == 0)
        return false;
    uint64_t unit = MILLION;
    for (size_t index = 0; index < fraction.length; index++) {
        if (fraction.text[index] < '0' || fraction.text[index] > '9')
            return false;
        unit /= 10;
        count_out->millionths += unit * (uint64_t)(fraction.text[index] - '0');
    }
    count_out->decimals = fraction.length;
    return hf_slice_to_count(whole, &count_out->whole);
}

/* A line of a log may end in a number too, but its start is a date or a time, or its semicolon ends a clause. */
static bool looks_like_prose(hf_slice stack)
{
    size_t digits = 0;
    while (digits < stack.length && strchr("[0123456789", stack.text[digits]))
        digits++;
    bool is_stamped = digits > 1 && digits < stack.length && strchr("-:/", stack.text[digits]);
    const char *semicolon = memchr(stack.text, ';', stack.length);
    return is_stamped || hf_slice_ends_with(stack, ":") || hf_slice_ends_with(stack, "=") ||
           (semicolon && semicolon + 1 < stack.text + stack.length && semicolon[1] == ' ' &&
            memchr(stack.text, ' ', (size_t)(semicolon - stack.text)));
}

static bool is_comment(hf_slice line)
{
    return line.length == 0 || hf_slice_equals(line, "#") || hf_slice_starts_with(line, "# ") ||
           hf_slice_starts_with(line, "##");
}

static bool recognise(hf_cursor bytes)
{
    hf_text_start start;
    if (!hf_text_start_init(&start, bytes))
        return false;

    size_t lines = 0;
    size_t counted = 0;
    size_t joined = 0;
    size_t ended = 0;
    size_t worded = 0;
    hf_slice line;
    for (bool whole; hf_text_start_next(&start, &line, &whole);) {
        if (is_comment(line))
            continue;
        count number;
        bool has_frames = memchr(line.text, ';', line.length);
        bool goes_on = !whole && bytes.end_offset >= HF_SNIFF_BYTES;
        bool has_count = goes_on ? has_frames : parse_count(hf_slice_take_last_word(&line), &number) && line.length;

        /* Without semicolons, only a name of one word tells a frame from a sentence. */
        has_count &= !looks_like_prose(line);
        worded += has_count && !has_frames && memchr(line.text, ' ', line.length);
        lines += has_count || !goes_on;
        counted += has_count;
        joined += has_count && has_frames;
        ended += has_count && whole;
    }
    /* Lines of single frames are told from other text only by having no exception, and from the cut start of
     * perf script's output, such as "shop.exe 42", by a line end. */
    return joined > 0 ? counted * 2 >= lines : ended > 0 && counted == lines && worded * 2 < lines;
}

/* Understands "symbol_[k]" (kernel and similar notes), "module`symbol" and "symbol (file:line)". */
static hf_error *push_frame(reading *read, hf_slice symbol, const hf_lines *lines)
{
    hf_slice before;
    hf_slice after;
    hf_slice position = {"", 0};
    symbol = hf_slice_trim(symbol);
    if (symbol.length > 4 && hf_slice_ends_with(symbol, "]") &&
        hf_slice_starts_with(hf_slice_from(symbol, symbol.length - 4), "_["))
        symbol.length -= 4;
    if (hf_slice_ends_with(symbol, ")") &&
        hf_slice_split_last((hf_slice){symbol.text, symbol.length - 1}, '(', &before, &after) &&
        hf_slice_ends_with(before, " ") && hf_is_source_position(after)) {
        symbol = hf_slice_trim(before);
        position = after;
    }
    if (hf_slice_split_last(symbol, '`', &before, &after) && hf_slice_starts_with(after, "caml"))
        symbol = after;

    /* Our export joins a number at the end of a name to it by a no-break space. */
    if (hf_slice_split_last(symbol, '\xa0', &before, &after) && hf_slice_ends_with(before, "\xc2")) {
        read->name.length = 0;
        hf_buffer_printf(&read->name, "%.*s %.*s", (int)before.length - 1, before.text, (int)after.length, after.text);
        symbol = hf_slice_of(hf_buffer_text(&read->name));
        HF_TRY(hf_buffer_error(&read->name));
    }

    hf_location_id location;
    HF_TRY(hf_text_frames_location(&read->frames, symbol, position, &location));
    return hf_text_stack_push(&read->stack, location, lines);
}

static bool may_be_thousands(count counted)
{
    return counted.decimals == 3 && counted.whole > 0 && counted.whole < 1000;
}

static hf_error *find_plain_fraction(void *context, const hf_lines *lines)
{
    stacks_file *file = context;
    hf_slice line = hf_slice_trim(lines->line);
    count counted;
    file->has_plain_fraction |= !is_comment(line) && parse_count(hf_slice_take_last_word(&line), &counted) &&
                                counted.millionths > 0 && !may_be_thousands(counted);
    return NULL;
}

static hf_error *note_count(reading *read, count counted, const hf_lines *lines)
{
    while (counted.millionths % (MILLION / read->parts))
        read->parts *= 10;
    read->total_samples += (double)counted.whole + (double)counted.millionths / MILLION;
    if (read->total_samples * (double)read->parts > (double)HF_MAX_TEXT_SAMPLES)
        return hf_error_create(HF_ERROR_LIMIT, "the counts up to line %" PRIu64 " add up to over 2^53", lines->number);
    return NULL;
}

static hf_error *read_line(void *context, const hf_lines *lines)
{
    reading *read = context;
    hf_slice line = hf_slice_trim(lines->line);
    hf_cpu_sample sample = {.complete = true};
    if (is_comment(line))
        return NULL;
    count counted;
    const stacks_file *file = read->source->state;
    if (!parse_count(hf_slice_take_last_word(&line), &counted) ||
        (may_be_thousands(counted) && !file->has_plain_fraction)) {
        hf_skipped_lines_add(&read->skipped, lines);
        return NULL;
    }
    HF_TRY(note_count(read, counted, lines));
    sample.samples = counted.whole * read->parts + counted.millionths / (MILLION / read->parts);

    count number;
    hf_slice rest = line;
    read->stack_count++;
    read->stacks_ending_in_numbers += parse_count(hf_slice_take_last_word(&rest), &number) && rest.length;
    if (!read->sink || sample.samples == 0)
        return NULL;

    read->stack.count = 0;
    while (line.length) {
        const char *end = memchr(line.text, ';', line.length);
        size_t length = end ? (size_t)(end - line.text) : line.length;
        HF_TRY(push_frame(read, (hf_slice){line.text, length}, lines));
        line = hf_slice_from(line, length + (end != NULL));
    }
    sample.stack = (hf_stack){read->stack.items, (uint32_t)read->stack.count, 0};
    return read->sink->cpu_sample(read->sink->context, &sample);
}

/* Without a sink, only checks the lines. */
static hf_error *read_lines(hf_source *source, const hf_sink *sink)
{
    reading read = {.source = source, .sink = sink, .frames = {.code = &source->profile.code}};
    read.parts = (uint64_t)HF_MAX(source->profile.cpu_parts_per_sample, 1);
    hf_error *error = hf_lines_read(((const stacks_file *)source->state)->input, read_line, &read);
    hf_text_frames_deinit(&read.frames);
    hf_vector_deinit(&read.stack);
    hf_buffer_deinit(&read.name);
    HF_TRY(error);

    if (read.stack_count > 1 && read.stacks_ending_in_numbers == read.stack_count)
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "each line ends in two numbers, as in a differential profile; give "
                               "the two original files to holdfast diff");
    source->profile.cpu_parts_per_sample = read.parts > 1 ? (double)read.parts : 0;
    hf_skipped_lines_warn(&read.skipped, source,
                          "a stack followed by a number of samples that has no separator of thousands");
    return NULL;
}

static hf_error *read_samples(hf_source *source, const hf_sink *sink)
{
    return sink->cpu_sample ? read_lines(source, sink) : NULL;
}

static hf_error *open_folded(hf_source *source, hf_input *input)
{
    stacks_file *file = source->state;
    file->input = input;
    HF_TRY(hf_lines_read(input, find_plain_fraction, file));
    source->read = read_samples;
    source->profile.contents = HF_HAS_CPU;
    HF_TRY(hf_vector_push(&source->profile.processes, (hf_process){0}));
    HF_TRY(hf_vector_push(&source->profile.threads, (hf_thread){0}));
    return read_lines(source, NULL);
}

const hf_format hf_format_folded = {
    .name = "folded",
    .description = "folded stacks",
    .by_guess = true,
    .state_size = sizeof(stacks_file),
    .recognise = recognise,
    .open = open_folded,
};
