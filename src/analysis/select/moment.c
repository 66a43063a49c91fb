#include "analysis/select/moment.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/suggest.h"
#include "base/units.h"

enum {
    MAX_LISTED = 12
};

static hf_string_id name_id(const hf_profile *profile, hf_moment moment)
{
    return moment.kind == HF_MOMENT_MARK ? profile->marks.items[moment.index].name
                                         : profile->snapshots.items[moment.index].name;
}

const char *hf_moment_name(const hf_profile *profile, hf_moment moment)
{
    return hf_code_name(&profile->code, name_id(profile, moment));
}

uint32_t hf_moment_process(const hf_profile *profile, hf_moment moment)
{
    return moment.kind == HF_MOMENT_MARK ? profile->marks.items[moment.index].process
                                         : profile->snapshots.items[moment.index].process;
}

/* The moments that mean the same in every file; otherwise HF_MOMENT_NONE. */
static hf_moment parse_unnamed(const char *text)
{
    uint64_t time;
    if (strcmp(text, "peak") == 0)
        return (hf_moment){HF_MOMENT_PEAK};
    if (strcmp(text, "end") == 0)
        return (hf_moment){HF_MOMENT_END};
    if (hf_parse_duration(hf_slice_of(text), &time))
        return (hf_moment){HF_MOMENT_TIME, time};
    return (hf_moment){HF_MOMENT_NONE};
}

static int compare_named(const void *first_item, const void *second_item)
{
    const hf_moment *first = &((const hf_named_moment *)first_item)->moment;
    const hf_moment *second = &((const hf_named_moment *)second_item)->moment;
    if (first->time != second->time)
        return HF_COMPARE(first->time, second->time);
    return first->kind != second->kind ? HF_COMPARE(first->kind, second->kind)
                                       : HF_COMPARE(first->index, second->index);
}

static hf_error *number_repeats(const hf_profile *profile, hf_named_moments *list)
{
    size_t *counts = hf_array_new(size_t, hf_strings_count(&profile->code.names));
    if (!counts)
        return &hf_out_of_memory;

    for (size_t index = 0; index < list->count; index++)
        list->items[index].repeat = ++counts[name_id(profile, list->items[index].moment)];
    for (size_t index = 0; index < list->count; index++) {
        hf_named_moment *named = &list->items[index];
        const char *name = hf_moment_name(profile, named->moment);
        named->needs_number = counts[name_id(profile, named->moment)] > 1 || !*name || strchr(name, '#') ||
                              parse_unnamed(name).kind != HF_MOMENT_NONE;
    }
    hf_free(counts);
    return NULL;
}

hf_error *hf_named_moments_list(const hf_profile *profile, const hf_process_set *processes, hf_named_moments *list)
{
    for (size_t index = 0; index < profile->marks.count; index++) {
        const hf_mark *mark = &profile->marks.items[index];
        if (hf_process_set_has(processes, mark->process))
            HF_TRY(hf_vector_push(list, (hf_named_moment){{HF_MOMENT_MARK, mark->time, index}}));
    }
    for (size_t index = 0; index < profile->snapshots.count; index++) {
        const hf_snapshot_entry *snapshot = &profile->snapshots.items[index];
        if (hf_process_set_has(processes, snapshot->process))
            HF_TRY(hf_vector_push(list, (hf_named_moment){{HF_MOMENT_SNAPSHOT, snapshot->time, index}}));
    }
    hf_vector_sort(list, compare_named);
    return number_repeats(profile, list);
}

static hf_error *unknown_name(const hf_source *source, const hf_named_moments *list, const char *text)
{
    double number;
    if (hf_parse_number(hf_slice_of(text), &number) && number > 0)
        return hf_error_create(HF_ERROR_USAGE, "the time \"%s\" needs a unit, as in %ss or %sms", text, text, text);

    hf_suggestion suggestion = hf_suggestion_start(text);
    hf_suggestion_consider(&suggestion, "peak");
    hf_suggestion_consider(&suggestion, "end");
    hf_buffer advice = {0};
    size_t names = 0;
    for (size_t index = 0; index < list->count; index++) {
        if (list->items[index].repeat > 1)
            continue;
        const char *name = hf_moment_name(&source->profile, list->items[index].moment);
        hf_suggestion_consider(&suggestion, name);
        if (names++ < MAX_LISTED)
            hf_buffer_printf(&advice, "%s%s", names == 1 ? "it has: " : ", ", name);
    }
    if (names == 0)
        hf_buffer_append_text(&advice, "it has none, so use peak, end or a time such as 1.5s");
    if (names > MAX_LISTED)
        hf_buffer_append_text(&advice, ", and more that `holdfast info` lists");
    if (suggestion.best)
        hf_buffer_printf(&advice, "; did you mean \"%s\"?", suggestion.best);

    hf_error *error =
        hf_error_create(HF_ERROR_ABSENT, "no mark named \"%s\" in %s; %s", text, source->name, hf_buffer_text(&advice));
    hf_buffer_deinit(&advice);
    return error;
}

void hf_moment_append_spelling(const hf_profile *profile, const hf_named_moment *named, hf_buffer *text)
{
    hf_buffer_append_text(text, hf_moment_name(profile, named->moment));
    if (named->needs_number)
        hf_buffer_printf(text, "#%zu", named->repeat);
}

hf_error *hf_named_snapshot(const hf_profile *profile, size_t index, hf_named_moment *named_out)
{
    hf_named_moments list = {0};
    hf_error *error = hf_named_moments_list(profile, NULL, &list);
    for (size_t place = 0; place < list.count; place++) {
        if (list.items[place].moment.kind == HF_MOMENT_SNAPSHOT && list.items[place].moment.index == index)
            *named_out = list.items[place];
    }
    hf_vector_deinit(&list);
    return error;
}

/* How many have the name. Gives the one of number `repeat`, if there is one. */
static size_t find_repeat(const hf_profile *profile, const hf_named_moments *list, hf_slice name, size_t repeat,
                          hf_moment *moment_out)
{
    hf_string_id id;
    if (!hf_strings_find(&profile->code.names, name.text, name.length, &id))
        return 0;

    size_t count = 0;
    for (size_t index = 0; index < list->count; index++) {
        if (name_id(profile, list->items[index].moment) == id && ++count == repeat)
            *moment_out = list->items[index].moment;
    }
    return count;
}

static hf_error *find_named(const hf_source *source, const hf_named_moments *list, const char *text,
                            hf_moment *moment_out)
{
    const char *sign = strrchr(text, '#');
    bool has_number = sign && sign[1] && !sign[1 + strspn(sign + 1, "0123456789")];
    hf_slice name = {text, has_number ? (size_t)(sign - text) : 0};
    size_t repeats =
        has_number ? find_repeat(&source->profile, list, name, (size_t)strtoull(sign + 1, NULL, 10), moment_out) : 0;
    if (moment_out->kind != HF_MOMENT_NONE)
        return NULL;

    size_t count = find_repeat(&source->profile, list, hf_slice_of(text), 1, moment_out);
    if (count > 1)
        hf_warn(source->warnings, "%s: \"%s\" occurs %zu times; this is the first, and \"%s#%zu\" is the last",
                source->name, text, count, text, count);
    if (count > 0)
        return NULL;
    if (repeats > 0)
        return hf_error_create(HF_ERROR_ABSENT, "no mark \"%s\" in %s; the repeats of that name go from #1 to #%zu",
                               text, source->name, repeats);
    return unknown_name(source, list, text);
}

hf_error *hf_moment_parse(const hf_source *source, const hf_process_set *processes, const char *text,
                          hf_moment *moment_out)
{
    *moment_out = parse_unnamed(text);
    if (moment_out->kind != HF_MOMENT_NONE)
        return NULL;

    hf_named_moments list = {0};
    hf_error *error = hf_named_moments_list(&source->profile, processes, &list);
    if (!error)
        error = find_named(source, &list, text, moment_out);
    hf_vector_deinit(&list);
    return error;
}

/* SIZE_MAX if none suits. */
static size_t best_snapshot(const hf_profile *profile, const hf_process_set *processes, hf_moment moment)
{
    size_t best = SIZE_MAX;
    for (size_t index = 0; index < profile->snapshots.count; index++) {
        const hf_snapshot_entry *snapshot = &profile->snapshots.items[index];
        bool suits = moment.kind == HF_MOMENT_END || snapshot->time <= moment.time;
        if (moment.kind == HF_MOMENT_PEAK)
            suits = best == SIZE_MAX || snapshot->total_bytes > profile->snapshots.items[best].total_bytes;
        if (suits && hf_process_set_has(processes, snapshot->process))
            best = index;
    }
    return best;
}

size_t hf_largest_snapshot(const hf_profile *profile, const hf_process_set *processes)
{
    return best_snapshot(profile, processes, (hf_moment){HF_MOMENT_PEAK});
}

static hf_error *lacks_snapshot(const hf_source *source, const hf_process_set *processes)
{
    const hf_profile *profile = &source->profile;
    const char *whose = profile->snapshots.count ? " of that process" : "";
    for (uint32_t index = 0; index < profile->processes.count; index++) {
        const hf_process *process = &profile->processes.items[index];
        if (process->is_running && hf_process_set_has(processes, index))
            return hf_error_create(
                HF_ERROR_ABSENT, "%s has no snapshot%s yet; take one with `holdfast snapshot --pid %llu`%s",
                source->name, whose, (unsigned long long)(process->local_pid ? process->local_pid : process->pid),
                process->local_pid ? "" : " where the program runs");
    }
    return hf_error_create(HF_ERROR_ABSENT,
                           "%s has no snapshot%s; record one with `holdfast run --snapshot peak`, or call "
                           "Holdfast.snapshot in the program",
                           source->name, whose);
}

hf_error *hf_moment_choose_snapshot(const hf_source *source, const hf_process_set *processes, const char *text,
                                    size_t *index_out)
{
    const hf_profile *profile = &source->profile;
    if (hf_largest_snapshot(profile, processes) == SIZE_MAX)
        return lacks_snapshot(source, processes);

    hf_moment moment;
    HF_TRY(hf_moment_parse(source, processes, text ? text : "peak", &moment));
    *index_out = moment.kind == HF_MOMENT_SNAPSHOT ? moment.index : best_snapshot(profile, processes, moment);
    if (*index_out == SIZE_MAX)
        return hf_error_create(HF_ERROR_ABSENT, "%s has no snapshot at or before %s; `holdfast info` lists them",
                               source->name, text);

    uint64_t time = profile->snapshots.items[*index_out].time;
    if (moment.kind == HF_MOMENT_MARK && time != moment.time)
        hf_warn(source->warnings, "%s: \"%s\" is a mark, not a snapshot; this is the snapshot taken %s before it",
                source->name, text, hf_format_duration(moment.time - time).text);
    return NULL;
}
