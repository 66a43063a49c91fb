#include "analysis/select/processes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/select/pattern.h"
#include "base/buffer.h"

enum {
    MAX_LISTED = 12
};

static hf_error *no_such_process(const hf_source *source, const char *text)
{
    const hf_profile *profile = &source->profile;
    hf_buffer list = {0};
    for (size_t index = 0; index < HF_MIN(profile->processes.count, (size_t)MAX_LISTED); index++) {
        const hf_process *process = &profile->processes.items[index];
        hf_buffer_printf(&list, "%s%" PRIu64, index ? ", " : "", process->pid);
        if (process->executable)
            hf_buffer_printf(&list, " (%s)", hf_code_name(&profile->code, process->executable));
    }
    if (profile->processes.count > MAX_LISTED)
        hf_buffer_append_text(&list, ", and more that `holdfast info` lists");

    hf_error *error = hf_error_create(HF_ERROR_ABSENT, "no process \"%s\" in %s; it has: %s", text, source->name,
                                      list.length ? hf_buffer_text(&list) : "none");
    hf_buffer_deinit(&list);
    return error;
}

static size_t count_namesakes(const hf_profile *profile, uint64_t pid, size_t end)
{
    size_t count = 0;
    for (size_t index = 0; index < end; index++)
        count += profile->processes.items[index].pid == pid;
    return count;
}

hf_short_text hf_process_selector(const hf_profile *profile, uint32_t process)
{
    uint64_t pid = hf_profile_process(profile, process)->pid;
    size_t count = profile->processes.count;
    hf_short_text selector;
    (void)snprintf(selector.text, sizeof selector.text, "%" PRIu64, pid);
    if (process < count && count_namesakes(profile, pid, count) > 1)
        (void)snprintf(selector.text, sizeof selector.text, "%" PRIu64 "#%u", pid,
                       (unsigned)count_namesakes(profile, pid, process + 1));
    return selector;
}

/* `pattern` is NULL if `text` is a pid, which may have a number. */
static hf_error *choose_matching(const hf_source *source, const char *text, hf_pattern *pattern, hf_process_set *set)
{
    bool found = false;
    for (size_t index = 0; index < set->count; index++) {
        const hf_process *process = &source->profile.processes.items[index];
        bool matched = !pattern && process->pid == strtoull(text, NULL, 10);
        if (matched && strchr(text, '#'))
            matched =
                count_namesakes(&source->profile, process->pid, index + 1) == strtoull(strchr(text, '#') + 1, NULL, 10);
        if (pattern)
            HF_TRY(hf_pattern_match(pattern, hf_code_name(&source->profile.code, process->executable), &matched));
        set->chosen[index] |= matched;
        found |= matched;
    }
    return found ? NULL : no_such_process(source, text);
}

static hf_error *choose(const hf_source *source, const char *text, hf_process_set *set)
{
    hf_pattern *pattern = NULL;
    if (text[0] == '#' || text[strspn(text, "0123456789#")])
        HF_TRY(hf_pattern_create(text, &pattern));
    hf_error *error = choose_matching(source, text, pattern, set);
    hf_pattern_destroy(pattern);
    return error;
}

hf_error *hf_process_set_parse(const hf_settings *settings, const hf_source *source, hf_process_set *set)
{
    *set = (hf_process_set){0};
    if (!hf_settings_get(settings, "process"))
        return NULL;

    set->count = source->profile.processes.count;
    set->chosen = hf_array_new(bool, set->count);
    hf_error *error = set->chosen ? NULL : &hf_out_of_memory;
    size_t position = 0;
    for (const char *text; !error && (text = hf_settings_next(settings, "process", &position));)
        error = choose(source, text, set);
    if (error)
        hf_process_set_deinit(set);
    return error;
}

void hf_process_set_deinit(hf_process_set *set)
{
    hf_free(set->chosen);
    *set = (hf_process_set){0};
}
