#include "recording/options.h"

#include "base/units.h"
#include "os/os.h"

enum {
    NS_PER_SECOND = 1000000000,
    DEFAULT_CPU_FREQUENCY = 1000,
    HIGHEST_CPU_FREQUENCY = 10000,
};

static const double default_rate = 1e-4;
static const double lowest_rate = 1e-9;
static const uint64_t smallest_cap = 1000000;

hf_error *hf_parse_rate(const char *text, double *rate_out)
{
    double rate;
    if (!hf_parse_number(hf_slice_of(text), &rate) || !(rate == 0 || (rate >= lowest_rate && rate <= 1)))
        return hf_error_create(HF_ERROR_USAGE, "\"%s\" is not a rate; give samples per word, from 1e-9 to 1, or 0",
                               text);
    *rate_out = rate;
    return NULL;
}

hf_error *hf_parse_seed(const char *text, uint64_t *seed_out)
{
    if (!hf_slice_to_count(hf_slice_of(text), seed_out))
        return hf_error_create(HF_ERROR_USAGE, "\"%s\" is not a seed; give a whole number such as 1", text);
    return NULL;
}

hf_error *hf_parse_cpu_frequency(const char *text, uint64_t *period_ns_out)
{
    uint64_t frequency;
    if (!hf_slice_to_count(hf_slice_of(text), &frequency) || frequency < 1 || frequency > HIGHEST_CPU_FREQUENCY)
        return hf_error_create(HF_ERROR_USAGE, "\"%s\" is not a frequency; give samples a second, from 1 to %d", text,
                               HIGHEST_CPU_FREQUENCY);
    *period_ns_out = NS_PER_SECOND / frequency;
    return NULL;
}

uint64_t hf_recorder_cpu_period_ns(void)
{
    const char *text = hf_recorder_variable(HF_VARIABLE_CPU_FREQUENCY);
    uint64_t period_ns = NS_PER_SECOND / DEFAULT_CPU_FREQUENCY;
    if (text)
        hf_error_destroy(hf_parse_cpu_frequency(text, &period_ns));
    return period_ns;
}

double hf_recorder_native_rate(void)
{
    const char *text = hf_recorder_variable(HF_VARIABLE_RATE);
    double rate = 0;
    if (text)
        hf_error_destroy(hf_parse_rate(text, &rate));
    return rate > 0 ? rate : default_rate;
}

static hf_error *parse_interval(hf_slice text, hf_snapshot_schedule *schedule)
{
    if (schedule->interval_ns)
        return hf_error_create(HF_ERROR_USAGE, "there can be only one every=");
    if (hf_parse_duration(text, &schedule->interval_ns) && schedule->interval_ns > 0)
        return NULL;
    return hf_error_create(HF_ERROR_USAGE, "\"%.*s\" is not an interval; give one such as every=10s or every=500ms",
                           (int)text.length, text.text);
}

static bool is_function_name(hf_slice word)
{
    return word.length > 0 && word.text[0] >= 'A' && word.text[0] <= 'Z' && memchr(word.text, '.', word.length) &&
           !memchr(word.text, ':', word.length) && !hf_slice_ends_with(word, ".ml");
}

static hf_error *parse_place(hf_slice word, hf_snapshot_schedule *schedule)
{
    if (schedule->place_count == HF_MAX_SNAPSHOT_PLACES)
        return hf_error_create(HF_ERROR_USAGE, "there can be at most %d lines", HF_MAX_SNAPSHOT_PLACES);

    hf_snapshot_place place = {.name = word};
    hf_slice last = word;
    hf_slice count = hf_slice_of("1");
    bool has_line = hf_slice_split_last(word, ':', &place.where, &last);
    hf_slice_split_last(last, '@', &last, &count);
    if (!has_line)
        place.where = last;
    bool is_line = place.where.length > 0 && hf_slice_to_count(last, &place.line) && place.line > 0;
    if ((has_line && !is_line) || !hf_slice_to_count(count, &place.count) || place.count == 0) {
        return hf_error_create(HF_ERROR_USAGE,
                               "\"%.*s\" is not a line; give one such as parser.ml:120, or parser.ml:120@3 for the "
                               "third time there",
                               (int)word.length, word.text);
    }
    schedule->places[schedule->place_count++] = place;
    return NULL;
}

static hf_error *parse_trigger(hf_slice word, hf_snapshot_schedule *schedule)
{
    if (hf_slice_starts_with(word, "every="))
        return parse_interval(hf_slice_from(word, strlen("every=")), schedule);
    if (memchr(word.text, ':', word.length) || is_function_name(word))
        return parse_place(word, schedule);

    if (hf_slice_equals(word, "peak"))
        schedule->at_peak = true;
    else if (hf_slice_equals(word, "exit"))
        schedule->at_exit = true;
    else if (hf_slice_equals(word, "none"))
        return hf_error_create(HF_ERROR_USAGE, "none cannot be combined with another choice");
    else
        return hf_error_create(HF_ERROR_USAGE,
                               "\"%.*s\" is not one of peak, exit, every=10s, FILE.ml:LINE, Module.function and none",
                               (int)word.length, word.text);
    return NULL;
}

hf_error *hf_parse_snapshot_schedule(const char *text, hf_snapshot_schedule *schedule_out)
{
    *schedule_out = (hf_snapshot_schedule){.chosen = true};
    if (strcmp(text, "none") == 0)
        return NULL;
    for (;;) {
        size_t length = strcspn(text, ",");
        HF_TRY(parse_trigger((hf_slice){text, length}, schedule_out));
        if (text[length] == '\0')
            return NULL;
        text += length + 1;
    }
}

hf_error *hf_parse_max_size(const char *text, const hf_snapshot_schedule *schedule, uint64_t *bytes_out)
{
    if (!hf_parse_size(hf_slice_of(text), bytes_out) || *bytes_out < smallest_cap)
        return hf_error_create(HF_ERROR_USAGE, "\"%s\" is not a size of 1MB or more", text);
    if (schedule->at_peak)
        return hf_error_create(
            HF_ERROR_USAGE,
            "the peak may lie in a part that is gone; take snapshots at exit or with every=10m instead");
    return NULL;
}

uint64_t hf_recorder_max_size(void)
{
    const char *text = hf_recorder_variable(HF_VARIABLE_MAX_SIZE);
    uint64_t bytes;
    return text && hf_parse_size(hf_slice_of(text), &bytes) ? bytes : 0;
}

const char *hf_recorder_variable(const char *name)
{
    const char *value = hf_environment(name);
    return value && value[0] ? value : NULL;
}

bool hf_recorder_switch(const char *name)
{
    const char *value = hf_recorder_variable(name);
    return value && strcmp(value, "0") != 0;
}

hf_error *hf_recorder_options_from_variables(hf_recorder_options *options_out)
{
    const char *cap = hf_recorder_variable(HF_VARIABLE_MAX_SIZE);
    bool follows_peak = !cap && !hf_recorder_switch(HF_VARIABLE_STANDBY);
    *options_out = (hf_recorder_options){
        .rate = default_rate,
        .snapshots = {.at_peak = follows_peak, .at_exit = !follows_peak},
        .timeline = hf_recorder_switch(HF_VARIABLE_TIMELINE),
        .collect = !hf_recorder_switch(HF_VARIABLE_NO_COLLECT),
    };
    const char *rate = hf_recorder_variable(HF_VARIABLE_RATE);
    if (rate)
        HF_TRY(hf_error_prefix(hf_parse_rate(rate, &options_out->rate), HF_VARIABLE_RATE));

    const char *seed_text = hf_recorder_variable(HF_VARIABLE_SEED);
    uint64_t seed;
    if (seed_text)
        HF_TRY(hf_error_prefix(hf_parse_seed(seed_text, &seed), HF_VARIABLE_SEED));

    const char *schedule = hf_recorder_variable(HF_VARIABLE_SNAPSHOT);
    if (schedule)
        HF_TRY(hf_error_prefix(hf_parse_snapshot_schedule(schedule, &options_out->snapshots), HF_VARIABLE_SNAPSHOT));
    return hf_recorder_options_check_cap(options_out);
}

hf_error *hf_recorder_options_check_cap(const hf_recorder_options *options)
{
    const char *cap = hf_recorder_variable(HF_VARIABLE_MAX_SIZE);
    uint64_t bytes;
    return cap ? hf_error_prefix(hf_parse_max_size(cap, &options->snapshots, &bytes), HF_VARIABLE_MAX_SIZE) : NULL;
}
