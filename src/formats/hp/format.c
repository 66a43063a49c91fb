/* GHC's .hp heap profiles: four lines of heading, then censuses of "LABEL BYTES" between BEGIN_SAMPLE and END_SAMPLE.
 */
#include "formats/format.h"

#include <inttypes.h>

#include "base/units.h"
#include "formats/census.h"
#include "formats/cost_centres.h"
#include "formats/text_frames.h"

#define MAX_SECONDS 4e9

typedef struct {
    hf_source *source;
    bool is_opening; /* the first reading also fills in the profile */
    hf_census_builder census;
    uint64_t begin_line;

    /* GHC ends a file with an empty census that measures nothing, so an empty one counts only if another follows. */
    bool holds_empty;
    hf_skipped_lines skipped;
} reading;

static bool recognise(hf_cursor bytes)
{
    hf_text_start start;
    hf_slice line;
    bool whole;
    if (!hf_text_start_init(&start, bytes) || !hf_text_start_next(&start, &line, &whole))
        return false;
    return hf_slice_equals(hf_slice_take_word(&line), "JOB") && hf_slice_starts_with(hf_slice_trim(line), "\"");
}

/* The runtime prints times in the program's locale, so the decimal sign may be a comma. */
static bool parse_time(hf_slice text, uint64_t *time_out)
{
    char plain[64];
    if (text.length >= sizeof plain)
        return false;
    for (size_t index = 0; index < text.length; index++)
        plain[index] = (char)(text.text[index] == ',' ? '.' : text.text[index]);

    double seconds;
    if (!hf_parse_number((hf_slice){plain, text.length}, &seconds) || !(seconds >= 0 && seconds < MAX_SECONDS))
        return false;
    *time_out = (uint64_t)(seconds * 1e9 + 0.5);
    return true;
}

static hf_slice unquoted(hf_slice text)
{
    bool is_quoted = text.length >= 2 && hf_slice_starts_with(text, "\"") && hf_slice_ends_with(text, "\"");
    return is_quoted ? (hf_slice){text.text + 1, text.length - 2} : text;
}

static hf_error *check_unit(hf_slice given, const char *expected, const hf_lines *lines)
{
    if (hf_slice_equals(unquoted(given), expected))
        return NULL;
    return hf_error_create(HF_ERROR_UNRECOGNISED, "line %" PRIu64 " gives the unit %.*s, and only \"%s\" can be read",
                           lines->number, (int)HF_MIN(given.length, (size_t)40), given.text, expected);
}

/* Only a build for profiling lists the runtime's options. A longer one, such as -hcMain, restricts the census. */
static const char *bands_of(hf_slice job)
{
    const char *bands = "band";
    bool in_options = false;
    for (hf_slice word; (word = hf_slice_take_word(&job)).length;) {
        in_options = hf_slice_equals(word, "+RTS") || (in_options && !hf_slice_equals(word, "-RTS"));
        if (in_options && hf_slice_starts_with(word, "-h") && word.length <= 3)
            bands = word.length == 3 ? hf_ghc_census_bands(word.text[2]) : NULL;
    }
    return bands;
}

static hf_error *read_job(reading *read, hf_slice job, const hf_lines *lines)
{
    if (read->begin_line)
        return hf_error_create(HF_ERROR_DAMAGED, "a second profile starts at line %" PRIu64 "; give each its own file",
                               lines->number);
    if (!read->is_opening)
        return NULL;

    hf_profile *profile = &read->source->profile;
    job = unquoted(job);
    profile->census_bands = bands_of(job);
    HF_TRY(hf_code_intern_name(&profile->code, job, &profile->processes.items[0].command_line));
    return hf_code_intern_name(&profile->code, hf_slice_take_word(&job), &profile->processes.items[0].executable);
}

static hf_error *add_mark(reading *read, uint64_t time)
{
    hf_profile *profile = &read->source->profile;
    hf_mark mark = {.time =
                        HF_MAX(time, profile->marks.count ? profile->marks.items[profile->marks.count - 1].time : 0)};
    HF_TRY(hf_code_intern_name(&profile->code, hf_slice_of("mark"), &mark.name));
    return hf_vector_push(&profile->marks, mark);
}

static void drop_unfinished(reading *read)
{
    if (read->census.is_open)
        hf_warn(read->source->warnings, "%s: the census that starts at line %" PRIu64 " has no END_SAMPLE; left it out",
                read->source->name, read->begin_line);
}

static hf_error *begin_census(reading *read, hf_slice text, const hf_lines *lines)
{
    uint64_t time = read->census.time;
    if (!parse_time(text, &time) && !lines->unterminated)
        return hf_error_create(HF_ERROR_DAMAGED, "line %" PRIu64 " has \"%.*s\" for a time in seconds", lines->number,
                               (int)HF_MIN(text.length, (size_t)40), text.text);
    if (time < read->census.time && !lines->unterminated)
        hf_warn(read->source->warnings, "%s: its clock goes backwards; such a census takes the time of the one before",
                read->source->name);

    drop_unfinished(read);
    if (read->holds_empty)
        HF_TRY(hf_census_deliver(&read->census));
    read->holds_empty = false;
    hf_census_begin(&read->census, time);
    read->begin_line = lines->number;
    return NULL;
}

static hf_error *end_census(reading *read)
{
    read->holds_empty = read->census.bands.count == 0;
    read->census.is_open = false;
    return read->holds_empty ? NULL : hf_census_deliver(&read->census);
}

/* GHC puts a tab before the number. Other writers use blanks, which a label may have too. */
static hf_error *read_band(reading *read, hf_slice line, const hf_lines *lines)
{
    hf_slice label = line;
    hf_slice number;
    if (!hf_slice_split_last(lines->line, '\t', &label, &number) || hf_slice_trim(number).length == 0 ||
        hf_slice_trim(number).length == line.length) {
        label = line;
        number = hf_slice_take_last_word(&label);
    }

    uint64_t bytes;
    if (hf_slice_to_count(hf_slice_trim(number), &bytes))
        return hf_census_add_label(&read->census, hf_slice_trim(label), bytes);
    if (!lines->unterminated)
        hf_skipped_lines_add(&read->skipped, lines);
    return NULL;
}

static hf_error *read_line(void *context, const hf_lines *lines)
{
    reading *read = context;
    hf_slice line = hf_slice_trim(lines->line);
    hf_slice value = line;
    hf_slice keyword = hf_slice_take_word(&value);
    value = hf_slice_trim(value);
    if (line.length == 0)
        return NULL;
    if (hf_slice_equals(keyword, "BEGIN_SAMPLE"))
        return begin_census(read, value, lines);
    if (read->census.is_open)
        return hf_slice_equals(keyword, "END_SAMPLE") ? end_census(read) : read_band(read, line, lines);

    uint64_t time;
    if (hf_slice_equals(keyword, "JOB"))
        return read_job(read, value, lines);
    if (hf_slice_equals(keyword, "SAMPLE_UNIT") && !lines->unterminated)
        return check_unit(value, "seconds", lines);
    if (hf_slice_equals(keyword, "VALUE_UNIT") && !lines->unterminated)
        return check_unit(value, "bytes", lines);
    if (hf_slice_equals(keyword, "MARK") && parse_time(value, &time))
        return read->is_opening ? add_mark(read, time) : NULL;
    if (!hf_slice_equals(keyword, "DATE"))
        hf_skipped_lines_add(&read->skipped, lines);
    return NULL;
}

static hf_error *read_lines(hf_source *source, const hf_sink *sink, bool is_opening)
{
    reading read = {.source = source, .is_opening = is_opening, .census = {source, sink}};
    hf_error *error = hf_lines_read(source->state, read_line, &read);
    if (!error) {
        drop_unfinished(&read);
        hf_skipped_lines_warn(&read.skipped, source, "a heading, or a label and its bytes inside a sample");
    }
    if (!error && !read.census.has_delivered_bands)
        hf_warn(source->warnings, "%s: it has no census of the heap; a short run needs a smaller +RTS -i",
                source->name);
    hf_census_deinit(&read.census);
    return error;
}

static hf_error *read_censuses(hf_source *source, const hf_sink *sink)
{
    return sink->census ? read_lines(source, sink, false) : NULL;
}

static hf_error *open_profile(hf_source *source, hf_input *input)
{
    source->state = input;
    source->read = read_censuses;
    source->profile.code.dotted_modules = true;
    source->profile.contents = HF_HAS_CENSUS;
    HF_TRY(hf_vector_push(&source->profile.processes, (hf_process){0}));
    return read_lines(source, &(hf_sink){0}, true);
}

const hf_format hf_format_hp = {
    .name = "hp",
    .description = "GHC's .hp heap profiles",
    .recognise = recognise,
    .open = open_profile,
};
