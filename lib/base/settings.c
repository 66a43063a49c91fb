#include "base/settings.h"

#include <string.h>

#include "base/buffer.h"
#include "base/suggest.h"

const char *hf_settings_next(const hf_settings *settings, const char *name, size_t *position)
{
    while (*position < settings->count) {
        const hf_setting *setting = &settings->items[(*position)++];
        if (strcmp(setting->name, name) == 0)
            return setting->value;
    }
    return NULL;
}

const char *hf_settings_get(const hf_settings *settings, const char *name)
{
    const char *last = NULL;
    size_t position = 0;
    for (const char *value; (value = hf_settings_next(settings, name, &position));)
        last = value;
    return last;
}

static hf_error *wrong_choice(const char *name, const char *given, const char *const *choices)
{
    hf_suggestion suggestion = hf_suggestion_start(given);
    hf_buffer list = {0};
    for (size_t index = 0; choices[index]; index++) {
        hf_suggestion_consider(&suggestion, choices[index]);
        if (index > 0)
            hf_buffer_append_text(&list, choices[index + 1] ? ", " : " or ");
        hf_buffer_append_text(&list, choices[index]);
    }
    hf_buffer_printf(&list, ", not \"%s\"", given);
    if (suggestion.best)
        hf_buffer_printf(&list, "; did you mean \"%s\"?", suggestion.best);

    hf_error *error = hf_error_create(HF_ERROR_USAGE, "--%s takes %s", name, hf_buffer_text(&list));
    hf_buffer_deinit(&list);
    return error;
}

hf_error *hf_settings_choice(const hf_settings *settings, const char *name, const char *const *choices, unsigned *value)
{
    const char *given = hf_settings_get(settings, name);
    if (!given)
        return NULL;

    for (unsigned index = 0; choices[index]; index++) {
        if (strcmp(choices[index], given) == 0) {
            *value = index;
            return NULL;
        }
    }
    return wrong_choice(name, given, choices);
}

hf_error *hf_settings_count(const hf_settings *settings, const char *name, size_t *value)
{
    const char *given = hf_settings_get(settings, name);
    if (!given)
        return NULL;
    if (strcmp(given, "all") == 0) {
        *value = SIZE_MAX;
        return NULL;
    }

    size_t count = 0;
    const char *next = given;
    for (; *next >= '0' && *next <= '9' && count < SIZE_MAX / 10 - 1; next++)
        count = count * 10 + (size_t)(*next - '0');
    if (next == given || *next)
        return hf_error_create(HF_ERROR_USAGE, "--%s takes a whole number or \"all\", not \"%s\"", name, given);
    *value = count;
    return NULL;
}

bool hf_is_listed(const char *name, const char *names)
{
    for (const char *word = names; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (length == strlen(name) && memcmp(word, name, length) == 0)
            return true;
        word += length;
    }
    return false;
}
