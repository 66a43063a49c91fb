#include "analysis/select/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/spelling.h"

/* Far above what a sensible pattern needs for one name. */
enum {
    MAX_MATCH_STEPS = 200000
};

struct hf_pattern {
    char *expression;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    hf_buffer dotted;
};

static hf_error *compile(hf_pattern *pattern, const char *expression)
{
    pattern->expression = hf_duplicate(expression, strlen(expression));
    pattern->match = pcre2_match_data_create(1, NULL);
    pattern->limits = pcre2_match_context_create(NULL);
    if (!pattern->expression || !pattern->match || !pattern->limits)
        return &hf_out_of_memory;
    pcre2_set_match_limit(pattern->limits, MAX_MATCH_STEPS);

    int problem;
    PCRE2_SIZE position;
    pattern->code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, 0, &problem, &position, NULL);
    if (pattern->code)
        return NULL;

    PCRE2_UCHAR message[160];
    pcre2_get_error_message(problem, message, sizeof message);
    return hf_error_create(
        HF_ERROR_USAGE,
        "\"%s\" is not a regular expression: %s at character %zu; put \\Q in front to take it literally", expression,
        (const char *)message, (size_t)position);
}

hf_error *hf_pattern_create(const char *expression, hf_pattern **pattern_out)
{
    hf_pattern *pattern = hf_new(hf_pattern);
    hf_error *error = pattern ? compile(pattern, expression) : &hf_out_of_memory;
    if (error) {
        hf_pattern_destroy(pattern);
        return error;
    }
    *pattern_out = pattern;
    return NULL;
}

void hf_pattern_destroy(hf_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_code_free(pattern->code);
    pcre2_match_data_free(pattern->match);
    pcre2_match_context_free(pattern->limits);
    hf_buffer_deinit(&pattern->dotted);
    hf_free(pattern->expression);
    hf_free(pattern);
}

static hf_error *match_spelling(hf_pattern *pattern, const char *name, bool *matched_out)
{
    *matched_out = strcmp(name, pattern->expression) == 0;
    if (*matched_out)
        return NULL;

    int result =
        pcre2_match(pattern->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, pattern->match, pattern->limits);
    *matched_out = result >= 0;
    if (result >= 0 || result == PCRE2_ERROR_NOMATCH)
        return NULL;
    return hf_error_create(HF_ERROR_USAGE, "the pattern \"%s\" takes too long to match; avoid nested repetition",
                           pattern->expression);
}

hf_error *hf_pattern_match(hf_pattern *pattern, const char *name, bool *matched_out)
{
    HF_TRY(match_spelling(pattern, name, matched_out));
    if (!*matched_out && hf_source_spelling(name) != name)
        HF_TRY(match_spelling(pattern, hf_source_spelling(name), matched_out));
    const char *separator = strstr(name, "__");
    if (*matched_out || !separator)
        return NULL;

    pattern->dotted.length = 0;
    for (; separator; separator = strstr(name, "__")) {
        hf_buffer_append(&pattern->dotted, name, (size_t)(separator - name));
        hf_buffer_u8(&pattern->dotted, '.');
        name = separator + 2;
    }
    hf_buffer_append_text(&pattern->dotted, name);
    const char *dotted = hf_buffer_text(&pattern->dotted);
    HF_TRY(hf_buffer_error(&pattern->dotted));
    return match_spelling(pattern, dotted, matched_out);
}
