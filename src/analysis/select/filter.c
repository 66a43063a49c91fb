#include "analysis/select/filter.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"

static const char *const allocation_settings[] = {"at",       "allocated", "collected", "live",   "live-throughout",
                                                  "lifetime", "size",      "heap",      "domain", NULL};
static const char *const cpu_settings[] = {"during", "thread", NULL};

struct hf_thread_choice {
    hf_u64_vector numbers;
    hf_vector(hf_pattern *) names;

    /* By thread. Filled in as they are met, since a profile's threads are only all known after a reading. */
    hf_vector(uint8_t) verdicts;
};

enum {
    UNTRIED,
    REFUSED,
    CHOSEN
};

static const char *first_given(const hf_settings *settings, const char *const *names)
{
    while (*names && !hf_settings_get(settings, *names))
        names++;
    return *names;
}

static hf_error *check_kind(const hf_settings *settings, const hf_source *source, hf_measure measure)
{
    bool cpu = measure == HF_MEASURE_CPU;
    const char *misplaced = first_given(settings, cpu ? allocation_settings : cpu_settings);
    if (misplaced && cpu)
        return hf_error_create(HF_ERROR_USAGE, "--%s is for allocations; with --cpu, use --during and --thread",
                               misplaced);
    if (misplaced)
        return hf_error_create(HF_ERROR_USAGE, "--%s needs --cpu; for allocations, use --allocated and --domain",
                               misplaced);

    const hf_profile *profile = &source->profile;
    if (measure == HF_MEASURE_NATIVE && hf_settings_get(settings, "domain"))
        return hf_error_create(HF_ERROR_USAGE, "--domain does not go with --heap native: C's blocks have none");
    if (measure == HF_MEASURE_NATIVE && !hf_profile_has(profile, measure))
        return hf_error_create(
            HF_ERROR_ABSENT, "%s has no samples of C's memory; record them with `holdfast run --native`", source->name);
    if (profile->lacks_blocks && first_given(settings, allocation_settings))
        return hf_error_create(HF_ERROR_ABSENT, "%s has only the total that each stack allocated, so --%s cannot apply",
                               source->name, first_given(settings, allocation_settings));
    if (hf_profile_has(profile, measure))
        return NULL;
    if (cpu)
        return hf_error_create(HF_ERROR_ABSENT, "%s has no CPU samples", source->name);

    const char *advice = "`holdfast info` says what it holds";
    if (profile->contents & HF_HAS_TIMELINE)
        advice = "`holdfast gc` shows its collections";
    if (profile->snapshots.count)
        advice = "`holdfast heap` shows its snapshots";
    if (profile->contents & HF_HAS_NATIVE)
        advice = "add --heap native for C's memory";
    if (profile->contents & HF_HAS_CPU)
        advice = "add --cpu for its CPU samples";
    return hf_error_create(HF_ERROR_ABSENT, "%s has no allocation samples; %s", source->name, advice);
}

/* A census says what was in the heap, and nothing of when it came or went. */
static hf_error *restrict_to_census(const hf_settings *settings, const hf_source *source, hf_filter *filter)
{
    const char *live = hf_settings_get(settings, "live");
    bool wants_all = live && strcmp(live, "..") == 0;
    for (const char *const *name = allocation_settings + 1; *name; name++) {
        if (hf_settings_get(settings, *name) && !(wants_all && strcmp(*name, "live") == 0))
            return hf_error_create(
                HF_ERROR_ABSENT,
                "%s has censuses of the heap, not allocations, so --%s cannot apply; choose one with --at",
                source->name, *name);
    }
    if (filter->at.kind == HF_MOMENT_NONE && !wants_all)
        filter->at.kind = HF_MOMENT_PEAK;
    return NULL;
}

static hf_error *split_range(const char *name, const char *text, const char *example, hf_slice *from, hf_slice *to)
{
    const char *dots = strstr(text, "..");
    if (!dots)
        return hf_error_create(HF_ERROR_USAGE, "--%s takes a range such as %s, not \"%s\"", name, example, text);
    *from = (hf_slice){text, (size_t)(dots - text)};
    *to = hf_slice_of(dots + 2);
    return NULL;
}

static hf_error *backward_range(const char *name, const char *text)
{
    return hf_error_create(HF_ERROR_USAGE, "--%s: the range \"%s\" ends before it starts", name, text);
}

static hf_error *parse_range(const hf_settings *settings, const char *name, bool (*parse)(hf_slice, uint64_t *),
                             const char *example, hf_range *range)
{
    *range = (hf_range){0, UINT64_MAX};
    const char *text = hf_settings_get(settings, name);
    if (!text)
        return NULL;

    hf_slice from = {0};
    hf_slice to = {0};
    HF_TRY(split_range(name, text, example, &from, &to));
    if ((from.length && !parse(from, &range->least)) || (to.length && !parse(to, &range->most)))
        return hf_error_create(HF_ERROR_USAGE, "--%s: cannot read \"%s\"; write it like %s", name, text, example);
    return range->least <= range->most ? NULL : backward_range(name, text);
}

hf_error *hf_size_range_parse(const hf_settings *settings, hf_range *range)
{
    return parse_range(settings, "size", hf_parse_size, "16..64, ..1kB or 1MB..", range);
}

static hf_error *parse_range_end(const hf_source *source, const hf_filter *filter, hf_slice text, hf_moment *moment)
{
    if (text.length == 0)
        return NULL;

    char *copy = hf_duplicate(text.text, text.length);
    hf_error *error = copy ? hf_moment_parse(source, &filter->processes, copy, moment) : &hf_out_of_memory;
    hf_free(copy);
    return error;
}

static hf_error *parse_moments(const hf_settings *settings, const char *name, const hf_source *source,
                               const hf_filter *filter, hf_moment_range *range)
{
    const char *text = hf_settings_get(settings, name);
    if (!text)
        return NULL;

    hf_slice from = {0};
    hf_slice to = {0};
    range->given = true;
    HF_TRY(split_range(name, text, "1s..2.5s, ..peak or MARK..", &from, &to));
    HF_TRY(parse_range_end(source, filter, from, &range->from));
    HF_TRY(parse_range_end(source, filter, to, &range->to));
    bool are_timed = range->from.kind >= HF_MOMENT_TIME && range->to.kind >= HF_MOMENT_TIME;
    return are_timed && range->from.time > range->to.time ? backward_range(name, text) : NULL;
}

static hf_error *add_heap(hf_slice text, unsigned *heaps)
{
    /* In the order of hf_sample_flags. */
    static const char *const names[] = {"minor", "major", "external", "native", "promoted", NULL};
    char *copy = hf_duplicate(text.text, text.length);
    if (!copy)
        return &hf_out_of_memory;

    hf_setting setting = {"heap", copy};
    unsigned choice = 0;
    hf_error *error = hf_settings_choice(&(hf_settings){&setting, 1, 1}, "heap", names, &choice);
    *heaps |= 1u << choice;
    hf_free(copy);
    return error;
}

static hf_error *parse_heaps(const hf_settings *settings, unsigned *heaps)
{
    const char *text;
    for (size_t position = 0; (text = hf_settings_next(settings, "heap", &position));) {
        do {
            size_t length = strcspn(text, ",");
            HF_TRY(add_heap((hf_slice){text, length}, heaps));
            text += length;
        } while (*text++);
    }
    return NULL;
}

static hf_error *choose_measure(const hf_settings *settings, hf_filter *filter)
{
    filter->measure = hf_settings_get(settings, "cpu") ? HF_MEASURE_CPU : hf_profile_memory_measure(filter->profile);
    if (filter->measure == HF_MEASURE_CPU)
        return NULL;
    HF_TRY(parse_heaps(settings, &filter->heaps));
    if (!(filter->heaps & HF_SAMPLE_NATIVE))
        return NULL;
    if (filter->heaps != HF_SAMPLE_NATIVE)
        return hf_error_create(HF_ERROR_USAGE, "--heap native is a measure of its own, and goes with no other heap");
    filter->measure = HF_MEASURE_NATIVE;
    filter->heaps = 0;
    return NULL;
}

static hf_error *add_thread(const char *text, hf_measure measure, struct hf_thread_choice *choice)
{
    if (*text && !text[strspn(text, "0123456789")])
        return hf_vector_push(&choice->numbers, strtoull(text, NULL, 10));
    if (measure != HF_MEASURE_CPU)
        return hf_error_create(HF_ERROR_USAGE, "--domain takes a domain's number, not \"%s\"", text);

    HF_TRY(hf_vector_push(&choice->names, NULL));
    return hf_error_prefix(hf_pattern_create(text, &choice->names.items[choice->names.count - 1]), "--thread");
}

static hf_error *parse_threads(const hf_settings *settings, hf_filter *filter)
{
    const char *name = filter->measure == HF_MEASURE_CPU ? "thread" : "domain";
    if (!hf_settings_get(settings, name))
        return NULL;
    filter->threads = hf_new(struct hf_thread_choice);
    if (!filter->threads)
        return &hf_out_of_memory;

    const char *text;
    for (size_t position = 0; (text = hf_settings_next(settings, name, &position));)
        HF_TRY(add_thread(text, filter->measure, filter->threads));
    return NULL;
}

static void destroy_threads(struct hf_thread_choice *choice)
{
    if (!choice)
        return;
    for (size_t index = 0; index < choice->names.count; index++)
        hf_pattern_destroy(choice->names.items[index]);
    hf_vector_deinit(&choice->names);
    hf_vector_deinit(&choice->numbers);
    hf_vector_deinit(&choice->verdicts);
    hf_free(choice);
}

static hf_error *parse_times(const hf_settings *settings, const hf_source *source, hf_filter *filter)
{
    const char *at = hf_settings_get(settings, "at");
    if (at)
        HF_TRY(hf_moment_parse(source, &filter->processes, at, &filter->at));

    const char *collected = hf_settings_get(settings, "collected");
    filter->never_collected = collected && strcmp(collected, "never") == 0;
    if (!filter->never_collected)
        HF_TRY(parse_moments(settings, "collected", source, filter, &filter->collected));
    HF_TRY(parse_moments(settings, filter->measure == HF_MEASURE_CPU ? "during" : "allocated", source, filter,
                         &filter->started));
    HF_TRY(parse_moments(settings, "live", source, filter, &filter->live));
    return parse_moments(settings, "live-throughout", source, filter, &filter->live_throughout);
}

hf_error *hf_filter_parse(const hf_settings *settings, const hf_source *source, hf_filter *filter)
{
    filter->profile = &source->profile;
    HF_TRY(choose_measure(settings, filter));
    HF_TRY(check_kind(settings, source, filter->measure));
    HF_TRY(hf_frame_filter_parse(settings, &filter->frames));
    HF_TRY(hf_process_set_parse(settings, source, &filter->processes));
    HF_TRY(parse_times(settings, source, filter));
    HF_TRY(parse_range(settings, "lifetime", hf_parse_duration, "1ms..2s, ..1ms or 2s..", &filter->lifetime));
    HF_TRY(hf_size_range_parse(settings, &filter->size));
    HF_TRY(parse_threads(settings, filter));

    filter->narrows = filter->frames.drops_stacks || filter->processes.chosen;
    if (filter->measure == HF_MEASURE_CENSUS)
        return restrict_to_census(settings, source, filter);
    const char *given =
        first_given(settings, filter->measure == HF_MEASURE_CPU ? cpu_settings : allocation_settings + 1);
    filter->narrows |= given && !(filter->measure == HF_MEASURE_NATIVE && strcmp(given, "heap") == 0);
    return NULL;
}

void hf_filter_deinit(hf_filter *filter)
{
    hf_frame_filter_deinit(&filter->frames);
    hf_process_set_deinit(&filter->processes);
    destroy_threads(filter->threads);
    filter->threads = NULL;
}

static bool range_mentions_peak(const hf_moment_range *range)
{
    return range->from.kind == HF_MOMENT_PEAK || range->to.kind == HF_MOMENT_PEAK;
}

bool hf_filter_mentions_peak(const hf_filter *filter)
{
    return filter->at.kind == HF_MOMENT_PEAK || range_mentions_peak(&filter->started) ||
           range_mentions_peak(&filter->collected) || range_mentions_peak(&filter->live) ||
           range_mentions_peak(&filter->live_throughout);
}

static bool has_number(const struct hf_thread_choice *choice, uint64_t number)
{
    for (size_t index = 0; index < choice->numbers.count; index++) {
        if (choice->numbers.items[index] == number)
            return true;
    }
    return false;
}

/* A pattern that gives up on a thread's name does not match it. */
static bool has_name(const struct hf_thread_choice *choice, const char *name)
{
    bool matched = false;
    for (size_t index = 0; !matched && index < choice->names.count; index++)
        hf_error_destroy(hf_pattern_match(choice->names.items[index], name, &matched));
    return matched;
}

bool hf_filter_has_thread(const hf_filter *filter, uint32_t thread)
{
    struct hf_thread_choice *choice = filter->threads;
    if (filter->measure != HF_MEASURE_CPU || thread >= filter->profile->threads.count)
        return has_number(choice, thread);
    if (thread < choice->verdicts.count && choice->verdicts.items[thread] != UNTRIED)
        return choice->verdicts.items[thread] == CHOSEN;

    const hf_thread *described = &filter->profile->threads.items[thread];
    bool is_chosen =
        has_number(choice, described->id) || has_name(choice, hf_code_name(&filter->profile->code, described->name));
    if (!hf_vector_extend(&choice->verdicts, (size_t)thread + 1))
        choice->verdicts.items[thread] = is_chosen ? CHOSEN : REFUSED;
    return is_chosen;
}
