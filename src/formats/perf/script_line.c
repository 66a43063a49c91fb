#include "formats/perf/script_line.h"

#include "base/units.h"
#include "formats/text_frames.h"

static bool parse_id(hf_slice word, uint64_t *id_out)
{
    *id_out = 0;
    return hf_slice_equals(word, "-1") || hf_slice_to_count(word, id_out);
}

static bool parse_ids(hf_slice word, hf_perf_header *header)
{
    hf_slice pid;
    hf_slice tid = word;
    if (hf_slice_split_last(word, '/', &pid, &tid) && !parse_id(pid, &header->pid))
        return false;
    return parse_id(tid, &header->tid);
}

/* "1855.209636:" */
static bool parse_time(hf_slice word, uint64_t *time_out)
{
    char text[32];
    if (word.length < 4 || word.length >= sizeof text || word.text[0] < '0' || word.text[0] > '9' ||
        !hf_slice_ends_with(word, ":"))
        return false;
    memcpy(text, word.text, word.length);
    text[word.length - 1] = 's';
    char *comma = memchr(text, ',', word.length);
    if (comma)
        *comma = '.';
    return memchr(text, '.', word.length) && hf_parse_duration((hf_slice){text, word.length}, time_out) &&
           !(*time_out >> 62);
}

/* What follows the ids. */
static bool parse_fields(hf_slice rest, hf_perf_header *header)
{
    hf_slice word = hf_slice_take_word(&rest);
    header->rest = rest;
    if (hf_slice_starts_with(word, "[") && hf_slice_ends_with(word, "]"))
        word = hf_slice_take_word(&rest);

    bool timed = parse_time(word, &header->time);
    if (timed) {
        header->rest = rest;
        word = hf_slice_take_word(&rest);
    }
    if (hf_slice_to_count(word, &header->period))
        word = hf_slice_take_word(&rest);
    if (word.length < 2 || !hf_slice_ends_with(word, ":") || word.text[0] < 'A') {
        header->period = 0;
        return timed;
    }
    header->event = (hf_slice){word.text, word.length - 1};
    header->rest = rest;
    return true;
}

bool hf_perf_parse_header(hf_slice line, hf_perf_header *header_out)
{
    /* The kernel keeps 15 bytes of a command, which may hold blanks and numbers: the ids are the last that fit. */
    enum {
        MAX_COMMAND_BYTES = 64
    };
    line = hf_slice_trim(line);
    hf_slice rest = line;
    hf_slice_take_word(&rest);
    bool found = false;
    while (rest.length && rest.text - line.text < MAX_COMMAND_BYTES) {
        hf_perf_header header = {.command = hf_slice_trim((hf_slice){line.text, (size_t)(rest.text - line.text)}),
                                 .event = {"", 0}};
        hf_slice word = hf_slice_take_word(&rest);
        if (hf_slice_ends_with(word, ":") && found)
            break;
        if (parse_ids(word, &header) && parse_fields(rest, &header) && (!found || header.time)) {
            *header_out = header;
            found = true;
        }
    }
    return found;
}

static bool is_address(hf_slice word)
{
    for (size_t index = 0; index < word.length; index++) {
        char letter = word.text[index];
        if (!(letter >= '0' && letter <= '9') && !(letter >= 'a' && letter <= 'f'))
            return false;
    }
    return word.length > 0 && word.length <= 16;
}

/* Removes a last " (...)", whose parentheses may nest, and returns what is inside. */
static hf_slice take_object(hf_slice *line)
{
    size_t depth = 0;
    for (size_t index = line->length; hf_slice_ends_with(*line, ")") && index-- > 0;) {
        depth += line->text[index] == ')';
        if (line->text[index] != '(' || --depth > 0)
            continue;
        if (index > 0 && !hf_is_blank(line->text[index - 1]))
            break;
        hf_slice object = {line->text + index + 1, line->length - index - 2};
        *line = hf_slice_trim((hf_slice){line->text, index});
        return object;
    }
    return (hf_slice){"", 0};
}

bool hf_perf_parse_frame(hf_slice line, hf_perf_frame *frame_out)
{
    if (!is_address(hf_slice_take_word(&line)))
        return false;

    hf_slice folder;
    hf_slice object = take_object(&line);
    hf_slice_split_last(object, '/', &folder, &object);
    *frame_out = (hf_perf_frame){line, object};
    if (hf_slice_starts_with(line, "[unknown]"))
        frame_out->symbol.length = 0;
    if (hf_slice_equals(object, "[unknown]"))
        frame_out->object.length = 0;
    return true;
}

bool hf_perf_parse_position(hf_slice line, hf_slice *position_out)
{
    line = hf_slice_trim(line);
    take_object(&line);
    *position_out = hf_is_source_position(line) ? line : (hf_slice){"", 0};
    return position_out->length || (hf_slice_ends_with(line, "]") && !memchr(line.text, ' ', line.length));
}
